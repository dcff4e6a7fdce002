"""Runs the benchmarks: all with `make bench`, or those named, as in `make bench ARGS=throughput`.

The exit code is 1 if a benchmark misses its target.
"""

import compileall
import sys
from pathlib import Path

from benchmarks import (
    applications,
    cluster,
    contradictions,
    dashboard_jobs,
    explanations,
    files,
    iterating,
    leader_simulations,
    library,
    page_times,
    pairwise,
    recorded,
    samples,
    scale,
    scan,
    scorers,
    simulations,
    suite_simulations,
    throughput,
    topics,
    traits,
    tuned_prompts,
    tuning,
    vote_simulations,
)

BENCHMARKS = {
    "recorded": recorded,
    "throughput": throughput,
    "pairwise": pairwise,
    "files": files,
    "applications": applications,
    "iterating": iterating,
    "samples": samples,
    "scale": scale,
    "library": library,
    "scorers": scorers,
    "dashboard": dashboard_jobs,
    "pages": page_times,
    "cluster": cluster,
    "scan": scan,
    "simulations": simulations,
    "votes": vote_simulations,
    "leader": leader_simulations,
    "overall": suite_simulations,
    "contradictions": contradictions,
    "topics": topics,
    "traits": traits,
    "explanations": explanations,
    "tuning": tuning,
    "prompts": tuned_prompts,
}

# An installed package has its bytecode. A checkout may not, and compiling it must not be timed.
compileall.compile_dir(Path(__file__).parents[1] / "evalcore", quiet=1)

exit_code = 0
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    met_targets = BENCHMARKS[name].main()  # A benchmark that has no target returns None.
    if met_targets is False:
        exit_code = 1
sys.exit(exit_code)
