"""People's grades in a file, such as marks out of ten, as paired values."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.pair_votes import PairVotes
from evalcore.analysis.paired_values import PairedValues
from evalcore.datasets.choices import is_summary_column
from evalcore.datasets.dataset_votes import answer_key, grade_cells, grade_scales
from evalcore.datasets.scores.cells import cell_value
from evalcore.records.datasets import Case, Dataset
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.store import Store


def graded_values(votes: PairVotes) -> PairedValues | None:
    """Return each answer's mean grade as a fraction of its scale, if a file grades every answer.

    Grades of pass or fail are left out, because they are people's marks.
    """
    if not all(votes.in_file.marks):
        return None
    pairing = votes.pairing
    of_a, of_b = _grades(pairing.store, pairing.a), _grades(pairing.store, pairing.b)
    a, b = np.full((2, pairing.size), np.nan)
    for pair, index in zip(votes.pairs, votes.index_by_place, strict=True):
        key_a, key_b = (pair.case_id, pair.a_key), (pair.case_id, pair.b_key)
        if key_a not in of_a or key_b not in of_b:
            return None
        a[index], b[index] = of_a[key_a], of_b[key_b]
    return PairedValues.of_arrays(a, b, binary=False, questions=pairing.questions)


def _grades(store: Store, run: Run) -> dict[tuple[str, str], float]:
    """Return a run's grades by the case's id and the answer's key. A later version has the say."""
    model = run.spec.model.name
    grades = {}
    for dataset in versions_with_votes(store, run):
        scales = grade_scales(dataset)
        if all(scale.unit == "verdict" for scale in scales.values()):
            continue
        for case in store.datasets.cases(dataset):
            if model in case.outputs and (fractions := _fractions(dataset, case, model, scales)):
                grades[case.id, answer_key(case.outputs[model])] = fmean(fractions)
    return grades


def _fractions(
    dataset: Dataset, case: Case, model: str, scales: Mapping[str, Scale]
) -> list[float]:
    """Return the grades of a model's first answer. A column such as "average" stands for all."""
    first, *others = case.recorded(model)
    copies = [other for other in others if other.has_text and other.output == first.output]
    graded = []
    for sample in (first, *copies):
        for name, cell, scale in grade_cells(dataset, sample, scales):
            if scale.unit != "verdict" and (value := cell_value(cell, scale)) is not None:
                graded.append((name, scale.fraction(value)))
    summaries = [fraction for name, fraction in graded if is_summary_column(name)]
    return summaries or [fraction for _, fraction in graded]
