#!/usr/bin/env python3
"""Measure how soon and how well a run informs its user, on the applications of the benchmark.

    benches/feedback.py BINARY WORK [--crates hexyl] [--first-kill]

A copy that is in WORK already keeps its builds, since nothing before the baseline's end is timed.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

from applications import CRATES, Application, command_line
from crates import Measured, measure, read_evidence, table

HEAD = ["Crate", "Judging", "First survivor", "Estimate to truth", "Survived", "With a sighting"]
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
ESTIMATE = re.compile(rb"about (\d+) (second|minute|hour)s? left")
# In the last seconds, the rounding of an estimate is as large as the time left.
MIN_LEFT = 5


def time_of(run: Measured, offset: int) -> float:
    return next((time for time, length in run.growth if length > offset), run.seconds)


def row(name: str, run: Measured, evidence: dict[str, Any]) -> list[str]:
    output = run.output.encode()
    start = time_of(run, output.index(b" Judging "))
    first = time_of(run, output.index(b" Survived ")) - start
    ratios = []
    for said in ESTIMATE.finditer(output):
        time = time_of(run, said.start())
        if time - start >= (run.seconds - start) / 5 and run.seconds - time >= MIN_LEFT:
            ratios.append(int(said[1]) * SECONDS[said[2].decode()] / (run.seconds - time))
    survived = [it for it in evidence["faults"] if it["verdict"] == "survived"]
    told = [it for it in survived if it["sighting"] or it["differs_in"] is not None]
    return [
        name,
        f"{run.seconds - start:.0f} s",
        f"{first:.1f} s",
        f"{min(ratios):.1f} to {max(ratios):.1f}" if ratios else "",
        str(len(survived)),
        f"{len(told) / len(survived):.0%}",
    ]


def main() -> None:
    names = {crate.partition("@")[0]: crate for crate in CRATES}
    parser = command_line(__doc__, names)
    parser.add_argument("--first-kill", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.crates.split(",")) - set(names):
        parser.error(f"no such crate: {', '.join(sorted(unknown))}")
    binary, work, rows = options.binary.resolve(), options.work.resolve(), []
    for name in options.crates.split(","):
        folder = work / names[name].replace("@", "-")
        if not folder.exists():
            Application(names[name], binary, work)
        command: list[str | Path] = [binary, "mutate", "-j2", "--fresh"]
        run = measure(command + ["--first-kill"] * options.first_kill, folder)
        (work / f"{folder.name}.feedback.log").write_text(run.output, encoding="utf-8")
        if run.code not in (0, 2):
            sys.exit(f"{run.output}\n{folder} could not be judged")
        rows.append(row(name, run, read_evidence(folder / "target" / "touchstone" / "out")))
    print(table(HEAD, rows))


if __name__ == "__main__":
    main()
