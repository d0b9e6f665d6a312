"""Reads from the output of a run how soon and how well it informed its user."""

from __future__ import annotations

import re
from typing import Any

from crates import Measured

HEAD = ["Crate", "Judging", "First survivor", "Estimate to truth", "Survived", "With a sighting"]
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
ESTIMATE = re.compile(rb"about (\d+) (second|minute|hour)s? left")
# In the last seconds, the rounding of an estimate is as large as the time left.
MIN_LEFT = 5


def time_of(run: Measured, offset: int) -> float:
    return next((time for time, length in run.growth if length > offset), run.seconds)


def time_of_words(run: Measured, words: bytes) -> float:
    """When they were first printed, or else when the run ended."""
    return time_of(run, len(run.output.encode().partition(words)[0]))


def row(run: Measured, evidence: dict[str, Any]) -> list[str]:
    output = run.output.encode()
    start = time_of_words(run, b" Judging ")
    first = time_of_words(run, b" Survived ") - start
    ratios = []
    for said in ESTIMATE.finditer(output):
        time = time_of(run, said.start())
        if time - start >= (run.seconds - start) / 5 and run.seconds - time >= MIN_LEFT:
            ratios.append(int(said[1]) * SECONDS[said[2].decode()] / (run.seconds - time))
    survived = [it for it in evidence["faults"] if it["verdict"] == "survived"]
    told = [it for it in survived if it["sighting"] or it["differs_in"] is not None]
    return [
        f"{run.seconds - start:.0f} s",
        f"{first:.1f} s",
        f"{min(ratios):.1f} to {max(ratios):.1f}" if ratios else "",
        str(len(survived)),
        f"{len(told) / len(survived):.0%}",
    ]
