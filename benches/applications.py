#!/usr/bin/env python3
"""Time Touchstone beside `cargo test` on published applications, with 2 jobs.

    benches/applications.py BINARY WORK [--crates hexyl] [--rows warm,cold] [--stop-at 4]

The rows are:
    cold        every fault, with nothing built
    first       `--since HEAD` after an edit, in a tree that only cargo has built, beside a
                cold `cargo test`
    warm        the same, in a tree that both have built
    first-kill  as warm, with `--first-kill`
    peer        `cargo mutants --in-diff --in-place` after such an edit
    failing     as warm, and the edit also adds a test that fails

The warm and first-kill rows are so short that each is the median of three edits, by its ratio.
Results are kept in WORK/applications.json, so a run of some rows keeps the figures of the others.
`--rows ""` only prints them. The cold row also gives the tables of blind spots and of feedback.
"""

from __future__ import annotations

import json
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import blind_spots
import feedback
from crates import (
    Measured,
    command_line,
    fresh_copy,
    measure,
    mutants_tested,
    peer,
    read_evidence,
    table,
    timings,
)


@dataclass(frozen=True)
class Place:
    """A function that the crate's tests reach, and a `usize` that can be had at its start."""

    file: str
    function: str
    number: str


CRATES = {
    "mini-redis@0.4.1": Place("src/frame.rs", "skip", "n"),
    "hexyl@0.17.0": Place("src/lib.rs", "print_byte", "i"),
    "json-schema-diff@0.1.8": Place("src/resolver.rs", "resolve", "reference.len()"),
    "ntp-proto@1.9.0": Place("src/cookiestash.rs", "store", "cookie.len()"),
}
# Each row's title, and its arguments.
ROWS = {
    "cold": ("Cold, every fault", []),
    "first": ("First `--since`", ["--since=HEAD"]),
    "warm": ("Warm `--since`", ["--since=HEAD"]),
    "first-kill": ("Warm, `--first-kill`", ["--since=HEAD", "--first-kill"]),
    "peer": ("cargo-mutants", ["mutants", "--in-place", "--in-diff=target/edit.diff"]),
    "failing": ("A failing test", ["--since=HEAD"]),
}
# In an order in which each row leaves the build that the next one needs, with its number of edits.
EDITS = {"first": 1, "warm": 3, "first-kill": 3, "peer": 1, "failing": 1}
# The caller's check catches some of this function's faults, and misses others.
ADDED = """
fn {name}(length: usize) -> usize {{
    let rest = length % 8;
    if rest == 0 {{
        return 0;
    }}
    8 - rest
}}
"""
CALL = "\n    let {name} = {name}({number});\n    assert_eq!(({number} + {name}) % 8, 0);"
FAILING = "\n#[test]\nfn really_fails() {\n    assert_eq!(1 + 1, 3);\n}\n"
# Touchstone's, for a test that fails with no fault.
BASELINE_FAILS = 4
# The word with which Touchstone announces each phase.
ANNOUNCED = {
    b"Building": "build",
    b"Running": "baseline",
    b"Judging": "switch",
    b"Rebuilding": "rebuild",
}
LONGEST_SECONDS = 4 * 3600

Result = dict[str, Any]
Results = dict[str, dict[str, Result]]


