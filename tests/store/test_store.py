"""Formats, migrations and backups."""

import json
import zipfile
from pathlib import Path

import duckdb
import pytest

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.stats.intervals import wilson
from evalcore.store.locks import Locks
from evalcore.store.migrations import MIGRATIONS
from tests.store.sample import FORMATS, contents
from tests.support.tools import TICKETS


def without_new_keys(value, like):
    """A later release may show more, and must show all that the earlier one did."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: without_new_keys(value[key], like[key]) for key in like if key in value}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return [without_new_keys(*pair) for pair in zip(value, like, strict=True)]
    return value


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_workspace_of_every_format_opens_whole(version, home):
    zipfile.ZipFile(FORMATS / f"{version}.zip").extractall(home)
    stored = json.loads((FORMATS / f"{version}.json").read_bytes())
    assert without_new_keys(contents(Workspace()), stored) == stored


def test_the_upgrade_from_format_1_counts_repeated_questions_once(home):
    zipfile.ZipFile(FORMATS / "1.zip").extractall(home)
    with duckdb.connect(home / "evalcore.duckdb") as db:
        db.execute("UPDATE cases SET input = 'the same', expected = '1'")
    summary = evalcore.report("2").runs[0].summary
    assert (summary.cases, summary.distinct_questions) == (3, 1)
    assert summary.pass_rate_ci == pytest.approx(wilson(summary.pass_rate, 1))


def test_a_newer_database_is_refused_untouched(workspace, home, cli):
    with duckdb.connect(home / "evalcore.duckdb") as db:
        db.execute("INSERT INTO migrations VALUES (99)")
    before = (home / "evalcore.duckdb").read_bytes()
    ended = cli("run", TICKETS)
    assert (ended.code, "newer Evalcore" in ended.err) == (2, True)
    assert (home / "evalcore.duckdb").read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(home, cli):
    home.mkdir()
    (home / "evalcore.duckdb").write_bytes(b"something else" * 1000)
    assert (cli("runs").code, (home / "evalcore.duckdb").stat().st_size) == (2, 14_000)


def test_a_migration_backs_up_first_and_is_all_or_nothing(home, monkeypatch):
    def delete_runs(db):
        db.execute("DELETE FROM runs")

    def fail(db):
        db.execute("NOT SQL")

    evalcore.run(TICKETS, scorers=["numeric"])
    with monkeypatch.context() as patch:
        patch.setattr("evalcore.store.database.MIGRATIONS", [*MIGRATIONS, delete_runs, fail])
        with pytest.raises(EvalcoreError, match="it is unchanged"):
            Workspace()
    assert len(Workspace().runs.all()) == 2
    monkeypatch.setattr("evalcore.store.database.MIGRATIONS", [*MIGRATIONS, delete_runs])
    assert not Workspace().runs.all()
    with duckdb.connect(home / f"evalcore.format-{len(MIGRATIONS)}.duckdb") as copy:
        assert copy.execute("SELECT count(*) FROM runs").fetchone() == (2,)


def test_backup_and_restore_beside_an_open_workspace_leave_keys_out(
    workspace, cli, server, tmp_path
):
    workspace.models.connect("mine", "compatible", server.url, "sk-a-secret-key")
    evalcore.run(TICKETS, scorers=["numeric"])
    before = contents(workspace)
    assert cli("backup", tmp_path / "b.zip").code == 0
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        assert not any(b"sk-a-secret" in archive.read(name) for name in archive.namelist())
    workspace.runs.delete("1")
    evalcore.run([{"input": "q"}], models=["mine:m"], price="1,2", scorers=["brevity"])
    previous = cli("restore", tmp_path / "b.zip", "--format", "json").json["previous"]
    assert contents(workspace) == before
    assert workspace.models.spent_this_month().tokens == 5
    assert evalcore.run(TICKETS, outputs=["output_a"], scorers=["numeric"]).runs[0].id == "4"
    assert cli("restore", previous).code == 0
    assert [run.id for run in workspace.runs.all()] == ["3", "2"]


@pytest.mark.parametrize("size", [0, 10, 100_000])
def test_restore_replaces_a_damaged_database_and_keeps_it(workspace, cli, tmp_path, size):
    evalcore.run(TICKETS, scorers=["numeric"])
    before, file = contents(workspace), workspace.home / "evalcore.duckdb"
    workspace.backup(tmp_path / "b.zip")
    file.write_bytes(damaged := file.read_bytes()[:size])
    previous = cli("restore", tmp_path / "b.zip", "--format", "json").json["previous"]
    assert (contents(workspace), Path(previous).read_bytes()) == (before, damaged)


def test_restore_waits_for_work_and_a_backup_replaces_no_file(workspace, cli, tmp_path):
    evalcore.run(TICKETS, scorers=["numeric"])
    workspace.backup(tmp_path / "b.zip")
    for taken in (tmp_path / "b.zip", workspace.home / "evalcore.duckdb"):
        assert "already exists" in cli("backup", taken).err
    with Locks(workspace.home).hold("gate-1"):
        assert "at work" in cli("restore", tmp_path / "b.zip").err
    assert len(workspace.runs.all()) == 2


def test_a_bad_backup_changes_nothing(workspace, cli, tmp_path):
    evalcore.run(TICKETS, scorers=["numeric"])
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("evalcore.duckdb", "broken" * 5000)
        archive.writestr("ledger.sqlite", "")
    assert [
        cli("restore", path).code for path in (tmp_path / "b.zip", TICKETS, tmp_path / "none")
    ] == [2, 2, 2]
    assert len(workspace.runs.all()) == 2


def test_a_workspace_in_a_folder_with_an_odd_name(tmp_path):
    workspace = Workspace(tmp_path / "Zoë's data; 数据")
    assert evalcore.run(TICKETS, scorers=["numeric"], workspace=workspace).complete
    with pytest.raises(EvalcoreError, match="its path holds"):
        Workspace(tmp_path / "why?")
