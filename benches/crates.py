"""Fetches published crates and measures commands, for the other scripts here."""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import select
import shutil
import signal
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SAMPLE_SECONDS = 0.05
PR_SET_CHILD_SUBREAPER = 36
PEER_VERSIONS = {"cargo-mutants": "27.1.0", "cargo-gamma": "0.4.0"}


@dataclass(frozen=True)
class Measured:
    """`code` is None if the command was stopped.

    CPU time is that of all its processes. `megabytes` is the peak of its own process, and
    `largest_megabytes` that of the largest one. `growth` has the output's length in bytes at
    each time when it was seen to have grown.
    """

    code: int | None
    seconds: float
    cpu_seconds: float
    megabytes: float
    largest_megabytes: float
    output: str
    growth: list[tuple[float, int]]


def command_line(about: str | None, crates: Iterable[str]) -> argparse.ArgumentParser:
    """The arguments of a benchmark of several crates. `--crates` gives each as `name@version`."""
    parser = argparse.ArgumentParser(
        description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("work", type=Path, help="a folder outside any Cargo workspace")
    by_name = {crate.partition("@")[0]: crate for crate in crates}

    def known(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := set(names) - set(by_name):
            raise argparse.ArgumentTypeError(f"no such crate: {', '.join(sorted(unknown))}")
        return [by_name[name] for name in names]

    parser.add_argument(
        "--crates",
        type=known,
        default=list(by_name.values()),
        help="names without versions; default: all",
    )
    return parser


def fresh_copy(crate: str, work: Path) -> Path:
    """Unpack `name@version` under `work`, with its dependencies fetched and nothing built."""
    work.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cargo", "info", crate], cwd=work, check=True, capture_output=True)
    stem = crate.replace("@", "-")
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    shutil.rmtree(work / stem, ignore_errors=True)
    with tarfile.open(next(home.glob(f"registry/cache/*/{stem}.crate"))) as archive:
        archive.extractall(work, filter="data")
    subprocess.run(["cargo", "fetch"], cwd=work / stem, check=True, capture_output=True)
    return work / stem


def peer(name: str, work: Path) -> Path:
    """Install another mutation tester under `work`, unless it is there."""
    install = ["cargo", "install", name, "--locked", "--version", PEER_VERSIONS[name]]
    subprocess.run([*install, "--root", str(work / "peers")], check=True, capture_output=True)
    return work / "peers" / "bin" / name


def mutants_tested(run: Measured) -> int | None:
    """By cargo-mutants. None for a run that failed."""
    tested = re.search(r"(\d+) mutants? tested", run.output)
    return int(tested[1]) if tested and run.code in (0, 2, 3) else None


def peak_megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text(encoding="utf-8").splitlines()
    peaks = [int(line.split()[1]) for line in lines if line.startswith("VmHWM:")]
    return max(peaks, default=0) / 1024


def measure(command: Sequence[str | Path], folder: Path, limit: float = 3600) -> Measured:
    environment = {name: value for name, value in os.environ.items() if name != "RUST_BACKTRACE"}
    # Orphans then become children of this process, so their time is counted.
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphans")
    with tempfile.TemporaryFile("w+", errors="replace", newline="") as log:
        start, peak, ended, growth = time.monotonic(), 0.0, False, [(0.0, 0)]
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, process_group=0
        )
        handle = os.pidfd_open(child.pid)
        try:
            while not ended and time.monotonic() - start < limit:
                peak = max(peak, peak_megabytes(child.pid))
                ended = bool(select.select([handle], [], [], SAMPLE_SECONDS)[0])
                if (length := os.fstat(log.fileno()).st_size) > growth[-1][1]:
                    growth.append((time.monotonic() - start, length))
            seconds = time.monotonic() - start
        finally:
            os.close(handle)
            cpu_seconds, largest = end_all(child)
        log.seek(0)
        code = child.returncode if ended else None
        return Measured(code, seconds, cpu_seconds, peak, largest, log.read(), growth)


def end_all(child: subprocess.Popen[bytes]) -> tuple[float, float]:
    """End what is left of a command. Give its CPU time, and its largest process in megabytes."""
    cpu_seconds, kilobytes = 0.0, 0
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    while left := [int(word) for word in children.read_text(encoding="utf-8").split()]:
        for process in left:
            os.kill(process, signal.SIGKILL)
            _, status, usage = os.wait4(process, 0)
            cpu_seconds += usage.ru_utime + usage.ru_stime
            kilobytes = max(kilobytes, usage.ru_maxrss)
            if process == child.pid:
                child.returncode = os.waitstatus_to_exitcode(status)
    return cpu_seconds, kilobytes / 1024


def timings(run: Measured) -> dict[str, float]:
    """The seconds of each phase, as `--timings` prints them."""
    lines = re.findall(r"^ *([a-z]+) +([\d.]+) s$", run.output, re.MULTILINE)
    return {phase: float(seconds) for phase, seconds in lines}


def read_evidence(out: Path, name: str = "evidence.json") -> dict[str, Any]:
    evidence: dict[str, Any] = json.loads((out / name).read_text(encoding="utf-8"))
    return evidence


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
