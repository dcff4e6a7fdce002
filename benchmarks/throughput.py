"""A whole `evalcore run` beside a bare httpx loop: cases × 2 models × (answer + judge)."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.measuring import EVALCORE, measure, require

JOBS = ((500, 32, 1.15), (2000, 256, 1.2))
"""Cases, calls in flight, and the most that Evalcore may take over the bare loop."""
ROUNDS = 5


def free_port() -> int:
    """A port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def model_server() -> Iterator[str]:
    """The address of a server on loopback."""
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "benchmarks.server", str(port)], stdout=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout and server.stdout.readline()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def main() -> bool:
    """Each round has a fresh workspace, priced models, the default budget and the cache on."""
    met = []
    with model_server() as url, tempfile.TemporaryDirectory() as folder:
        for cases, in_flight, most in JOBS:
            data = Path(folder, "cases.csv")
            data.write_text(
                "input,expected\n"
                + "".join(f"The total of ticket {n} is {n},{n}\n" for n in range(cases))
            )
            models = [
                "--model",
                "compatible:a",
                "--model",
                "compatible:b",
                "--judge",
                "compatible:judge",
            ]
            flags = [
                "--base-url",
                url,
                "--price",
                "0.1,0.5",
                "--scorer",
                "numeric",
                "--concurrency",
                str(in_flight),
            ]
            bare, ours = [], []
            for round_ in range(ROUNDS):
                home = Path(folder, f"{cases}-{round_}")
                bare.append(
                    measure(
                        [
                            sys.executable,
                            "-m",
                            "benchmarks.bare_loop",
                            url,
                            str(cases),
                            str(in_flight),
                        ],
                        home,
                    )
                )
                ours.append(
                    measure(
                        [*EVALCORE, "run", str(data), *models, *flags, "--format", "json"], home
                    )
                )
            ratio = median(o.seconds / b.seconds for o, b in zip(ours, bare, strict=True))
            memory = max(o.megabytes for o in ours)
            print(
                f"{cases:,} cases, {in_flight} in flight: bare loop {median(b.seconds for b in bare):.2f} s, "
                f"Evalcore {median(o.seconds for o in ours):.2f} s, ratio {ratio:.2f}, {memory:.0f} MB"
            )
            met.append(
                require(
                    ratio <= most and memory < 300,
                    f"at most {most}× the bare loop, in under 300 MB",
                )
            )
    return all(met)
