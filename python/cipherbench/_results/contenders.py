"""Following cases across inputs, and choosing few enough of them to show."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from cipherbench._results.doubts import cipher_label
from cipherbench._results.record import CaseRecord, InputRecord
from cipherbench._results.summary import Estimate, Setting, Summary, setting_of

# One provider's figures for one cipher, as something else varies.
Series = Sequence[Estimate]


def remoteness(setting: Setting, source: InputRecord) -> tuple[int, ...]:
    """Least for the cipher alone encrypting plenty of ordinary data."""
    how = (setting.operation != "encrypt", setting.cold, setting.scope != "memory", setting.threads)
    return *how, -source.measured_bytes, source.kind == "zeros", -setting.call_size


def across_inputs(summary: Summary, estimates: Sequence[Estimate]) -> dict[Setting, list[Estimate]]:
    """Estimates by their setting with the input left blank, and with the call size that the study asked for.

    An input smaller than that is one call of its own size, so it belongs to each call size that would hold it.
    """

    def cut(case: CaseRecord) -> bool:
        return case.call_size < summary.inputs[case.input].measured_bytes

    asked = sorted({*summary.run.study.call_sizes, *(each.case.call_size for each in estimates if cut(each.case))})
    found: dict[Setting, list[Estimate]] = defaultdict(list)
    for estimate in estimates:
        case = estimate.case
        sizes = [case.call_size] if cut(case) else [size for size in asked if size >= case.call_size] or asked[-1:]
        for size in sizes:
            found[setting_of(case)._replace(input="", call_size=size)].append(estimate)
    return dict(found)


def series_of(estimates: Iterable[Estimate]) -> list[Series]:
    found: dict[tuple[str, str, str], list[Estimate]] = defaultdict(list)
    for estimate in estimates:
        found[cipher_label(estimate.case), estimate.case.padding, estimate.case.provider].append(estimate)
    return list(found.values())


def _typical_rate(series: Series) -> float:
    return statistics.geometric_mean(estimate.rate for estimate in series)


def best_of(every: Iterable[Series], key: Callable[[CaseRecord], object]) -> list[Series]:
    """For each value of `key`, the series with most figures and, among those, the fastest. Fastest first."""
    best: dict[object, Series] = {}
    for series in sorted(every, key=lambda series: (-len(series), -_typical_rate(series))):
        best.setdefault(key(series[0].case), series)
    return sorted(best.values(), key=_typical_rate, reverse=True)


def line_up(every: Sequence[Series], room: int) -> tuple[list[Series], str]:
    """As much as fits in `room`, and a sentence on what stands for the rest. Every cipher keeps a place."""
    if len(every) <= min(room, 12) or (
        len({cipher_label(series[0].case) for series in every}) == 1 and len(every) <= room
    ):
        return sorted(every, key=_typical_rate, reverse=True), ""
    if len(chosen := best_of(every, cipher_label)) <= room:
        return chosen, "Each cipher is shown from its fastest provider." * (len(chosen) < len(every))
    chosen = best_of(every, lambda case: case.cipher)
    return chosen, "Each cipher is shown with its fastest provider, mode and key size." * (len(chosen) < len(every))
