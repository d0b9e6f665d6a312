#!/usr/bin/env python3
"""Time Touchstone, cargo and the peers on published crates: cold, one after another, 2 jobs.

    benches/speed.py BINARY WORK [--tools touchstone,cargo-test] [--crates lru,semver]

Results are kept in WORK/speed.json, so a run of some tools reuses the figures of the others.
"""

from __future__ import annotations

import json
import resource
import statistics
from pathlib import Path
from typing import Any

from crates import (
    PEER_VERSIONS,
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

LIGHT = ["strsim@0.11.1", "lru@0.19.2", "semver@1.0.28", "humantime@2.4.0"]
HEAVY = ["fixedbitset@0.5.9", "textwrap@0.16.4", "rangemap@1.10.0", "indexmap@2.15.0"]
# cargo-gamma's nearest match to the `classic` family.
GAMMA_MUTATORS = (
    "fn_value,!fn_value.err_default,!fn_value.two,!fn_value.stated,relational.eq_to_ne,"
    "relational.ne_to_eq,relational.lt_to_le,relational.lt_to_gt,relational.gt_to_ge,"
    "relational.gt_to_lt,arith,!arith.rem_to_mul,bitwise,shift,assign,logical.and_to_or,"
    "logical.or_to_and,unary,match_arm,match_guard.always_true,match_guard.always_false,"
    "struct_field"
)
OWN = "touchstone mutate --families classic -j2 --timings --out OUT"
GAMMA = (
    "cargo-gamma gamma run --no-relaunch --memory off -j2 --incremental no --progress never "
    f"--mutators {GAMMA_MUTATORS} --artifact-dir OUT"
)
# A tool's command, and the crates that it runs on.
TOOLS = {
    "cargo-test": ("cargo test -j2", LIGHT + HEAVY),
    "touchstone": (OWN, LIGHT + HEAVY),
    "no-doctests": (f"{OWN} --no-doctests", LIGHT),
    "no-assertions": (f"{OWN} --config target/no-assertions.toml", LIGHT),
    "first-kill": (f"{OWN} --first-kill", HEAVY),
    "cargo-mutants": (
        "cargo-mutants mutants -j2 --no-shuffle --cap-lints=true --build-timeout 60 -o OUT",
        LIGHT,
    ),
    "cargo-gamma": (GAMMA, LIGHT),
    "cargo-gamma-1s": (f"{GAMMA} --minimum-test-timeout 1", LIGHT),
}
RATIOS = [
    ("cargo-mutants", "touchstone"),
    ("cargo-gamma", "no-doctests"),
    ("cargo-gamma-1s", "no-doctests"),
    ("touchstone", "no-assertions"),
    ("touchstone", "cargo-test"),
    ("first-kill", "cargo-test"),
]
DATA_LIMIT_BYTES = 6_000_000 << 10

Results = dict[str, dict[str, dict[str, Any]]]


def program(name: str, binary: Path, work: Path) -> str | Path:
    if name in PEER_VERSIONS:
        return peer(name, work)
    return binary if name == "touchstone" else name


def faults_judged(name: str, run: Measured, out: Path) -> int | None:
    """None for a run that failed, whatever its exit code says."""
    if name == "cargo":
        return 0 if run.code == 0 else None
    if name == "touchstone":
        return len(read_evidence(out)["faults"]) if run.code in (0, 2) else None
    if name == "cargo-mutants":
        return mutants_tested(run)
    reports = [json.loads(path.read_bytes()) for path in out.glob("*.json")]
    files = [file for report in reports for file in report.get("files", {}).values()]
    statuses = [mutant["status"] for file in files for mutant in file["mutants"]]
    return len(statuses) if "Killed" in statuses and "Pending" not in statuses else None


def run_tool(tool: str, crate: str, binary: Path, work: Path) -> dict[str, Any]:
    folder = fresh_copy(crate, work)
    out = folder / "target" / "bench-out"
    out.mkdir(parents=True)
    (out.parent / "no-assertions.toml").write_text("[tests]\nno_assertion_coverage = true\n")
    name, *words = TOOLS[tool][0].split()
    arguments = [str(out) if word == "OUT" else word for word in words]
    run = measure([program(name, binary, work), *arguments], folder)
    (work / f"{folder.name}.{tool}.log").write_text(run.output, encoding="utf-8")
    return {
        "seconds": run.seconds,
        "cpu_seconds": run.cpu_seconds,
        "megabytes": run.megabytes,
        "faults": faults_judged(name, run, out),
        "phases": timings(run),
    }


def report(results: Results) -> str:
    def cell(result: dict[str, Any] | None, clock: str) -> str:
        if result is None or clock not in result:
            return ""
        if result["faults"] is None:
            return "fails"
        count = f" ({result['faults']})" if result["faults"] else ""
        return f"{result[clock]:.1f} s{count}"

    wall, cpu = (
        [[crate, *(cell(own.get(tool), clock) for tool in TOOLS)] for crate, own in results.items()]
        for clock in ("seconds", "cpu_seconds")
    )
    own_runs = {crate: own["touchstone"] for crate, own in results.items() if "touchstone" in own}
    phases = ["discover", "instrument", "build", "doctests", "baseline", "switch", "rebuild"]
    breakdown = [
        [
            crate,
            *(str(run["phases"].get(phase, "")) for phase in phases),
            f"{run['megabytes']:.0f} MB",
        ]
        for crate, run in own_runs.items()
    ]
    ratios = []
    for slower, faster in RATIOS:
        for label, crates in (("light", LIGHT), ("heavy", HEAVY)):
            pairs = [
                [results.get(crate, {}).get(tool) for tool in (slower, faster)] for crate in crates
            ]
            each = [
                one["seconds"] / other["seconds"]
                for one, other in pairs
                if one and other and None not in (one["faults"], other["faults"])
            ]
            if each:
                figures = (statistics.geometric_mean(each), min(each), max(each))
                ratios.append([f"{slower} / {faster}", label, *(f"{x:.2f}" for x in figures)])
    tables = [
        table(["Crate", *TOOLS], wall),
        table(["CPU time", *TOOLS], cpu),
        table(["Crate", *phases, "peak memory"], breakdown),
        table(["Ratio of times", "Crates", "Geometric mean", "Least", "Most"], ratios),
    ]
    return "\n\n".join(tables)


def main() -> None:
    parser = command_line(__doc__, LIGHT + HEAVY)
    parser.add_argument("--tools", default=",".join(TOOLS))
    options = parser.parse_args()
    work: Path = options.work.resolve()
    stored = work / "speed.json"
    results: Results = json.loads(stored.read_bytes()) if stored.exists() else {}
    # Some of the peers' faults allocate without end.
    resource.setrlimit(resource.RLIMIT_DATA, (DATA_LIMIT_BYTES, DATA_LIMIT_BYTES))
    for tool in options.tools.split(","):
        for crate in (it for it in TOOLS[tool][1] if it in options.crates):
            # Where cargo-gamma fails with its defaults, there is nothing to compare.
            defaults = results.get(crate, {}).get("cargo-gamma", {"faults": 0})
            if not (tool == "cargo-gamma-1s" and defaults["faults"] is None):
                result = run_tool(tool, crate, options.binary.resolve(), work)
                results.setdefault(crate, {})[tool] = result
                stored.write_text(json.dumps(results, indent=1), encoding="utf-8")
    print(report(results))


if __name__ == "__main__":
    main()
