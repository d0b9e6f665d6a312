"""Fetches published crates and measures commands, for the other scripts here."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Measured:
    """`code` is None if the command was stopped. Memory is that of its own process."""

    code: int | None
    seconds: float
    megabytes: float
    output: str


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


def peak_megabytes(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text(encoding="utf-8").splitlines()
    peaks = [int(line.split()[1]) for line in lines if line.startswith("VmHWM:")]
    return max(peaks, default=0) / 1024


def measure(command: Sequence[str | Path], folder: Path, limit: float = 3600) -> Measured:
    environment = {name: value for name, value in os.environ.items() if name != "RUST_BACKTRACE"}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start, peak = time.monotonic(), 0.0
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=log, stderr=log, process_group=0
        )
        code = None
        while code is None and time.monotonic() - start < limit:
            peak = max(peak, peak_megabytes(child.pid))
            try:
                code = child.wait(SAMPLE_SECONDS)
            except subprocess.TimeoutExpired:
                continue
        seconds = time.monotonic() - start
        if code is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        log.seek(0)
        return Measured(code, seconds, peak, log.read())


def read_evidence(out: Path) -> dict[str, Any]:
    evidence: dict[str, Any] = json.loads((out / "evidence.json").read_text(encoding="utf-8"))
    return evidence


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
