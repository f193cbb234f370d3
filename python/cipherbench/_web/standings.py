"""Who leads in a run, finished or not, at little cost."""

from typing import Any

from cipherbench._results.doubts import cipher_label
from cipherbench._results.record import CaseRecord, RunRecord
from cipherbench._results.summary import Estimate, setting_of
from cipherbench._units import figure

_MOST_ROWS = 14


def standings(run: RunRecord) -> dict[str, Any]:
    """Each cipher's fastest case on the largest input, for encryption if that was measured. Nothing is ranked."""
    cases = [case for case in run.cases if case.samples and case.status in ("ok", "incomplete")]
    if not cases:
        return {"leaders": []}

    def prominence(case: CaseRecord) -> tuple[int, ...]:
        return case.operation == "encrypt", not case.cold, case.scope == "memory", -case.threads, case.bytes

    setting = setting_of(max(cases, key=prominence))
    # Part of a round would crown whichever cases came first.
    if any(case.status == "incomplete" and not case.samples and setting_of(case) == setting for case in run.cases):
        return {"leaders": []}
    estimates = [Estimate(case, None) for case in cases if setting_of(case) == setting]
    best: dict[str, Estimate] = {}
    for estimate in sorted(estimates, key=lambda estimate: -estimate.rate):
        best.setdefault(cipher_label(estimate.case), estimate)
    leaders = [
        {"cipher": name, "standing": each.case.standing, "provider": each.case.provider}
        | {"rate": each.rate, "speed": figure(each.rate)}
        for name, each in list(best.items())[:_MOST_ROWS]
    ]
    return {"leaders": leaders, "setting": f"{setting.operation}ing {setting.input}"}
