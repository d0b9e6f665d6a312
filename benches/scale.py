#!/usr/bin/env python3
"""Time `list` and `mutate` on a generated workspace, at a tenth of its size and in full.

    benches/scale.py BINARY WORK [--functions 5000]

Each function has 20 `classic` faults and one test, so 5,000 give 100,000 faults.
"""

from __future__ import annotations

import argparse
import re
import shutil
from pathlib import Path

from crates import measure, read_evidence, table

FUNCTIONS_A_FILE = 50
FILES_A_PACKAGE = 10


def function(number: int) -> str:
    a, b = 7, 3
    expected = (a + number) * b + a * 5 - b + (a - 2) * (b + 4)
    return (
        f"pub fn f{number}(a: u64, b: u64) -> u64 {{\n"
        f"    (a + {number}) * b + a * 5 - b + (a - 2) * (b + 4)\n}}\n\n"
        f"#[test]\nfn t{number}() {{\n    assert_eq!(f{number}({a}, {b}), {expected});\n}}\n\n"
    )


def generate(root: Path, functions: int) -> None:
    shutil.rmtree(root, ignore_errors=True)
    for file in range(functions // FUNCTIONS_A_FILE):
        name = f"p{file // FILES_A_PACKAGE}"
        source = root / name / "src"
        source.mkdir(parents=True, exist_ok=True)
        manifest = f'[package]\nname = "{name}"\nedition = "2024"\n\n[lib]\ndoctest = false\n'
        (root / name / "Cargo.toml").write_text(manifest, encoding="utf-8")
        numbers = range(file * FUNCTIONS_A_FILE, (file + 1) * FUNCTIONS_A_FILE)
        (source / f"m{file}.rs").write_text("".join(map(function, numbers)), encoding="utf-8")
        with (source / "lib.rs").open("a", encoding="utf-8") as lib:
            lib.write(f"pub mod m{file};\n")
    workspace = '[workspace]\nresolver = "3"\nmembers = ["p*"]\n'
    (root / "Cargo.toml").write_text(workspace, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path, help="a folder outside any Cargo workspace")
    parser.add_argument("--functions", type=int, default=5000)
    options = parser.parse_args()
    binary, root = options.binary.resolve(), options.work.resolve() / "scale"
    rows = []
    for functions in (options.functions // 10, options.functions):
        generate(root, functions)
        listed = measure([binary, "list", "--families=classic"], root)
        out = root / "target" / "out"
        run = measure([binary, "mutate", "--families=classic", "--timings", "--out", out], root)
        if listed.code != 0 or run.code not in (0, 2):
            raise SystemExit(listed.output[-2000:] + run.output[-2000:])
        evidence = read_evidence(out)
        phases = dict(re.findall(r"^ *([a-z]+) +([\d.]+ s)$", run.output, re.MULTILINE))
        sizes = [str(len(evidence[key])) for key in ("faults", "tests")]
        times = [f"{listed.seconds:.2f} s", phases["build"], phases["switch"], phases["total"]]
        rows.append([*sizes, *times, f"{run.megabytes:.0f} MB"])
    print(table(["Faults", "Tests", "`list`", "build", "switch", "`mutate`", "peak memory"], rows))


if __name__ == "__main__":
    main()
