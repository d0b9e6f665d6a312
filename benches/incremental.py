#!/usr/bin/env python3
"""Checks that killed, sharded and repeated runs agree with one run, and times reruns.

    benches/incremental.py PROJECT BINARY [--kills N] [--edit FUNCTION]... [-- MUTATE ARGUMENTS]

PROJECT is the folder that `mutate` runs in. It is copied, and never changed.
Exits with 1 if any evidence differs or a speed target is missed.
"""

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHARDS = 4
ROUNDS = 5
MAX_SECONDS_UNCHANGED = 1.0
MAX_TIMES_CARGO_TEST = 3.0


@dataclass
class Checkout:
    folder: Path
    mutate_command: list[str]
    # Of the last `mutate`, which says how much it reused.
    last_line: str = ""

    def start(self, command: list[str]) -> subprocess.Popen[str]:
        environment = {
            name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"
        }
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, command: list[str], allowed: tuple[int, ...] = (0, 2)) -> float:
        """Gives the seconds that it took."""
        start = time.monotonic()
        process = self.start(command)
        output, _ = process.communicate()
        if process.returncode not in allowed:
            sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n{output}")
        if "mutate" in command:
            self.last_line = output.strip().rpartition("\n")[2]
        return time.monotonic() - start

    def command(self, *more: str) -> list[str]:
        binary, *arguments = self.mutate_command
        return [binary, "mutate", "--out", str(self.out), *more, *arguments]

    def mutate(self, *more: str) -> float:
        return self.run(self.command(*more))

    @property
    def out(self) -> Path:
        return self.folder.parent / "out"

    def document(self) -> str:
        pages = [self.out / "evidence.md", *sorted(self.out.glob("evidence/*.md"))]
        return "".join(page.read_text(encoding="utf-8") for page in pages)

    def evidence(self) -> Any:
        return json.loads((self.out / "evidence.json").read_text())

    def journal_lines(self) -> int:
        journals = self.folder.glob("target/touchstone/journals/*.journal")
        return sum(journal.read_bytes().count(b"\n") for journal in journals)


def kill_and_resume(
    checkout: Checkout, kills: int, faults: int, seconds: float, chance: random.Random
) -> int:
    """Spreads kills over the run: some by the clock, early on, and the rest by the journal's length."""
    landed = 0
    early = [(0, chance.uniform(0, seconds / kills)) for _ in range(kills // 4)]
    late = sorted((chance.randrange(3, faults + 3), 0.0) for _ in range(kills - len(early)))
    for lines, delay in early + late:
        process = checkout.start(checkout.command("--quiet"))
        time.sleep(delay)
        while checkout.journal_lines() < lines and process.poll() is None:
            time.sleep(0.002)
        if checkout.journal_lines() > lines > 0:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, seconds / kills / 4))
        landed += process.poll() is None
        process.kill()
        process.communicate()
    checkout.mutate()
    return landed


