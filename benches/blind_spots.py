"""Counts the branches that have a viable fault, in the evidence of a whole run."""

from __future__ import annotations

from typing import Any

from crates import table

HEAD = ["Crate", "Branches", "With a viable fault", "Faults", "Rebuilt", "Tests with no check"]


def counts(evidence: dict[str, Any]) -> list[int]:
    statuses = [branch["status"] for branch in evidence["branches"]]
    engines = [fault["engine"] for fault in evidence["faults"] if fault["engine"]]
    return [
        statuses.count("mutated") + statuses.count("no-faults"),
        statuses.count("mutated"),
        len(engines),
        engines.count("rebuild"),
        len(evidence["findings"]["tests_with_no_check"]),
    ]


def row(name: str, found: list[int]) -> list[str]:
    branches, mutated, faults, rebuilt, unchecked = found
    shares = f"{mutated / branches:.1%}", f"{rebuilt / faults:.1%}"
    return [name, f"{branches:,}", shares[0], f"{faults:,}", shares[1], str(unchecked)]


def report(found: dict[str, list[int]]) -> str:
    total = [sum(column) for column in zip(*found.values(), strict=True)]
    return table(HEAD, [row(name, numbers) for name, numbers in (found | {"All": total}).items()])
