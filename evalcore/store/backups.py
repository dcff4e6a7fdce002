"""Backups of a workspace: its records and its ledger. Keys and cached replies stay out."""

import shutil
import tempfile
import zipfile
import zlib
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from evalcore.records.errors import EvalcoreError, StorageError
from evalcore.records.files import write_whole
from evalcore.store.database import DATABASE_FILE, Database
from evalcore.store.jobs import JobStore
from evalcore.store.ledger import Ledger
from evalcore.store.locks import Locks
from evalcore.store.sql import skip_ids


def back_up(database: Database, target: Path) -> None:
    """Write a new zip. Others wait only while the file is copied, not while it is packed."""
    if target.exists():
        raise EvalcoreError(f"{target} already exists. A backup replaces nothing: use a new name.")
    home = database.path.parent
    with tempfile.TemporaryDirectory(dir=home) as folder, write_whole(target) as file:
        database.copy_to(Path(folder, DATABASE_FILE))
        with Ledger(home) as ledger:
            ledger.copy_to(Path(folder, Ledger.FILE))
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name in (DATABASE_FILE, Ledger.FILE):
                archive.write(Path(folder, name), name)


def restore(home: Path, source: Path) -> Path:
    """Replace the records with a backup's, and return where the replaced ones were put.

    The backup is opened and upgraded apart, so a bad one changes nothing. Spending is merged, not
    replaced: restoring never gives back money that was spent.
    """
    database = Database(home, migrate=False)
    with tempfile.TemporaryDirectory(dir=home) as name:
        folder = Path(name)
        try:
            _unpack(source, folder)
            incoming = Database(folder)
            with Ledger(folder) as theirs:
                spending = theirs.rows()
        except EvalcoreError as error:
            raise EvalcoreError(f"{source} cannot be restored. {error}") from None
        with database.locked(), Ledger(home) as ledger:
            kept, last_run, last_job = _set_aside(database)
            with incoming.write() as db:
                skip_ids(db, "runs", "run_ids", last_run)
                skip_ids(db, "jobs", "job_ids", last_job)
            incoming.path.replace(database.path)
            ledger.merge(spending)
    return kept


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(item.file_size for item in archive.infolist()) > shutil.disk_usage(folder).free:
                raise EvalcoreError("There is not enough free disk to unpack it.")
            archive.extractall(folder, [DATABASE_FILE, Ledger.FILE])
    except OSError as error:
        raise EvalcoreError(f"{error.strerror}.") from None
    except KeyError:
        raise EvalcoreError("It is a zip, but not a backup that Evalcore wrote.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise EvalcoreError("It is damaged, cut short or no zip file.") from None


def _set_aside(database: Database) -> tuple[Path, int, int]:
    """Keep the present records. Return where they are, their last run's id and their last job's.

    They go into a backup. If they do not open, because they are damaged or newer, their file is
    moved aside as it is.
    """
    home = database.path.parent
    locks = Locks(home)
    stem = f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    try:
        database.migrate()
        jobs = JobStore(database, locks).all()
        ((last_run,),) = database.rows("SELECT coalesce(max(id), 0) FROM runs")
    except (StorageError, duckdb.Error):
        jobs, last_run = None, 0
    if locks.any_held() or (jobs and any(job.live for job in jobs)):
        raise EvalcoreError("A job is at work in this workspace. Wait for it, or cancel it.")
    if jobs is None:
        for file in home.glob(f"{DATABASE_FILE}*"):
            file.rename(home / file.name.replace(DATABASE_FILE, f"{stem}.duckdb"))
        return home / f"{stem}.duckdb", 0, 0
    back_up(database, home / f"{stem}.zip")
    last_job = int(jobs[0].id) if jobs else 0
    return home / f"{stem}.zip", last_run, last_job
