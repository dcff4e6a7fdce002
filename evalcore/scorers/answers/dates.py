"""Dates and times of day as answers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate, value_candidates
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.answers.phrasing import LINKING_VERB

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio",
    "february feb februar février febrero fevereiro febbraio",
    "march mar märz mars marzo março",
    "april apr avril abril aprile",
    "may mai mayo maio maggio",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"\b(?P<name>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?<![\d:])(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|\.)?(?![\d:])"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR}([-/.])(?P<month>[01]?\d)\2(?P<day>[0-3]?\d)(?!\d)",
        r"(?<![\d./-])(?P<first>[0-3]?\d)([-/.])(?P<second>[0-3]?\d)\2(?P<year>\d{4}|(?<=/)\d\d)(?!\d)",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>[01]?\d) ?[月월](?: ?(?P<day>[0-3]?\d) ?[日号일])?",
        rf"{_DAY}[ -](?:of |de )?{_MONTH}(?:,?[ -](?:de )?{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH},? (?:of |de )?{_YEAR}",
    )
]
_TIME = re.compile(
    r"(?<![\d:.])(?P<hour>[0-2]?\d)(?:"
    r"(?:[:.](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)? ?(?P<half>[ap])\.? ?m\b\.?"
    r"|(?:[:h]|\.(?=\d\d uhr)| uhr )(?P<minute24>[0-5]\d)(?::(?P<second24>[0-5]\d))?(?![\d:])"
    r"| (?:o'clock|uhr))"
    r"|\b(?P<word>noon|midday|midnight)\b",
    re.IGNORECASE,
)
_JOINS_DATE_AND_TIME = re.compile(r"(?:T|,? (?:at |on |um )?)", re.IGNORECASE)
_WEEKDAY = re.compile(
    r"(?:on |at )?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? )?", re.IGNORECASE
)
_AFTER_LINKING_VERB = re.compile(rf"{LINKING_VERB} ?(?:the )?{_WEEKDAY.pattern}\Z", re.IGNORECASE)
_RELATIVE = re.compile(r"\b(?:before|after|not|not on|not at) \Z", re.IGNORECASE)

_ZONE = re.compile(r"\.? ?\(?(UTC|GMT|[ECMP][SD]?T|[CEW]ES?T|[BIJK]ST|AE[SD]T)\b\)?")
_JOINS_SPAN = re.compile(r"\.? ?(?:-|to|until|till|through|and|bis) ?", re.IGNORECASE)
_TIME_IN_WORDS = re.compile(r"\b(?:quarter|half) (?:past|to)\b|\bo'clock\b", re.IGNORECASE)
_UNREAD = "may give the date or time in a way that no rule reads"
_WORST_FIRST = (False, None, True)
"""The values of `Candidate.right`: wrong, in doubt and right."""

Fields = dict[str, int]
"""The parts of a date or a time by name, such as "month" and "hour"."""


class Moment(NamedTuple):
    """A date, a time of day or both, at a place in a text."""

    start: int
    end: int
    readings: list[Fields]
    """More than one if it is ambiguous, as 01/02/2024 and 3:00 are. The usual one is first."""
    zone: str = ""


def expected_moment(text: str) -> Moment | None:
    """The date or time that is the whole of an expected answer."""
    moments = _moments(text) if len(text) < 60 else []
    if len(moments) != 1 or text[moments[0].end :].strip(". Z"):
        return None
    return moments[0] if _WEEKDAY.fullmatch(text, 0, moments[0].start) else None


def expected_span(text: str) -> list[Moment]:
    """The start and the end, if an expected answer is a span such as 9am-5pm. Otherwise empty."""
    moments = _moments(text) if len(text) < 80 else []
    if len(moments) != 2 or text[: moments[0].start].casefold() not in ("", "from ", "between "):
        return []
    is_joined = _JOINS_SPAN.fullmatch(text, moments[0].end, moments[1].start)
    return moments if is_joined and not text[moments[1].end :].strip(". ") else []


def span_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The spans of time that an output may mean as its answer. Both ends must be right."""
    wanted = expected_span(expected)

    def read(passage: Passage) -> list[Candidate]:
        text = passage.text
        moments = _moments(text)
        if len(moments) % 2 or (not moments and re.search(r"\d", text)):
            return [Candidate(text, None, _UNREAD)]
        spans = []
        for start, end in zip(moments[::2], moments[1::2], strict=True):
            ends = [
                _candidate(text, start, wanted[0], question),
                _candidate(text, end, wanted[1], question),
            ]
            worst = min(ends, key=lambda candidate: _WORST_FIRST.index(candidate.right))
            spans.append(worst._replace(text=text[start.start : end.end]))
        return spans

    return value_candidates(output, question, read)