def small_functions(evidence: Any, wanted: list[str]) -> list[Any]:
    """Faults that replace the bodies of the named functions, or of the short ones with the least and the median reach."""
    bodies = {
        (fault["file"], fault["function"]): fault
        for fault in evidence["faults"]
        if fault["whole_body"] and fault["reached_by"]
        if fault["function"] in wanted or (not wanted and fault["patch"].count("\n-") <= 5)
    }
    if len(bodies) < max(1, len(wanted)):
        sys.exit("found no such function that tests reach; name one with --edit")
    by_reach = sorted(bodies.values(), key=lambda fault: len(fault["reached_by"]))
    return by_reach if wanted else [by_reach[0], by_reach[len(by_reach) // 2]]


def edited(text: str, fault: Any, number: int) -> str:
    """Starts the function's body with a new check, which moves the lines below it and has faults of its own."""
    offset = len("".join(text.splitlines(keepends=True)[: fault["line"] - 1])) + fault["column"]
    name = fault["function"].split("::")[-1]
    heads = [
        head for head in re.finditer(rf"\bfn {name}\b[^{{]*\{{", text) if head.start() <= offset
    ]
    end = heads[-1].end()
    check = "if core::hint::black_box({}) == 0 {{ unreachable!() }}"
    checks = "".join(f"\n{check.format(count + 1)}" for count in range(number + 1))
    return text[:end] + checks + text[end:]


def time_edits(checkout: Checkout, fault: Any, cargo_test: list[str]) -> tuple[float, float]:
    """The medians of `mutate` and of `cargo test`, each after one more edit to a function."""
    path = checkout.folder / fault["file"]
    text, times = path.read_text(), []
    for number in range(ROUNDS):
        path.write_text(edited(text, fault, number))
        times.append((checkout.mutate(), checkout.run(cargo_test, allowed=(0,))))
    return statistics.median(it[0] for it in times), statistics.median(it[1] for it in times)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--edit", action="append", default=[], metavar="FUNCTION", help="as the evidence names it"
    )
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    command = [str(options.binary.resolve()), *sys.argv[split + 1 :]]
    failures: list[str] = []

    def tell(what: str, holds: bool) -> None:
        print(f"{'ok  ' if holds else 'FAIL'} {what}", flush=True)
        failures.extend([] if holds else [what])

    scratch = Path(tempfile.mkdtemp(prefix="incremental-"))

    def copy(name: str) -> Checkout:
        folder = scratch / name / "project"
        shutil.copytree(
            options.project, folder, symlinks=True, ignore=shutil.ignore_patterns("target", ".git")
        )
        return Checkout(folder, command)

    whole = copy("whole")
    seconds = whole.mutate()
    expected, evidence = whole.document(), whole.evidence()
    judged = sum(fault["engine"] is not None for fault in evidence["faults"])
    print(f"     an undisturbed run: {judged} faults in {seconds:.2f} s", flush=True)

    killed = copy("killed")
    landed = kill_and_resume(killed, options.kills, judged, seconds, random.Random(options.seed))
    tell(
        f"killed {landed} times of {options.kills}, and resumed: the same evidence.md",
        killed.document() == expected,
    )

    shards = [copy(f"shard-{index}") for index in range(SHARDS)]
    for index, shard in enumerate(shards):
        shard.mutate("--shard", f"{index}/{SHARDS}")
        shutil.rmtree(shard.folder / "target")
    merged = copy("merged")
    merged.run(
        [command[0], "merge", *(str(shard.out) for shard in shards), "--out", str(merged.out)]
    )
    tell(f"{SHARDS} shards, merged: the same evidence.md", merged.document() == expected)

    unchanged = statistics.median(whole.mutate() for _ in range(ROUNDS))
    tell("a rerun with no change: the same evidence.md", whole.document() == expected)
    tell(f"a rerun with no change: {unchanged:.2f} s", unchanged < MAX_SECONDS_UNCHANGED)

    cargo_test = ["cargo", "test", *evidence["scope"]["cargo_arguments"]]
    cargo_test += [] if evidence["scope"]["doctests"] else ["--tests"]
    whole.run(cargo_test, allowed=(0,))
    names = [fault["function"] for fault in small_functions(evidence, options.edit)]
    for index, name in enumerate(names):
        # An earlier edit may have moved it.
        [fault, *_] = small_functions(whole.evidence(), [name])
        ours, cargos = time_edits(whole, fault, cargo_test)
        reach = f"{len(fault['reached_by'])} of {len(evidence['tests'])} tests"
        tell(
            f"after editing {name} ({reach}): {ours:.2f} s, {ours / cargos:.1f}x cargo test's {cargos:.2f} s",
            ours <= MAX_TIMES_CARGO_TEST * cargos,
        )
        print(f"     {whole.last_line}", flush=True)
        reused = whole.document()
        (whole.out / "evidence.md").rename(whole.out.parent / f"reused-{index}.md")
        whole.mutate("--fresh")
        tell("after those edits: the same evidence.md as with --fresh", whole.document() == reused)

    if failures:
        print(f"     the checkouts are kept in {scratch}")
    else:
        shutil.rmtree(scratch)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
