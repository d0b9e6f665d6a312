#!/usr/bin/env python3
"""Run `mutate` and `verify` with no config on popular crates of different styles.

    benches/survey.py BINARY WORK [--faults 40] [--verify 20] [--crates itoa,hex]

`mutate` judges a shard of about `--faults` faults of all families. Each crate's row is kept in a
file of its own in WORK, so several runs can share the crates. `--crates ""` only prints the rows.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable

from crates import command_line, fresh_copy, measure, read_evidence, table

CRATES = {
    "adler2@2.0.1": "numerics, no_std",
    "anyhow@1.0.100": "unsafe, build script",
    "arrayvec@0.7.6": "unsafe, const generics",
    "atomic-waker@1.1.2": "async, atomics",
    "base16ct@0.2.0": "constant-time bit tricks, no_std",
    "bitflags@2.9.4": "macro-heavy",
    "byteorder@1.5.0": "unsafe, property tests",
    "cfg-if@1.0.4": "macros only",
    "cstr@0.2.12": "proc macro, trybuild",
    "either@1.15.0": "generics, macros",
    "fastrand@2.3.0": "random",
    "futures-lite@2.6.1": "async",
    "glob@0.3.3": "file system",
    "heck@0.5.0": "text",
    "hex@0.4.3": "encoding",
    "hex-literal@0.3.4": "proc macro",
    "hexyl@0.17.0": "application: command line, constant tables",
    "httpdate@1.0.3": "parser",
    "indenter@0.3.3": "formatting",
    "itoa@1.0.15": "unsafe, macros",
    "json-schema-diff@0.1.8": "application: snapshots",
    "lazy_static@1.5.0": "macros, global state",
    "mini-redis@0.4.1": "application: async, sockets",
    "num-integer@0.1.46": "numerics, macros",
    "once_cell@1.21.3": "unsafe, threads",
    "paste@1.0.15": "proc macro",
    "percent-encoding@2.3.1": "encoding, unsafe",
    "rustc-demangle@0.1.26": "parser, no_std",
    "rustfilt@0.2.1": "application: filter",
    "serde_urlencoded@0.7.1": "serde derives",
    "shlex@1.3.0": "parser, edition 2015",
    "smallvec@1.15.1": "unsafe",
    "termcolor@1.4.1": "platform cfgs",
    "utf8parse@0.2.2": "state machine",
    "version_check@0.9.5": "spawns processes",
}
HEAD = ["Crate", "Style", "Files", "Faults", "Sampled", "Engines", "`verify`"]
STOPPED = ["Crate", "Style", "How the run ends"]
LIMIT_SECONDS = 1800


def counts(values: Iterable[str | None]) -> str:
    counted = Counter(value for value in values if value).most_common()
    return ", ".join(f"{count} {value}" for value, count in counted)


def first_error(output: str) -> str:
    found = re.search(r"^error.*", output, re.MULTILINE)
    return found[0] if found else "no answer in time"


def survey(crate: str, options: argparse.Namespace) -> list[str]:
    folder = fresh_copy(crate, options.work)
    binary, out = options.binary.resolve(), folder / "target" / "survey"
    listing = subprocess.run(
        [binary, "list", "--json"], cwd=folder, capture_output=True, check=True
    )
    listed = json.loads(listing.stdout)
    open_faults = sum(fault["verdict"] is None for fault in listed["faults"])
    row = [crate, CRATES[crate], counts(file["status"] for file in listed["files"])]
    row.append(str(len(listed["faults"])))
    shards = open_faults // options.faults
    part = ["--shard", f"0/{shards}"] if shards > 1 else []
    run = measure([binary, "mutate", "--timings", "--out", out, *part], folder, LIMIT_SECONDS)
    log = run.output
    if run.code in (0, 2):
        faults = read_evidence(out)["faults"]
        row += [counts(fault[key] for fault in faults) for key in ("verdict", "engine")]
        checked = measure(
            [binary, "verify", "--sample", str(options.verify)], folder, LIMIT_SECONDS
        )
        result = re.search(r"(\d+) faults? verified.*: (.*)", checked.output)
        row.append(f"{result[2]} in {result[1]}" if result else first_error(checked.output))
        log += checked.output
    else:
        own_tests = ""
        if run.code == 4:
            passes = measure(["cargo", "test"], folder, LIMIT_SECONDS).code == 0
            own_tests = f" (`cargo test` {'passes' if passes else 'fails too'})"
        row[2:] = [f"exit {run.code}: {first_error(run.output)}{own_tests}"]
    (options.work / f"{folder.name}.log").write_text(log, encoding="utf-8")
    shutil.rmtree(folder / "target", ignore_errors=True)
    return row


def main() -> None:
    parser = command_line(__doc__, CRATES)
    parser.add_argument("--faults", type=int, default=40)
    parser.add_argument("--verify", type=int, default=20)
    options = parser.parse_args()
    options.work = options.work.resolve()
    rows: list[list[str]] = []
    for crate in CRATES:
        stored = options.work / f"{crate}.json"
        if crate in options.crates:
            stored.write_text(json.dumps(survey(crate, options)), encoding="utf-8")
        if stored.exists():
            rows.append(json.loads(stored.read_bytes()))
    for head in (HEAD, STOPPED):
        print(table(head, [row for row in rows if len(row) == len(head)]), end="\n\n")


if __name__ == "__main__":
    main()
