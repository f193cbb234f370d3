"""A comparison of two runs, as a document's sections."""

import math
from collections import Counter
from collections.abc import Iterator

from cipherbench._present import changes
from cipherbench._report import plots
from cipherbench._report.axes import Axis, Label, shorten
from cipherbench._report.document import Block, Figure, Finding, Note, Section, Tabular
from cipherbench._report.view import named
from cipherbench._results.comparison import DRIFT, Comparison
from cipherbench._results.doubts import cipher_label
from cipherbench._units import count

_CHARTED_CHANGES = 14


def sections(comparison: Comparison) -> list[Section]:
    warnings = [Note(f"Warning: {warning}.") for warning in (*comparison.differences(), *comparison.disturbances())]
    caption = "Speeds are from each run's quickest sample. The time ratio is new over old."
    table = Tabular("changes", "Every case", changes.table(comparison), caption)
    return [
        Section("Findings", [*_chart(comparison), *_findings(comparison), *warnings]),
        Section("All cases", [table]),
    ]


def _findings(comparison: Comparison) -> Iterator[Finding]:
    tally = Counter(change.verdict for change in comparison.changes)
    text = ", ".join(f"{number:,} {verdict}" for verdict, number in tally.most_common())
    yield Finding(f"Of {count(tally.total(), 'case')}: {text or 'none'}.", [], "Old to new")
    if not (paired := [(change.ratio.value, change) for change in comparison.changes if change.ratio]):
        yield Finding(
            "No case was measured in both runs. For a like pair, repeat one of them.", [], "Nothing in common"
        )
        return
    for verdict, pick, label in (("slower", max, "Largest slowdown"), ("faster", min, "Largest gain")):
        if moved := [pair for pair in paired if pair[1].verdict == verdict]:
            ratio, change = pick(moved, key=lambda pair: pair[0])
            case = change.case
            yield Finding(f"{named(case)} takes {ratio:.2f} times as long to {case.operation} {case.input}.", [], label)
    text = (
        f"A machine drifts between runs, so each interval allows for {DRIFT:.0%} of that, or more if a run was "
        "disturbed. A case is unsure when its interval is too wide to tell."
    )
    yield Finding(text, [], "How to read it")


def _chart(comparison: Comparison) -> Iterator[Block]:
    paired = [(change, change.ratio) for change in comparison.changes if change.ratio]
    largest = sorted(paired, key=lambda pair: -abs(math.log(pair[1].value)))[:_CHARTED_CHANGES]
    labels, dots = [], []
    for change, ratio in sorted(largest, key=lambda pair: -pair[1].value):
        case, (value, low, high) = change.case, (100 * (end - 1) for end in ratio)
        note = f"{case.provider} · {case.operation} {shorten(case.input, 14)}"
        labels.append(Label(cipher_label(case), note, case.cipher))
        dots.append([plots.Dot(value, low, high, f"{named(case)}, {case.input}: {value:+z.1f}%, {change.verdict}")])
    if dots:
        axis = Axis("Change in time (%)", [end for (dot,) in dots for end in (dot.low, dot.high)], log=False)
        caption = "Right of 0, the new run took longer. A line that crosses 0 shows no change."
        caption += f" These are the {len(largest)} largest of {len(paired):,} changes." * (len(largest) < len(paired))
        yield Figure("changes", "Change in time", plots.dots(labels, dots, axis), caption)
