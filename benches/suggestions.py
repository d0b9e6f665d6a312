#!/usr/bin/env python3
"""Count the survivors that suggested tests kill, on the light libraries and the applications.

    benches/suggestions.py BINARY WORK [--crates strsim,hexyl] [--first-kill]

Each crate is judged cold, gets the diff of `suggest`, and is tested with plain cargo. The faults
that had `survived` are then judged afresh. `--first-kill` shortens the cold run.
"""

from __future__ import annotations

import sys
from pathlib import Path

from applications import CRATES, Application
from crates import Measured, command_line, measure, read_evidence, table
from speed import LIGHT

HEAD = ["Crate", "Survived", "Now killed", "Share", "Added lines", "`suggest`", "Memory"]
PASSES = 2


def run(app: Application, step: str, arguments: list[str]) -> Measured:
    command: list[str | Path] = [app.binary, *arguments, "-j2", f"--out={app.out}"]
    ended = measure(command, app.folder)
    log = app.folder.parent / f"{app.folder.name}.{step}.log"
    log.write_text(ended.output, encoding="utf-8")
    if ended.code not in (0, 2):
        sys.exit(f"{ended.output}\n`{arguments[0]}` exits with {ended.code} in {app.folder}")
    return ended


def row(app: Application, flags: list[str]) -> list[str]:
    run(app, "cold", ["mutate", *flags])
    evidence = read_evidence(app.out)
    survived = [it["id"] for it in evidence["faults"] if it["verdict"] == "survived"]
    search = run(app, "suggest", ["suggest"])
    diff = read_evidence(app.folder / "target" / "touchstone", "suggestions.json")["diff"]
    (app.folder / "target" / "suggested.diff").write_bytes(diff.encode())
    app.git("apply", "--allow-empty", "target/suggested.diff")
    for _ in range(PASSES):
        app.cargo_test()
    run(app, "afresh", ["mutate", "--fresh", "--first-kill", "--only", *survived])
    verdicts = [it["verdict"] for it in read_evidence(app.out)["faults"]]
    killed = verdicts.count("killed")
    added = sum(line.startswith("+") and not line.startswith("+++") for line in diff.splitlines())
    counts = [str(len(survived)), str(killed), f"{killed / len(survived):.0%}", str(added)]
    return [app.crate, *counts, f"{search.seconds:.0f} s", f"{search.megabytes:.0f} MB"]


def main() -> None:
    parser = command_line(__doc__, [*LIGHT, *CRATES])
    parser.add_argument("--first-kill", action="store_true")
    options = parser.parse_args()
    binary, work, found = options.binary.resolve(), options.work.resolve(), []
    for crate in options.crates:
        app = Application(crate, binary, work)
        found.append(row(app, ["--first-kill"] * options.first_kill))
        print(*found[-1], file=sys.stderr, flush=True)
    print(table(HEAD, found))


if __name__ == "__main__":
    main()
