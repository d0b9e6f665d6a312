#!/usr/bin/env python3
"""Time the faults of a proc macro: argh_derive, judged by the tests of argh.

    benches/proc_macros.py BINARY WORK [--shard 0/25] [--before OTHER_BINARY]

Each binary judges the same shard, with nothing built. With `--before` it fails if any verdict or
killer differs.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from crates import fresh_copy, measure, read_evidence, table, timings

VERSION = "0.1.19"
MEMBERS = ("argh", "argh_derive", "argh_shared")
# The phases whose length grows with the number of faults.
JUDGING = ("switch", "rebuild")
LIMIT_SECONDS = 8 * 3600

# A verdict, and the binary and name of each killer.
Answer = tuple[str, list[tuple[str, str]]]


def workspace(work: Path) -> Path:
    """Join the published crates, so that argh is built with the macro that lies beside it."""
    root = work / "argh"
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    for name in MEMBERS:
        fresh_copy(f"{name}@{VERSION}", work).rename(root / name)
    lines = ["[workspace]", f"members = {list(MEMBERS)}", 'resolver = "2"', "[patch.crates-io]"]
    lines += [f'{name}.path = "{name}"' for name in MEMBERS[1:]]
    (root / "Cargo.toml").write_text("\n".join(lines), encoding="utf-8")
    subprocess.run(["cargo", "fetch"], cwd=root, check=True, capture_output=True)
    return root


def answers(evidence: dict[str, Any]) -> dict[str, Answer]:
    def answer(fault: dict[str, Any]) -> Answer:
        tests = [evidence["tests"][killer["test"]] for killer in fault["killers"] or []]
        return fault["verdict"], sorted((test["binary"], test["name"]) for test in tests)

    judged = (fault for fault in evidence["faults"] if fault["verdict"] != "excluded")
    return {fault["id"]: answer(fault) for fault in judged}


def judge(binary: Path, work: Path, shard: str) -> tuple[list[str], dict[str, Answer]]:
    """Give a row of the table, and each fault's answer."""
    root = workspace(work)
    out = root / "target" / "out"
    options = ["--package=argh_derive", f"--shard={shard}", f"--out={out}", "--timings"]
    run = measure([binary.resolve(), "mutate", *options], root, LIMIT_SECONDS)
    if run.code not in (0, 2):
        sys.exit(f"{binary} ended with {run.code}:\n{run.output}")
    found, phases = answers(read_evidence(out)), timings(run)
    verdicts = Counter(verdict for verdict, _ in found.values())
    judging = sum(phases.get(phase, 0) for phase in JUDGING)
    row = [
        str(binary),
        ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items())),
        f"{judging / len(found):.1f}",
        f"{run.seconds - judging:.0f}",
        f"{run.seconds:.0f}",
        f"{run.cpu_seconds:.0f}",
    ]
    return row, found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--shard", default="0/25")
    parser.add_argument("--before", type=Path, help="another binary, to compare with")
    options = parser.parse_args()

    binaries = [binary for binary in (options.before, options.binary) if binary]
    runs = [judge(binary, options.work.resolve(), options.shard) for binary in binaries]
    head = ["Binary", "Faults", "Seconds a fault", "Seconds once", "Seconds", "CPU seconds"]
    print(table(head, [row for row, _ in runs]))
    before, after = runs[0][1], runs[-1][1]
    differing = sorted(name for name in before | after if before.get(name) != after.get(name))
    for name in differing:
        print(f"{name}: {before.get(name)} became {after.get(name)}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
