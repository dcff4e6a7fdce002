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

Fields = dict[str, int]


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
        text, found = passage.text, _moments(passage.text)
        if len(found) % 2 or (not found and re.search(r"\d", text)):
            return [Candidate(text, None, _UNREAD)]
        spans = []
        for start, end in zip(found[::2], found[1::2], strict=True):
            ends = [
                _candidate(text, start, wanted[0], question),
                _candidate(text, end, wanted[1], question),
            ]
            worst = min(ends, key=lambda each: (False, None, True).index(each.right))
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
        found = [moment for moment in _moments(text) if fields & moment.readings[0].keys()]
        if passage.stated and found and found[0].start == 0 and " or " not in text:
            found = found[:1]
        found = [each for each in found if each.start >= passage.main_clause_start] or found
        bold = " ".join(passage.bold)
        found = [each for each in found if text[each.start : each.end] in bold] or found
        found = [each for each in found if text[each.start : each.end] not in question] or found
        linked = [each for each in found if _AFTER_LINKING_VERB.search(text[: each.start][-40:])]
        if linked and " or " not in text and (len(linked) == 1 or passage.concludes):
            found = linked[-1:]
        return [_candidate(text, each, wanted, question) for each in found]

    candidates = value_candidates(output, question, read)
    if not candidates and not output.breaks_off and _hints_at(output.text, wanted):
        return [Candidate(output.text[-200:], None, _UNREAD)]
    return candidates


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
    ours, theirs = (_as_asked(moment.readings, question) for moment in (wanted, given))
    if len(ours) > 1 and len(theirs) > 1:  # Both are written in the same way.
        ours, theirs = ours[:1], theirs[:1]
    outcomes = {_agree(one, other) for one in theirs for other in ours}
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
    found: list[Moment] = []
    for moment in sorted([*_dates(text), *_times(text)], key=lambda m: (m.start, -m.end)):
        if found and moment.start < found[-1].end:
            continue
        if found and _belong_together(found[-1], moment, text):
            previous = found.pop()
            both = [one | other for one in previous.readings for other in moment.readings]
            moment = Moment(previous.start, moment.end, both, previous.zone or moment.zone)
        found.append(moment)
    return found


def _belong_together(first: Moment, second: Moment, text: str) -> bool:
    if first.readings[0].keys() & second.readings[0].keys():
        return False
    return bool(_JOINS_DATE_AND_TIME.fullmatch(text, first.end, second.start))


def _dates(text: str) -> Iterator[Moment]:
    for pattern in _DATES:
        for found in pattern.finditer(text):
            parts = {name: part for name, part in found.groupdict().items() if part}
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
                if found[2] == ".":  # With full stops, the day always comes first.
                    orders = orders[1:]
                readings = [fields | {"month": m, "day": d} for m, d in dict.fromkeys(orders)]
            if valid := [each for each in readings if _is_date(each)]:
                yield Moment(found.start(), found.end(), valid)


def _is_date(fields: Fields) -> bool:
    return 1 <= fields.get("month", 0) <= 12 and 1 <= fields.get("day", 1) <= 31


def _times(text: str) -> Iterator[Moment]:
    for found in _TIME.finditer(text):
        if found["word"]:
            hours = [0 if found["word"].lower() == "midnight" else 12]
        elif found["half"]:
            hours = [int(found["hour"]) % 12 + (12 if found["half"].lower() == "p" else 0)]
        elif found["hour"].startswith("0") or int(found["hour"]) > 12:
            hours = [int(found["hour"])]
        else:
            hours = [int(found["hour"]), (int(found["hour"]) + 12) % 24]
        rest = {name: int(found[name] or found[f"{name}24"] or 0) for name in ("minute", "second")}
        readings = [{"hour": hour, **rest} for hour in hours]
        if zone := _ZONE.match(text, found.end()):
            name = re.sub(r"\A([ECMP])[SD]T", r"\1T", zone[1]).replace("GMT", "UTC")
            yield Moment(found.start(), zone.end(), readings, name)
        else:
            yield Moment(found.start(), found.end(), readings)