class Application:
    """A fresh copy of a crate, in a git repository of its own."""

    def __init__(self, crate: str, binary: Path, work: Path) -> None:
        self.crate, self.binary, self.edits = crate, binary, 0
        self.folder = fresh_copy(crate, work)
        self.out = self.folder / "target" / "bench-out"
        self.git("init")
        with (self.folder / ".gitignore").open("a", encoding="utf-8") as ignored:
            ignored.write("\n/target\n/mutants.out\n")
        self.commit()
        self.git("tag", "published")

    def git(self, *arguments: str) -> None:
        settings = ["user.name=bench", "user.email=bench@example.com", "commit.gpgsign=false"]
        command = ["git", *(word for it in settings for word in ("-c", it)), *arguments]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Before an edit")

    def add_a_function(self) -> None:
        """Each edit adds another one, so that no row finds its results stored."""
        self.commit()
        self.edits += 1
        place = CRATES[self.crate]
        name, path = f"padding_{self.edits}", self.folder / place.file
        call = CALL.format(name=name, number=place.number)
        heading = rf"\bfn {place.function}\b[^{{]*\{{"
        text, count = re.subn(heading, lambda it: it[0] + call, path.read_text(encoding="utf-8"))
        if count != 1:
            sys.exit(f"{path} has {count} functions called {place.function}")
        path.write_text(text + ADDED.format(name=name), encoding="utf-8")

    def add_a_failing_test(self) -> None:
        with (self.folder / CRATES[self.crate].file).open("a", encoding="utf-8") as file:
            file.write(FAILING)

    def start_over(self) -> None:
        self.git("reset", "--hard", "published")
        shutil.rmtree(self.folder / "target")

    def cargo_test(self, *, passes: bool = True) -> Measured:
        run = measure(["cargo", "test", "-j2"], self.folder)
        if (run.code == 0) != passes:
            sys.exit(f"{run.output}\n`cargo test` exits with {run.code} in {self.folder}")
        return run

    def mutate(self, row: str, limit: float) -> Measured:
        command: list[str | Path] = [self.binary, "mutate", "-j2", "--timings", f"--out={self.out}"]
        if row == "peer":
            self.git("diff", "--output=target/edit.diff")
            command = [peer("cargo-mutants", self.folder.parent)]
        run = measure([*command, *ROWS[row][1]], self.folder, limit)
        log = self.folder.parent / f"{self.folder.name}.{row}.log"
        log.write_text(run.output, encoding="utf-8")
        return run


