"""`make bench`, or `make bench ARGS=throughput` for some of them."""

import compileall
import sys
from pathlib import Path

from benchmarks import scale, scan, simulations, throughput

ALL = {"throughput": throughput, "scale": scale, "scan": scan, "simulations": simulations}

# An installed package has its bytecode; a checkout may not.
compileall.compile_dir(Path(__file__).parents[1] / "evalcore", quiet=1)
missed = False
for name in sys.argv[1:] or ALL:
    print(f"\n== {name}", flush=True)
    missed |= ALL[name].main() is False
sys.exit(missed)
