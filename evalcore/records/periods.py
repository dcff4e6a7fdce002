"""Reading a range of dates as people type them, in the time zone in which lists show times."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import as_typed, quoted

When = str | date | None
"""One end of a range: a text, a date, a datetime, or None for no limit."""

_INSTANT = timedelta(microseconds=1)
_DAY = timedelta(days=1)
_AGO = re.compile(r"(?:(?:the )?(?:last|past) )?-?(\d+) ?([a-z]+)(?: ago)?")
_UNITS = {
    "minutes": ("min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "wk", "wks", "week", "weeks"),
    "months": ("mo", "month", "months"),
    "years": ("y", "yr", "yrs", "year", "years"),
}
_CALENDAR_PERIOD = re.compile(r"(this|current|last|previous) (week|month|quarter|year)")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4})")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?P<seconds>:\d\d)?.*")
_DAY_FORMATS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_MONTH_FORMATS = ("%Y %m", "%B %Y", "%b %Y")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Period(NamedTuple):
    """A span of time that includes both of its ends. An end that is None is open."""

    first: datetime | None = None
    last: datetime | None = None

    def holds(self, moment: datetime) -> bool:
        """Return whether a moment lies in the period."""
        return (self.first or moment) <= moment <= (self.last or moment)

    @property
    def text(self) -> str:
        """The period in words, as in "from 2026-03-02 00:00 to 2026-03-08 23:59 (CET)"."""
        ends = [end.astimezone() for end in self if end]
        if not ends:
            return ""
        times = " to ".join(f"{end:%Y-%m-%d %H:%M}" for end in ends)
        return f"{'from' if self.first else 'up to'} {times} ({ends[-1].tzname()})"


def parse_period(since: When, until: When, now: datetime | None = None) -> Period:
    """Return the period from the start of `since` to the end of `until`.

    Raises an EvalcoreError if a date cannot be read or has two readings, or if the range is reversed.
    """
    now = (now or datetime.now(UTC)).astimezone()
    period = Period(_span(since, now).first, _span(until, now).last)
    if period.first and period.last and period.first > period.last:
        raise EvalcoreError(
            f"The range of dates ends before it begins: it goes {period.text}. Exchange the two."
        )
    return period


def _span(given: When, now: datetime) -> Period:
    """Return all the time that one end of a range stands for, such as a whole day."""
    if isinstance(given, datetime):
        return Period(given.astimezone(), given.astimezone())
    if isinstance(given, date):
        return _days(given, given)
    text = " ".join(as_typed(str(given or "")).lower().split())
    if not text:
        return Period()
    for read in (
        _named_day,
        _calendar_period,
        _time_ago,
        _date_with_time,
        _year_last,
        _written_date,
    ):
        # These errors mean a day that does not exist, such as 30 February.
        with suppress(ValueError, OverflowError, OSError):
            if span := read(text, now):
                return span
    raise EvalcoreError(
        f"{quoted(str(given))} is not a date that Evalcore can be sure of. Write it as 2026-03-31, "
        "31 March 2026, today, yesterday or last week, or as 7d for seven days ago."
    )


def _days(first: date, last: date) -> Period:
    start = datetime.combine(first, time.min).astimezone()
    return Period(start, datetime.combine(last + _DAY, time.min).astimezone() - _INSTANT)


def _named_day(text: str, now: datetime) -> Period | None:
    if text == "now":
        return Period(now, now)
    days_ago = {name: (now.weekday() - index) % 7 for index, name in enumerate(_WEEKDAYS)}
    days_ago |= {f"last {name}": days or 7 for name, days in days_ago.items()}
    days_ago |= {"today": 0, "yesterday": 1}
    if text not in days_ago:
        return None
    day = now.date() - days_ago[text] * _DAY
    return _days(day, day)


def _calendar_period(text: str, now: datetime) -> Period | None:
    """Read "this week", "last month" and the like as whole ones. A week begins on Monday."""
    match = _CALENDAR_PERIOD.fullmatch(text)
    if match is None:
        return None
    periods_ago = 1 if match[1] in ("last", "previous") else 0
    if match[2] == "week":
        monday = now.date() - timedelta(days=now.weekday(), weeks=periods_ago)
        return _days(monday, monday + 6 * _DAY)
    length = _MONTHS_IN[match[2]]
    months_since_year_zero = now.year * 12 + now.month - 1
    first_month = (months_since_year_zero // length - periods_ago) * length
    year, earlier_months = divmod(first_month, 12)
    last_day = _end_of_month(date(year, earlier_months + length, 1))
    return _days(date(year, earlier_months + 1, 1), last_day)


def _time_ago(text: str, now: datetime) -> Period | None:
    """Read "7d" and the like. As the end of a range, it includes the rest of the day that it reaches."""
    # "The past week" and "a week ago" both go back by one week.
    match = _AGO.fullmatch(re.sub(r"^(?:(?:the )?past|an?|one) (?=[a-z])", "1 ", text))
    if match is None:
        return None
    number = int(match[1])
    if match[2] == "m":
        raise EvalcoreError(
            f"{quoted(text)} could mean minutes or months. Write {number}min or {number}mo."
        )
    unit = next((unit for unit, words in _UNITS.items() if match[2] in words), None)
    if unit is None:
        return None
    if unit in ("minutes", "hours"):
        moment = now - timedelta(**{unit: number})
        return Period(moment, moment)
    if unit in ("days", "weeks"):
        day = now.date() - timedelta(**{unit: number})
    else:
        months = number * 12 if unit == "years" else number
        year, earlier_months = divmod(now.year * 12 + now.month - 1 - months, 12)
        end_of_month = _end_of_month(date(year, earlier_months + 1, 1))
        day = end_of_month.replace(day=min(now.day, end_of_month.day))
    return Period(datetime.combine(day, now.time()).astimezone(), _days(day, day).last)


def _date_with_time(text: str, _now: datetime) -> Period | None:
    """Read a time as lists or JSON write it. It stands for the whole of its minute or second."""
    match = _ISO_TIME.fullmatch(text)
    if match is None:
        return None
    moment = datetime.fromisoformat(text.upper()).astimezone()
    length = timedelta(seconds=1 if match["seconds"] else 60)
    return Period(moment, moment if moment.microsecond else moment + length - _INSTANT)


def _year_last(text: str, _now: datetime) -> Period | None:
    """Read 31/03/2026 or 3/31/2026, but not 03/04/2026, which countries read differently."""
    match = _YEAR_LAST.fullmatch(text)
    if match is None:
        return None
    first, second, year = map(int, match.groups())
    if first != second and max(first, second) <= 12:
        one, other = date(year, second, first), date(year, first, second)
        raise EvalcoreError(
            f"{quoted(text)} could mean {one.day} {one:%B} or {other.day} {other:%B}. "
            f"Write {one} or {other}."
        )
    day = date(year, min(first, second), max(first, second))
    return _days(day, day)


def _written_date(text: str, now: datetime) -> Period | None:
    """Read a day, a month or a year. Without a year, a day or a month is the latest that has begun."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b|(?<=\bsep)t\b", "", text)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", text)
    words = " ".join(re.split(r"[-/.,\s]+", text)).strip()
    if re.fullmatch(r"\d{4}", words):
        return _days(date(int(words), 1, 1), date(int(words), 12, 31))
    if re.search(r"\d{4}", words):
        return _day_or_month(words)
    for year in (now.year, now.year - 1):
        span = _day_or_month(f"{words} {year}")
        if span and span.first and span.first <= now:
            return span
    return None


def _day_or_month(words: str) -> Period | None:
    for form in (*_DAY_FORMATS, *_MONTH_FORMATS):
        with suppress(ValueError):
            day = datetime.strptime(words, form).replace(tzinfo=UTC).date()
            return _days(day, day if form in _DAY_FORMATS else _end_of_month(day))
    return None


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])