def is_beside_month(before: str, after: str) -> bool:
    """Whether the name of a month ends the one text or starts the other."""
    word_before = before.rstrip(" .").rpartition(" ")[2]
    word_after = re.sub(r"\A(?:st|nd|rd|th|\.)? (?:of )?", "", after).partition(" ")[0].rstrip(",")
    return any(word.istitle() and word.casefold() in _MONTHS for word in (word_before, word_after))


def date_candidates(output: Output, wanted: Moment, question: str) -> list[Candidate]:
    """The dates or times that an output may mean as its answer."""
    fields = wanted.readings[0].keys()

    def read(passage: Passage) -> list[Candidate]:
        text = passage.text
        moments = [moment for moment in _moments(text) if fields & moment.readings[0].keys()]
        likeliest = _likeliest_answers(moments, passage, question)
        return [_candidate(text, moment, wanted, question) for moment in likeliest]

    candidates = value_candidates(output, question, read)
    if not candidates and not output.breaks_off and _hints_at(output.text, wanted):
        return [Candidate(output.text[-200:], None, _UNREAD)]
    return candidates


def _likeliest_answers(moments: list[Moment], passage: Passage, question: str) -> list[Moment]:
    """Narrow a passage's dates down to its answer. A step that would leave none is skipped."""
    text = passage.text
    has_alternatives = " or " in text
    if passage.stated and moments and moments[0].start == 0 and not has_alternatives:
        return moments[:1]
    in_main_clause = [moment for moment in moments if moment.start >= passage.main_clause_start]
    moments = in_main_clause or moments
    bold = " ".join(passage.bold)
    in_bold = [moment for moment in moments if text[moment.start : moment.end] in bold]
    moments = in_bold or moments
    new = [moment for moment in moments if text[moment.start : moment.end] not in question]
    moments = new or moments
    linked = [
        moment for moment in moments if _AFTER_LINKING_VERB.search(text[: moment.start][-40:])
    ]
    if linked and not has_alternatives and (len(linked) == 1 or passage.concludes):
        return linked[-1:]
    return moments


def _hints_at(text: str, wanted: Moment) -> bool:
    """Whether a text with no date has the numbers of one, as "2021-03" and "at 9" have."""
    numbers = {int(digits) for digits in re.findall(r"\d{1,4}", text)}
    fields = {name: value for name, value in wanted.readings[0].items() if value}
    if "hour" in fields and (_TIME_IN_WORDS.search(text) or fields["hour"] - 12 in numbers):
        return True
    return bool(fields) and set(fields.values()) <= numbers


def _candidate(passage: str, given: Moment, wanted: Moment, question: str) -> Candidate:
    text = passage[given.start : given.end]
    if given.zone and wanted.zone and given.zone != wanted.zone:
        return Candidate(text, None, "is in another time zone")
    wanted_readings = _as_asked(wanted.readings, question)
    given_readings = _as_asked(given.readings, question)
    if len(wanted_readings) > 1 and len(given_readings) > 1:  # Both are written in the same way.
        wanted_readings, given_readings = wanted_readings[:1], given_readings[:1]
    outcomes = {_agree(one, other) for one in given_readings for other in wanted_readings}
    if outcomes == {True} and _RELATIVE.search(passage[: given.start][-20:]):
        return Candidate(text, None, IN_PASSING)
    if outcomes in ({True}, {False}):
        return Candidate(text, outcomes.pop())
    doubt = "can be read in two ways" if True in outcomes else "leaves out a part of the date"
    return Candidate(text, None, doubt)


