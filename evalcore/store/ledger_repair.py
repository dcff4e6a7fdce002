"""Opening the ledger, after rebuilding it from the stored calls if it is damaged or missing."""

import logging
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from evalcore.records.calls import Amount
from evalcore.records.jobs import Job
from evalcore.store.database import Database
from evalcore.store.ledger import Ledger
from evalcore.store.sqlite import DamagedFileError, set_aside, sqlite_lock

REBUILT_NOTICE = (
    "The record of spending was damaged or missing, and was rebuilt from the stored calls. "
    "This month's figure lacks what deleted runs cost, so it may be too low."
)


def open_ledger(database: Database) -> Ledger:
    """The ledger beside a database. One that is lost is never taken for zero spending."""
    home = database.path.parent
    if ledger := _sound_ledger(home):
        return ledger
    with database.locked():
        if ledger := _sound_ledger(home):  # Another process has just rebuilt it.
            return ledger
        _rebuild(database)
    return Ledger(home)


def _sound_ledger(home: Path) -> Ledger | None:
    path = home / Ledger.FILE
    if not path.exists() or not path.stat().st_size:
        return None
    try:
        with ExitStack() as on_failure:
            ledger = on_failure.enter_context(Ledger(home))
            ledger.check()
            on_failure.pop_all()
    except DamagedFileError:
        return None
    return ledger


def _rebuild(database: Database) -> None:
    """Make the new ledger apart, so that nobody ever opens it half filled."""
    home = database.path.parent
    path = home / Ledger.FILE
    spending = _spending_by_account(database)
    is_lost = path.exists() or bool(spending)  # Otherwise this is the workspace's first ledger.
    with database.scratch_folder() as folder:
        with Ledger(folder) as ledger:
            if is_lost:
                ledger.rebuild(spending)
        with sqlite_lock(home):
            set_aside(path)
            (folder / Ledger.FILE).replace(path)
    if is_lost:
        logging.getLogger("evalcore").warning(REBUILT_NOTICE)


def _spending_by_account(database: Database) -> dict[str, tuple[Amount, datetime]]:
    """What the jobs of each account are known to have spent, and when the last of them worked."""
    rows = database.rows(
        """SELECT body, coalesce(usd, 0), coalesce(tokens, 0) FROM jobs LEFT JOIN (
            SELECT job_id AS id, sum(cost_usd) AS usd,
                sum(output_tokens) FILTER (cost_usd IS DISTINCT FROM 0) AS tokens
            FROM calls GROUP BY job_id) USING (id)"""
    )
    accounts: dict[str, list[tuple[Job, Amount]]] = {}
    for body, usd, tokens in rows:
        job = Job.model_validate_json(body)
        if not job.imported:
            accounts.setdefault(job.policy.account, []).append((job, Amount(usd, float(tokens))))
    spending = {}
    for account, jobs in accounts.items():
        in_calls = Amount()
        for _, amount in jobs:
            in_calls = in_calls.plus(amount)
        # `budget_used` also has what a killed process spent, which is in no stored call.
        spent = max(in_calls, *(job.budget_used for job, _ in jobs))
        spent = spent._replace(calls=max(job.budget_used.calls for job, _ in jobs))
        if spent != Amount():
            spending[account] = (spent, max(job.updated_at for job, _ in jobs))
    return spending
