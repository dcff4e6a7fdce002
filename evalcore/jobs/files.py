"""The user's files that a job reads: paths on this machine, or uploads that the job keeps."""

from pathlib import Path

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload
from evalcore.records.jobs import Job
from evalcore.store import Store


class JobFile(Record):
    """A file as a job's spec names it."""

    name: str
    """The whole path of a file on this machine, or else the name of an upload."""
    kept_as: str | None = None
    """For an upload, the name of its copy among the job's files."""


def require_permitted(inputs: InputResolver, source: Source) -> Source:
    """The file, unless it is a path and this process may not read the machine's files."""
    if inputs.folder is None and not isinstance(source, Upload):
        raise EvalcoreError("Upload the file: this workspace does not read the machine's own.")
    return source


def keep_file(store: Store, job: Job, source: Source, key: str) -> JobFile:
    """Make a file available to any process that takes the job up."""
    if isinstance(source, Upload):
        store.jobs.write_file(job, key, source.data)
        return JobFile(name=source.name, kept_as=key)
    return JobFile(name=str(Path(source).absolute()))


def open_file(store: Store, inputs: InputResolver, job: Job, file: JobFile) -> Source:
    """A file that `keep_file` was given."""
    if file.kept_as:
        return Upload(file.name, store.jobs.read_file(job, Path(file.kept_as).name))
    require_local_files(inputs)
    return Path(file.name)


def require_local_files(inputs: InputResolver) -> None:
    """Refuse, in the dashboard, a job that was started with paths on this machine."""
    if inputs.folder is None:
        raise EvalcoreError(
            "This job reads files on the server, so it can be resumed only where it was started: "
            "on the command line or in Python."
        )
