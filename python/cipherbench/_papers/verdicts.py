"""A claim's verdict, from its checks' comparisons, with the evidence in words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cipherbench._papers.checks import comparisons, measured_order
from cipherbench._papers.evidence import Outcome, judge
from cipherbench._papers.model import Check, Claim
from cipherbench._papers.readings import MissingError, Readings

# A claim takes the first of these that any of its checks has.
VERDICTS = ("refuted", "inconclusive", "untestable", "confirmed")


class _Part(NamedTuple):
    verdict: str
    evidence: str
    outcomes: Sequence[Outcome] = ()


@dataclass
class Verdict:
    paper: str
    claim: Claim
    way: str
    verdict: str
    evidence: str
    outcomes: Sequence[Outcome]

    def comparisons(self) -> list[dict[str, Any]]:
        return [
            {"what": each.comparison.label, "ratio": each.value, "ratio_low": each.low, "ratio_high": each.high}
            | {"at_least": each.comparison.low, "at_most": _finite(each.comparison.high), "holds": each.holds}
            for each in self.outcomes
        ]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def judge_claim(claim: Claim, way: str, readings: Readings) -> Verdict:
    parts = [part for check in claim.checks for part in _parts(check, readings)]
    verdict = min((part.verdict for part in parts), key=VERDICTS.index)
    evidence = " ".join(dict.fromkeys(part.evidence for part in parts))
    outcomes = [outcome for part in parts for outcome in part.outcomes]
    return Verdict(readings.paper.name, claim, way, verdict, evidence, outcomes)


def _parts(check: Check, readings: Readings) -> Iterator[_Part]:
    """A check that one comparison can satisfy must be satisfied in each direction."""
    one_suffices = check.kind == "ratio" and check.of == "any"
    operations = check.operations or readings.paper.study.operations
    for part in [check.model_copy(update={"operations": [each]}) for each in operations] if one_suffices else [check]:
        try:
            found = _weigh(judge(comparisons(part, readings), one_suffices), one_suffices)
            order = f"{measured_order(part, readings)} " if part.kind == "order" else ""
            yield found._replace(evidence=order + found.evidence)
        except MissingError as lack:
            yield _Part(lack.verdict, f"It was not tested: {lack}.")


def _weigh(outcomes: Sequence[Outcome], one_suffices: bool) -> _Part:
    found = {each.holds for each in outcomes}
    decisive = one_suffices if one_suffices in found else None if None in found else not one_suffices
    alike = [each for each in outcomes if each.holds is decisive]
    shown = (min if one_suffices else max)(alike, key=lambda each: each.miss)
    evidence = f"{shown.comparison.label} is {shown.figures}, where the claim needs {shown.wanted}."
    evidence += f" {shown.doubt}".rstrip()
    if len(outcomes) > 1:
        verb = {True: "hold{}", False: "fail{}", None: "remain{} open"}[decisive].format("s" * (len(alike) == 1))
        which = "Least certain" if decisive is None else "Clearest" if decisive is one_suffices else "Closest"
        joint = f". {which}:" if len(alike) > 1 else ":"
        evidence = f"{len(alike)} of {len(outcomes)} comparisons {verb}{joint} the {evidence}"
    else:
        evidence = f"The {evidence}"
    return _Part({True: "confirmed", False: "refuted", None: "inconclusive"}[decisive], evidence, outcomes)