def run_rows(app: Application, rows: list[str], stop_at: float) -> Iterator[tuple[str, Result]]:
    cold = app.cargo_test()
    limit = min(stop_at * cold.seconds, LONGEST_SECONDS)
    is_warm = False
    for row in (it for it in EDITS if it in rows):
        if row != "first" and not is_warm:
            app.add_a_function()
            app.mutate("warm", LONGEST_SECONDS)
        results = []
        for _ in range(EDITS[row]):
            app.add_a_function()
            if row == "failing":
                app.add_a_failing_test()
            plain, run = app.cargo_test(passes=row != "failing"), app.mutate(row, limit)
            # A first run compiles the project's own code from nothing, as a cold `cargo test` does.
            results.append(result_of(run, cold if row == "first" else plain, app.out, stop_at))
        # A warm run that is stopped had its build from the start.
        is_warm = row != "first" or run.code is not None
        if row == "peer":
            results[0] |= {
                "faults": mutants_tested(run),
                "rebuilt": mutants_tested(run),
                "phases": {},
            }
        yield row, sorted(results, key=ratio)[len(results) // 2]
    if "cold" in rows:
        app.start_over()
        run = app.mutate("cold", limit)
        result = result_of(run, cold, app.out, stop_at)
        if run.code in (0, 2):
            evidence = read_evidence(app.out)
            result["branches"] = blind_spots.counts(evidence)
            result["feedback"] = feedback.row(run, evidence)
        yield "cold", result


def ratio(result: Result) -> float:
    return float(result["seconds"] / result["cargo_seconds"])


def result_of(run: Measured, plain: Measured, out: Path, stop_at: float) -> Result:
    """What was not measured is None."""
    is_done = run.code in (0, 2)
    faults = read_evidence(out)["faults"] if is_done else []
    engines = [fault["engine"] for fault in faults if fault["engine"]]
    judged = re.findall(r"^ *Judged (\d+ of \d+)", run.output, re.MULTILINE)
    return {
        "code": run.code,
        "stopped_at": stop_at if run.code is None else None,
        "got_to": judged[-1] if judged and not is_done else None,
        "seconds": run.seconds,
        "named_at": feedback.time_of_words(run, b" fails with no fault"),
        "cpu_seconds": run.cpu_seconds,
        "cargo_seconds": plain.seconds,
        "cargo_cpu_seconds": plain.cpu_seconds,
        "megabytes": run.megabytes,
        "largest_megabytes": run.largest_megabytes,
        "faults": len(engines) if is_done else None,
        "rebuilt": engines.count("rebuild") if is_done else None,
        "phases": timings(run) or announced_phases(run),
    }


def announced_phases(run: Measured) -> dict[str, float]:
    """For a run that printed no timings. A phase with no line counts with the one before it."""
    starts = [("discover", 0.0)]
    for line in re.finditer(rb"^ *(\w+) ", run.output.encode(), re.MULTILINE):
        if line[1] in ANNOUNCED:
            starts.append((ANNOUNCED[line[1]], feedback.time_of(run, line.start())))
    phases: dict[str, float] = {}
    for (phase, start), (_, end) in pairwise([*starts, ("", run.seconds)]):
        phases[phase] = phases.get(phase, 0) + end - start
    return phases


def times(row: str, result: Result) -> list[str]:
    plain = [f"{result[clock]:.1f} s" for clock in ("cargo_seconds", "cargo_cpu_seconds")]
    expected = [BASELINE_FAILS] if row == "failing" else [0, 2]
    if result["code"] not in (None, *expected):
        return [*plain, f"ends with exit code {result['code']}", "", "", "", ""]
    own = [
        f"{result['seconds']:.1f} s",
        f"{result['cpu_seconds']:.1f} s",
        f"{ratio(result):.2f}\N{MULTIPLICATION SIGN}",
    ]
    if result["stopped_at"] is not None:
        note = f"stopped at {result['stopped_at']:g} times a cold `cargo test`"
        where = f", with {result['got_to']} judged in its last phase" if result["got_to"] else ""
        return [*plain, *(f"over {figure}" for figure in own), note + where, ""]
    if result["code"] == BASELINE_FAILS:
        return [*plain, *own, f"the test is named after {result['named_at']:.1f} s", ""]
    share = result["rebuilt"] / max(result["faults"], 1)
    return [*plain, *own, f"{result['faults']:,}", f"{result['rebuilt']} ({share:.0%})"]


def report(results: Results) -> str:
    runs = [
        ([crate.replace("@", " "), title], row, results[crate][row])
        for crate in CRATES
        for row, (title, _) in ROWS.items()
        if row in results.get(crate, {})
    ]
    # `--timings` has them in order, and the longest list has the most of them.
    lists = sorted((list(result["phases"]) for *_, result in runs), key=len, reverse=True)
    phases = list(dict.fromkeys(it for names in lists for it in names if it != "total"))

    def breakdown(result: Result) -> list[str]:
        own = result["phases"]
        memory = [f"{result[kind]:.0f} MB" for kind in ("megabytes", "largest_megabytes")]
        return [*(f"{own[phase]:.1f}" if phase in own else "" for phase in phases), *memory]

    def summary(row: str) -> list[str]:
        own = [result for _, name, result in runs if name == row]
        over = "over " if any(it["stopped_at"] is not None for it in own) else ""
        each = [ratio(it) for it in own]
        return [ROWS[row][0], *(f"{over}{f(each):.2f}" for f in (statistics.geometric_mean, max))]

    head = ["`cargo test`", "CPU", "Touchstone", "CPU", "Ratio", "Faults", "Rebuilt"]
    tables = [
        table(["Crate", "Run", *head], [[*names, *times(row, it)] for names, row, it in runs]),
        table(
            ["Crate", "Run", *phases, "Own memory", "Largest process"],
            [[*names, *breakdown(result)] for names, _, result in runs],
        ),
        table(
            ["Ratio", "Geometric mean", "Worst"],
            [summary(row) for row in ROWS if any(name == row for _, name, _ in runs)],
        ),
    ]
    whole = {names[0]: result for names, _, result in runs if "branches" in result}
    if whole:
        tables.append(blind_spots.report({name: it["branches"] for name, it in whole.items()}))
        tables.append(table(feedback.HEAD, [[name, *it["feedback"]] for name, it in whole.items()]))
    return "\n\n".join(tables)


def main() -> None:
    parser = command_line(__doc__, CRATES)
    parser.add_argument("--rows", default=",".join(ROWS))
    parser.add_argument(
        "--stop-at",
        type=float,
        default=float("inf"),
        help="stop each run at this multiple of the crate's cold `cargo test`",
    )
    options = parser.parse_args()
    rows = [it for it in options.rows.split(",") if it]
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    work: Path = options.work.resolve()
    stored = work / "applications.json"
    results: Results = json.loads(stored.read_bytes()) if stored.exists() else {}
    for crate in options.crates if rows else []:
        app = Application(crate, options.binary.resolve(), work)
        for row, result in run_rows(app, rows, options.stop_at):
            print(f"{crate}, {row}: {result['seconds']:.1f} s", file=sys.stderr)
            results.setdefault(crate, {})[row] = result
            stored.write_text(json.dumps(results, indent=1), encoding="utf-8")
    print(report(results))


if __name__ == "__main__":
    main()
