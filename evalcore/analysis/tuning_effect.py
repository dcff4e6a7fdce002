"""The figures of a comparison without the cases that either run was tuned on."""

from dataclasses import replace

from evalcore.analysis.comparison_records import Gap, TuningEffect
from evalcore.analysis.paired_values import PairedValues, winner_of
from evalcore.analysis.rater_values import preferences
from evalcore.analysis.units import units_of


def gap_of(values: PairedValues) -> Gap | None:
    """Return both means and the gap between them, or None if no case has both values."""
    if values.overall is None:
        return None
    return Gap(
        paired_cases=values.used_cases,
        a=float(values.a.values[values.used].mean()),
        b=float(values.b.values[values.used].mean()),
        difference=values.overall.value,
        ci=values.overall.ci,
        units=units_of(values, values.used, values.overall),
    )


def tuning_effect(values: PairedValues) -> TuningEffect | None:
    """Return what the tuned cases do to a verdict, or None if it rests on none."""
    tuning = values.tuning
    if tuning is None or not (tuning.tuned & values.used).any():
        return None
    untuned = values.without(tuning.tuned)
    as_if_untuned = replace(values, tuning=None).overall
    winner, apparent_winner = winner_of(values.overall), winner_of(as_if_untuned)
    return TuningEffect(
        cases=int((tuning.tuned & values.used).sum()),
        cases_a=int((tuning.a.tuned & values.used).sum()),
        cases_b=int((tuning.b.tuned & values.used).sum()),
        failures=int((tuning.failures & values.used).sum()),
        without=gap_of(untuned),
        votes_without=preferences(untuned) if values.rater else None,
        is_even=tuning.is_even,
        unadjusted_ci=as_if_untuned.ci if as_if_untuned else None,
        unproven_winner=apparent_winner if winner is None else None,
        untuned_in_dataset=tuning.untuned_in_dataset,
        needs_extending=tuning.needs_extending,
    )
