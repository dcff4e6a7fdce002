"""Finding the runs that may have votes between them, without pairing each two."""

from collections.abc import Sequence

from evalcore.analysis.file_votes import file_votes
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.jobs import PAIRWISE
from evalcore.records.runs import Run
from evalcore.store import Store


def runs_voted_against(store: Store, run: Run, others: Sequence[Run]) -> list[Run]:
    """Return those of the `others` whose answers somebody may have compared with a run's."""
    others = [other for other in others if other.id != run.id]
    voted_ids = store.votes.runs_voted_against(run, others)
    # A judge ties identical answers, which is all that it leaves when no answer has changed.
    for job in store.jobs.all(PAIRWISE):
        if run.id in job.run_ids:
            voted_ids.update(job.run_ids)
    name = run.spec.model.name
    opponents_in_file = set()
    for subject in file_votes(store, run):
        models = {model for model, _ in subject.answers}
        if name in models and len(subject.answers) > 1:
            opponents_in_file |= models
    return [
        other
        for other in others
        if other.id in voted_ids
        or other.spec.model.name in opponents_in_file
        or (other.dataset.id != run.dataset.id and has_choices(other.dataset))
    ]
