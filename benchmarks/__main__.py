"""Time pyrclass beside R and its Python peers, and print a Markdown table for each suite."""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import warnings

from benchmarks import measure, suites
from benchmarks.case import Case

HEADER = "| Job | Data | pyrclass | Peers: time, and its ratio to pyrclass |\n|---|---|---|---|"


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _memory(found: measure.Measure) -> str:
    return f", {found.megabytes:.0f} MB" if found.megabytes >= 10 else ""


def run(case: Case, with_peers: bool) -> str:
    ours, peers = measure.in_python(case.ours, warm_up=True), {}
    if with_peers:
        peers = measure.in_r(case.r, case.r_setup, case.frames) if case.r else {}
        peers |= {name: measure.in_python(call, False) for name, call in case.peers.items()}
    others = "; ".join(
        f"{name} {_time(peer.seconds)}{_memory(peer)} (**{peer.seconds / ours.seconds:.2f}x**)"
        for name, peer in peers.items()
    )
    return f"| {case.job} | {case.data} | {_time(ours.seconds)}{_memory(ours)} | {others} |"


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--quick", action="store_true", help="leave out the largest cases")
    parser.add_argument("--only", default="", help='cases whose "job data" contains this text')
    parser.add_argument("--alone", action="store_true", help="do not time the peers")
    options = parser.parse_args()
    os.environ["PYRCLASS_JIT"] = "always"
    warnings.simplefilter("ignore")
    for name in options.suites or names:
        print(f"\n## {name}\n\n{HEADER}", flush=True)
        for case in importlib.import_module(f"benchmarks.suites.{name}").cases(options.quick):
            if options.only in f"{case.job} {case.data}":
                print(run(case, not options.alone), flush=True)


if __name__ == "__main__":
    main()