def _as_asked(readings: list[Fields], question: str) -> list[Fields]:
    """The one reading of an ambiguous date, if the question names the order of day and month."""
    if len(readings) == 2 and "hour" not in readings[0]:
        if "MM/DD" in question.upper():
            return readings[:1]
        if "DD/MM" in question.upper():
            return readings[1:]
    return readings


def _agree(given: Fields, wanted: Fields) -> bool | None:
    """None if `given` agrees as far as it goes, but is less precise."""
    if any(given.get(name, value) != value for name, value in wanted.items()):
        return False
    return True if wanted.keys() <= given.keys() else None


def _moments(text: str) -> list[Moment]:
    moments: list[Moment] = []
    overlapping = [*_dates(text), *_times(text)]
    for moment in sorted(overlapping, key=lambda moment: (moment.start, -moment.end)):
        if moments and moment.start < moments[-1].end:
            continue
        if moments and _belong_together(moments[-1], moment, text):
            previous = moments.pop()
            both = [one | other for one in previous.readings for other in moment.readings]
            moment = Moment(previous.start, moment.end, both, previous.zone or moment.zone)
        moments.append(moment)
    return moments


def _belong_together(first: Moment, second: Moment, text: str) -> bool:
    if first.readings[0].keys() & second.readings[0].keys():
        return False
    return bool(_JOINS_DATE_AND_TIME.fullmatch(text, first.end, second.start))


def _dates(text: str) -> Iterator[Moment]:
    for pattern in _DATES:
        for match in pattern.finditer(text):
            parts = {name: part for name, part in match.groupdict().items() if part}
            name = parts.pop("name", "").casefold()
            fields = {field: int(part) for field, part in parts.items()}
            if name in _MONTHS:
                fields["month"] = _MONTHS[name]
            if len(parts.get("year", "")) == 2:
                fields["year"] += 2000 if fields["year"] < 69 else 1900
            readings = [fields]
            if "first" in fields:
                first, second = fields.pop("first"), fields.pop("second")
                orders = [(first, second), (second, first)]
                if match[2] == ".":  # With full stops, the day always comes first.
                    orders = orders[1:]
                readings = [
                    fields | {"month": month, "day": day} for month, day in dict.fromkeys(orders)
                ]
            if valid := [reading for reading in readings if _is_date(reading)]:
                yield Moment(match.start(), match.end(), valid)


def _is_date(fields: Fields) -> bool:
    return 1 <= fields.get("month", 0) <= 12 and 1 <= fields.get("day", 1) <= 31


def _times(text: str) -> Iterator[Moment]:
    for match in _TIME.finditer(text):
        if match["word"]:
            hours = [0 if match["word"].lower() == "midnight" else 12]
        elif match["half"]:
            hours = [int(match["hour"]) % 12 + (12 if match["half"].lower() == "p" else 0)]
        elif match["hour"].startswith("0") or int(match["hour"]) > 12:
            hours = [int(match["hour"])]
        else:
            hours = [int(match["hour"]), (int(match["hour"]) + 12) % 24]
        rest = {name: int(match[name] or match[f"{name}24"] or 0) for name in ("minute", "second")}
        readings = [{"hour": hour, **rest} for hour in hours]
        if zone := _ZONE.match(text, match.end()):
            name = re.sub(r"\A([ECMP])[SD]T", r"\1T", zone[1]).replace("GMT", "UTC")
            yield Moment(match.start(), zone.end(), readings, name)
        else:
            yield Moment(match.start(), match.end(), readings)
