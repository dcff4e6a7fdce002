"""Runs can be narrowed by date, dataset and model, in the time zone that the list shows."""

import time
from datetime import UTC, date, datetime

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.records.periods import parse_period

NOW = datetime(2026, 3, 31, 10, 0, tzinfo=UTC)


@pytest.fixture(autouse=True)
def berlin():
    """A time zone whose clocks go forward on 29 March 2026."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def whole_days(first, last=None):
    return f"{first} 00:00 to {last or first} 23:59"


READINGS = {
    whole_days("2026-03-14"): [
        *("2026-03-14", "2026/3/14", "20260314", "14.03.2026", "3/14/2026", "14 March 2026"),
        *("Mar 14th, 2026", "14-Mar-2026", " 14 march ", date(2026, 3, 14)),
    ],
    whole_days("2026-03-03"): ["03/03/2026"],
    "2026-03-03 12:00 to 2026-03-03 23:59": ["28d", "28 days ago", "4w", "last 4 weeks"],
    whole_days("2026-03-30"): ["Yesterday", "Monday"],
    whole_days("2026-03-29"): ["Sunday"],
    "2026-02-28 12:00 to 2026-02-28 23:59": ["1mo"],
    whole_days("2026-03-30", "2026-04-05"): ["This week"],
    whole_days("2026-03-23", "2026-03-29"): ["last week", "previous week"],
    whole_days("2026-03-01", "2026-03-31"): ["this month"],
    whole_days("2025-10-01", "2025-12-31"): ["last quarter"],
    whole_days("2026-03-24"): ["last Tuesday"],
    "2026-03-24 12:00 to 2026-03-24 23:59": ["past week", "a week ago", "the last 7 days"],
    whole_days("2025-12-24"): ["Dec 24"],
    whole_days("2026-02-01", "2026-02-28"): ["2026-02", "February 2026", "feb", "last month"],
    whole_days("2025-01-01", "2025-12-31"): ["2025", "last year"],
    "2026-03-31 09:00 to 2026-03-31 09:00": ["3h", "2026-03-31 09:00", "2026-03-31T07:00:00Z"],
}


@pytest.mark.parametrize("reading", READINGS)
def test_dates_are_read_as_people_type_them(reading):
    for typed in READINGS[reading]:
        assert reading in parse_period(typed, typed, NOW).text, typed


@pytest.mark.parametrize(
    ("since", "until", "message"),
    [
        ("03/04/2026", None, "could mean 3 April or 4 March. Write 2026-04-03 or 2026-03-04"),
        ("3m", None, "minutes or months"),
        ("2026-03-02", "2026-03-01", "ends before it begins"),
        ("7d", "14d", "ends before it begins"),
        *((bad, None, "is not a date") for bad in ("2026-02-30", "3/4", "1/2/26", "7", "soon")),
        *((None, bad, "is not a date") for bad in ("9" * 30 + "d", "9999-12-31", "next week")),
    ],
)
def test_a_doubtful_or_reversed_range_gets_a_message(since, until, message):
    with pytest.raises(EvalcoreError, match=message):
        parse_period(since, until, NOW)


@pytest.fixture
def four_runs(workspace, tmp_path):
    """Runs 1 and 2 are from either side of midnight on 1 March, and 3 and 4 from today."""
    for name in ("sums", "products"):
        (tmp_path / f"{name}.csv").write_text(f"input,expected,large,small\n{name}?,4,4,5\n")
        evalcore.run(tmp_path / f"{name}.csv", outputs=["large", "small"], scorers=["numeric"])
    workspace._store.runs.update("1", created_at=datetime(2026, 3, 1, 22, 59, 30, tzinfo=UTC))
    workspace._store.runs.update("2", created_at=datetime(2026, 3, 1, 23, 0, tzinfo=UTC))


def test_the_command_and_python_filter_alike(four_runs, cli, workspace):
    for filters, ids in [
        ({"until": "2026-03-01"}, ["1"]),
        ({"since": "2 March 2026", "until": "2026-03-02"}, ["2"]),
        ({"since": "1h"}, ["4", "3"]),
        ({"dataset": "sums"}, ["2", "1"]),
        ({"dataset": "products@1", "model": "Large"}, ["3"]),
    ]:
        flags = [part for name, value in filters.items() for part in (f"--{name}", value)]
        assert [run["id"] for run in cli("runs", *flags, "--format", "json").json["runs"]] == ids
        assert [run.id for run in workspace.runs.all(**filters)] == ids
    assert "leave none of 4 runs" in cli("runs", "--until", "2020").out
    assert "The models are “large”, “small”" in cli("runs", "--model", "huge").err


def test_the_calendar_and_the_typed_dates_follow_each_other(four_runs, app):
    app.open("runs", since="February 2026", until="February 2026")
    assert app.test.date_input[0].value == (date(2026, 2, 1), date(2026, 2, 28))
    app.test.date_input[0].set_value((date(2026, 2, 20), date(2026, 3, 1)))
    app.run()
    assert app.query == {"since": "2026-02-20", "until": "2026-03-01"}
    assert "leave 1 of 4 runs" in app.text


def test_the_page_keeps_its_filters_in_the_address(four_runs, app):
    app.open("runs", until="2026-03-02")
    assert "leave 2 of 4 runs. The dates go up to 2026-03-02 23:59 (CET)" in app.text
    app.choose("Model", "small")
    assert "leave 1 of 4 runs" in app.text
    app.fill("From", "2026-04-01")
    assert "ends before it begins" in app.text
    assert set(app.query) == {"until", "model", "since"}
    app.fill("From", "")
    app.click("Clear the filters")
    assert not app.query
