#!/usr/bin/env python3
"""Times the linking of rules to code, on a generated project.

    benches/linking.py target/release/cargo-touchstone [--size 5000] [--runs 5]

The project has SIZE rules and SIZE source files. Each file implements one rule and has a test that
covers it. `check` is timed from start to exit: it loads the project, reads the specs and finds every
tag. It also parses every file, so the same project is timed with no specs, to show that share.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PER_GROUP = 100
MANIFEST = '[package]\nname = "linked"\nversion = "0.0.0"\nedition = "2024"\n\n[workspace]\n'
SOURCE = """\
/// implements: K{rule}
pub fn raise_{rule}(amount: u32) -> u32 {{
    amount + {rule}
}}

/// covers: {covered}
#[test]
fn raises() {{
    assert_eq!(raise_{rule}(0), {rule});
}}
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def generate(root: Path, size: int) -> None:
    """The last file also has a tag for no rule, which shows that the search got that far."""
    groups = range(0, size, PER_GROUP)
    write(root / "Cargo.toml", MANIFEST)
    write(root / "mutants.toml", '[specs]\nfiles = ["specs/*.md"]\n')
    write(root / "no-specs.toml", "")
    write(root / "src/lib.rs", "".join(f"pub mod group_{first};\n" for first in groups))
    for first in groups:
        rules = range(first + 1, min(first + PER_GROUP, size) + 1)
        spec = "".join(f"- K{rule}: An amount is raised by {rule}.\n" for rule in rules)
        write(root / f"specs/group_{first}.md", spec)
        folder = root / f"src/group_{first}"
        write(folder / "mod.rs", "".join(f"pub mod rule_{rule};\n" for rule in rules))
        for rule in rules:
            covered = f"K{rule}, K{size + 1}" if rule == size else f"K{rule}"
            write(folder / f"rule_{rule}.rs", SOURCE.format(rule=rule, covered=covered))


def measure(command: list[str], root: Path, runs: int, expected: list[str]) -> list[float]:
    """Seconds for each run, after one that warms the file cache."""
    seconds: list[float] = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        seconds.append(time.perf_counter() - start)
        output = done.stdout + done.stderr
        if done.returncode != 0 or not all(words in output for words in expected):
            sys.exit(f"`{' '.join(command)}` must pass and mention {expected}:\n{output}")
    return seconds[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the linking of rules to code.")
    parser.add_argument("binary", type=Path, help="the cargo-touchstone to time")
    parser.add_argument("--size", type=int, default=5000, help="how many rules, and how many files")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"there is no file {options.binary}")
    if options.size < 1 or options.runs < 1:
        parser.error("--size and --runs must be at least 1")
    check = [str(options.binary.resolve()), "check"]
    cases = [
        ("with specs", check, [f" {options.size} rule", f"K{options.size + 1}"]),
        ("with no specs", [*check, "--config", "no-specs.toml"], [" 0 rules"]),
    ]
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), options.size)
        print(f"{options.size} rules, {options.size} files, median of {options.runs} runs")
        for label, command, expected in cases:
            seconds = measure(command, Path(folder), options.runs, expected)
            median = statistics.median(seconds)
            print(f"check {label}: {median:.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")


if __name__ == "__main__":
    main()
