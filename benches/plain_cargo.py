#!/usr/bin/env python3
"""Check sampled verdicts and killers against plain cargo, on the applications and on bitflags.

    benches/plain_cargo.py BINARY WORK [--crates hexyl] [--sample 50] [--catalogue 2]

Each fault's patch is applied with git and built with cargo, and each test is run alone. Nothing
here is shared with Touchstone's engines, so it sees a mistake that both of them make.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from applications import CRATES, Application
from crates import command_line, read_evidence, table

# Most of its code is in the rules of macros.
MADE_OF_MACROS = "bitflags@2.10.0"
# A test that takes longer than this hangs.
TEST_SECONDS = 10
# Most tests that hang are asleep, so more may run than there are processors.
TESTS_AT_ONCE = 8
JUDGED = ("killed", "timeout", "survived", "unreached", "unviable", "flaky")

# A test's binary and name. Doctests are named without their line, which a patch may move.
Name = tuple[str, str]


def output(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def name_of(binary: str, name: str) -> Name:
    doctest = re.fullmatch(r"(.*) \(line \d+\)", name)
    return ("doc", doctest[1]) if doctest else (binary.replace("-", "_"), name)


def fails_alone(program: str, name: str, folder: Path) -> bool:
    command = ["timeout", "--signal=KILL", str(TEST_SECONDS), program, "--exact", name]
    environment = os.environ | {"CARGO_MANIFEST_DIR": str(folder), "INSTA_UPDATE": "no"}
    quiet = subprocess.DEVNULL
    ended = subprocess.run(
        command, cwd=folder, env=environment, stdout=quiet, stderr=quiet, check=False
    )
    return ended.returncode != 0


def failing_doctests(folder: Path) -> set[Name]:
    runner = f"target.'cfg(all())'.runner = 'timeout {TEST_SECONDS}'"
    said = output(["cargo", "test", "--doc", "--config", runner], folder).stdout
    failed = re.findall(r"^test (.+\(line \d+\)).* \.\.\. FAILED$", said, re.MULTILINE)
    return {name_of("doc", name) for name in failed}


def failing_tests(folder: Path) -> set[Name] | None:
    """None if the tree does not build."""
    build = output(["cargo", "test", "--no-run", "--message-format=json"], folder)
    if build.returncode != 0:
        return None
    tests = []
    for message in map(json.loads, build.stdout.splitlines()):
        if message.get("executable") and message["profile"]["test"]:
            program, binary = message["executable"], message["target"]["name"]
            listed = output([program, "--list"], folder).stdout
            names = re.findall(r"^(.+): test$", listed, re.MULTILINE)
            tests += [(program, binary, name) for name in names]
    with ThreadPoolExecutor(TESTS_AT_ONCE) as pool:
        results = pool.map(lambda test: fails_alone(test[0], test[2], folder), tests)
        failed = [test for test, fails in zip(tests, results, strict=True) if fails]
    return {name_of(binary, name) for _, binary, name in failed} | failing_doctests(folder)


def difference(
    fault: dict[str, Any], tests: list[dict[str, Any]], truth: set[Name] | None
) -> str | None:
    """A stop that Touchstone left undecided may go either way."""

    def names(indexes: list[int]) -> set[Name]:
        return {name_of(tests[index]["binary"], tests[index]["name"]) for index in indexes}

    caught = ("killed", "timeout") if truth else ("survived", "unreached")
    if fault["verdict"] not in (("unviable",) if truth is None else caught):
        return f"is {fault['verdict']}, and under cargo these fail: {truth}"
    killers = names([killer["test"] for killer in fault["killers"] or []])
    undecided = names(fault.get("undecided") or [])
    wrong = (killers ^ (truth or set())) - undecided
    return f"differs in {sorted(wrong)}" if wrong else None


def chosen(app: Application, sample: int, catalogue: int | None) -> list[str]:
    """The flags that take a fair sample, since ids are hashes. Some of it is not compiled."""
    listed = json.loads(output([str(app.binary), "list", "--json"], app.folder).stdout)
    wanted = [
        fault
        for fault in listed["faults"]
        if fault["verdict"] is None and catalogue in (None, fault["catalogue"])
    ]
    first = sorted(wanted, key=lambda fault: fault["id"])[: sample * 2]
    return ["--only", *(fault["id"] for fault in first)]


def check(app: Application, sample: int, catalogue: int | None) -> tuple[int, int]:
    """Tells how many faults were compared, and how many of them differ."""
    arguments = ["mutate", "-j8", f"--out={app.out}", *chosen(app, sample, catalogue)]
    run = output([str(app.binary), *arguments], app.folder)
    if run.returncode not in (0, 2) or failing_tests(app.folder) != set():
        sys.exit(f"{run.stderr}\n{app.folder} does not pass with no fault")
    evidence = read_evidence(app.out)
    judged = [fault for fault in evidence["faults"] if fault["verdict"] in JUDGED]
    faults, wrong = sorted(judged, key=lambda fault: fault["id"])[:sample], 0
    patch = app.out / "fault.patch"
    for fault in faults:
        patch.write_text(fault["patch"], encoding="utf-8", newline="")
        app.git("apply", str(patch))
        found = difference(fault, evidence["tests"], failing_tests(app.folder))
        app.git("reset", "--hard")
        if found:
            wrong += 1
            print(f"{fault['id']} ({fault['name']}) {found}", file=sys.stderr)
    return len(faults), wrong


def main() -> None:
    parser = command_line(__doc__, [*CRATES, MADE_OF_MACROS])
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--catalogue", type=int, help="take only the faults that it added")
    options = parser.parse_args()
    results = {
        crate: check(
            Application(crate, options.binary.resolve(), options.work.resolve()),
            options.sample,
            options.catalogue,
        )
        for crate in options.crates
    }
    rows = [[crate, str(compared), str(wrong)] for crate, (compared, wrong) in results.items()]
    print(table(["Crate", "Compared", "Different"], rows))
    sys.exit(any(wrong for _, wrong in results.values()))


if __name__ == "__main__":
    main()
