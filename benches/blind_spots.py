#!/usr/bin/env python3
"""Count the branches that have a viable fault, on the applications of the benchmark.

    benches/blind_spots.py BINARY WORK [--crates hexyl]

Each application is judged whole, up to each fault's first kill.
"""

from __future__ import annotations

import subprocess
import sys
from typing import Any

from applications import CRATES, Application, command_line
from crates import read_evidence, table

HEAD = ["Crate", "Branches", "With a viable fault", "Faults", "Rebuilt", "Tests with no check"]


def counts(evidence: dict[str, Any]) -> list[int]:
    statuses = [branch["status"] for branch in evidence["branches"]]
    engines = [fault["engine"] for fault in evidence["faults"] if fault["engine"]]
    return [
        statuses.count("mutated") + statuses.count("no-faults"),
        statuses.count("mutated"),
        len(engines),
        engines.count("rebuild"),
        len(evidence["findings"]["tests_with_no_check"]),
    ]


def row(name: str, found: list[int]) -> list[str]:
    branches, mutated, faults, rebuilt, unchecked = found
    shares = f"{mutated / branches:.1%}", f"{rebuilt / faults:.1%}"
    return [name, f"{branches:,}", shares[0], f"{faults:,}", shares[1], str(unchecked)]


def judge(app: Application) -> dict[str, Any]:
    command = [str(app.binary), "mutate", "--first-kill", f"--out={app.out}"]
    run = subprocess.run(command, cwd=app.folder, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 2):
        sys.exit(f"{run.stderr}\n{app.folder} could not be judged")
    return read_evidence(app.out)


def main() -> None:
    names = {crate.partition("@")[0]: crate for crate in CRATES}
    parser = command_line(__doc__, names)
    options = parser.parse_args()
    if unknown := set(options.crates.split(",")) - set(names):
        parser.error(f"no such crate: {', '.join(sorted(unknown))}")
    binary, work = options.binary.resolve(), options.work.resolve()
    found = {
        name: counts(judge(Application(names[name], binary, work)))
        for name in options.crates.split(",")
    }
    found["All"] = [sum(column) for column in zip(*found.values(), strict=True)]
    print(table(HEAD, [row(name, numbers) for name, numbers in found.items()]))


if __name__ == "__main__":
    main()
