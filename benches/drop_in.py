#!/usr/bin/env python3
"""Compare Touchstone's answers to command lines with those of the real cargo-mutants.

    benches/drop_in.py BINARY WORK

Every flag in the peer's `--help` must have a meaning, get a note, or be refused with advice.
The JSON of both tools is then compared on a published crate.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from crates import fresh_copy, peer, read_evidence, table

CRATE = "semver@1.0.28"
FLAG = re.compile(r"^ +(?:(-\w), )?(--[\w-]+)(?: <(\w+)>)?$(.*?)(?=^ {2,6}-|\Z)", re.M | re.S)
# A value for each kind that the help names without listing its choices.
VALUES = {
    "CARGO_ARG": "--lib",
    "CARGO_TEST_ARG": "--lib",
    "DIR": ".",
    "FEATURES": "std",
    "IN_DIFF": "empty",
    "LEVEL": "debug",
    "MANIFEST_PATH": "Cargo.toml",
    "PROFILE": "dev",
    "SHARD": "0/2",
    "TEST_PACKAGE": "semver",
    "TEST_TOOL": "cargo",
    "package": "semver",
    "FILE": "empty",
}


def run(command: list[str | Path], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def answer(binary: Path, folder: Path, words: list[str]) -> str:
    ended = run([binary, "mutate", *["--list"] * ("--list" not in words), *words], folder)
    if ended.returncode == 0:
        return "not needed" if "is not needed: " in ended.stderr else "has a meaning"
    if "is a flag of cargo-mutants" in ended.stderr and "help: " in ended.stderr:
        return "refused with advice"
    sys.exit(f"{words} gets no answer:\n{ended.stderr}")


def answers(binary: Path, other: Path, folder: Path) -> Counter[str]:
    (folder / "empty").touch()
    found: Counter[str] = Counter()
    for short, long, kind, about in FLAG.findall(run([other, "mutants", "--help"], folder).stdout):
        choice = re.search(r"[Pp]ossible values:\s+(?:- )?([\w-]+)", about)
        value = [choice[1] if choice else VALUES.get(kind, "1")] if kind else []
        found[answer(binary, folder, [long, *value])] += 1
        if short:
            answer(binary, folder, [short, *value])
    return found


def paths(value: object, at: str = "") -> set[str]:
    """Every key of a JSON value, with the keys above it."""
    if isinstance(value, dict):
        return {at}.union(*(paths(it, f"{at}.{key}") for key, it in value.items()))
    return {at}.union(*(paths(it, at) for it in value)) if isinstance(value, list) else {at}


def compare_lists(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> list[list[str]]:
    by_name = {it["name"]: it for it in ours}
    pairs = [(by_name[it["name"]], it) for it in theirs if it["name"] in by_name]
    rows = [["name", f"{len(pairs)} of {len(theirs)}"]]
    for key in sorted(theirs[0].keys() - {"name", "diff"}):
        rows.append([key, f"{sum(a[key] == b[key] for a, b in pairs)} of {len(pairs)}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path, help="a folder outside any Cargo workspace")
    options = parser.parse_args()
    binary, work = options.binary.resolve(), options.work.resolve()
    folder, other = fresh_copy(CRATE, work), peer("cargo-mutants", work)
    counts = answers(binary, other, folder)
    print(table(["Answer", "Flags"], [[it, str(count)] for it, count in counts.items()]), "\n")

    tools: list[list[str | Path]] = [[binary, "mutate", "--families=classic"], [other, "mutants"]]
    ours, theirs = (json.loads(run([*it, "--list", "--json"], folder).stdout) for it in tools)
    print(table(["Field of `--list --json`", "The same"], compare_lists(ours, theirs)))

    tools[0].append("--format=mutants-out")
    keys = []
    for number, tool in enumerate(tools):
        (out := folder / "target" / f"out{number}").mkdir(parents=True)
        run([*tool, "-F", "Prerelease::(is_empty|as_str)", "-o", out, "--", "--tests"], folder)
        keys.append(paths(read_evidence(out / "mutants.out", "outcomes.json")))
    if keys[0] != keys[1]:
        sys.exit(f"outcomes.json differs in these keys: {sorted(keys[0] ^ keys[1])}")


if __name__ == "__main__":
    main()
