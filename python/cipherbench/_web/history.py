"""The saved runs: their list, one's report, and two side by side."""

import math
import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from cipherbench._errors import UsageError
from cipherbench._present import changes
from cipherbench._report import plots
from cipherbench._report.axes import Axis, Label, shorten
from cipherbench._report.document import Block, Document, Figure, Finding, Note, Section, Tabular
from cipherbench._report.runs import report
from cipherbench._results.comparison import Comparison
from cipherbench._results.doubts import cipher_label
from cipherbench._results.record import RunRecord, load_record
from cipherbench._results.summary import Summary
from cipherbench._units import count, duration
from cipherbench._web.shelf import shown
from cipherbench._web.standings import standings

PAGE_LENGTH = 30
_CHARTED_CHANGES = 20

# A file, with what tells whether it has changed.
_Version = tuple[Path, int, int]


class MissingError(UsageError):
    """An address names nothing."""


def briefly(names: list[str]) -> str:
    return ", ".join(names[:2]) + f" and {len(names) - 2:,} more" * (len(names) > 2)


class History:
    """A run's id is its file's name, percent-encoded so that any bytes fit."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self) -> list[Path]:
        """Newest first. A link could lead anywhere, so it is no run."""
        found = [path for path in self.folder.glob("*.json") if path.is_file() and not path.is_symlink()]
        return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)

    def find(self, name: str) -> Path:
        if (path := self.folder / os.fsdecode(unquote_to_bytes(name))) not in self.files():
            raise MissingError("there is no such run", "choose one from History")
        return path

    def rows(self, page: int) -> tuple[list[dict[str, Any]], bool]:
        """One page of the list, and whether there is another."""
        files = self.files()[page * PAGE_LENGTH :]
        return [_row(_version(path)) for path in files[:PAGE_LENGTH]], len(files) > PAGE_LENGTH

    def report(self, name: str) -> tuple[RunRecord, Document]:
        return _report(_version(self.find(name)))

    def comparison(self, one: str, other: str) -> tuple[list[Path], Document]:
        """The older run's file, then the newer's, and how they differ."""
        return _comparison(_version(self.find(one)), _version(self.find(other)))


def _version(path: Path) -> _Version:
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size


def _when(run: RunRecord) -> str:
    return f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}"


@lru_cache(1000)
def _row(version: _Version) -> dict[str, Any]:
    row = {"id": quote(os.fsencode(version[0].name), safe=""), "name": shown(version[0])}
    try:
        run = load_record(version[0])
    except UsageError as error:
        return row | {"problem": error.message.replace(f"{version[0].parent}{os.sep}", "")}
    measured = [case for case in run.cases if case.samples]
    facts = [
        count(len({case.cipher for case in measured}), "cipher"),
        count(len({case.provider for case in measured}), "provider"),
        f"{run.study.effort} effort",
        duration(run.seconds),
    ]
    return row | {
        "when": _when(run),
        "inputs": briefly([source.name for source in run.inputs]) or "no input",
        "facts": " · ".join(facts),
        "leader": next(iter(standings(run)["leaders"]), None),
        "complete": run.complete,
        "failed": sum(case.status == "failed" for case in run.cases),
    }


@lru_cache(2)
def _report(version: _Version) -> tuple[RunRecord, Document]:
    run = load_record(version[0])
    return run, report([("", Summary(run))])


@lru_cache(2)
def _comparison(*versions: _Version) -> tuple[list[Path], Document]:
    runs = sorted(((load_record(path), path) for path, *_ in versions), key=lambda pair: pair[0].started.timestamp())
    (old, old_path), (new, new_path) = runs
    comparison = Comparison(old, new)
    tally = Counter(change.verdict for change in comparison.changes)
    text = ", ".join(f"{number:,} {verdict}" for verdict, number in tally.most_common())
    found: list[Block] = [Finding(f"Of {count(tally.total(), 'case')}: {text or 'none'}.", [], "Old to new")]
    if not any(change.ratio for change in comparison.changes):
        found.append(Note("No case was measured in both runs. To get a like pair, repeat one of them."))
    found += [Note(f"Warning: {warning}.") for warning in (*comparison.differences(), *comparison.disturbances())]
    caption = "Speeds are from each run's quickest sample. The time ratio is new over old, and allows for drift."
    table = Tabular("changes", "Every case", changes.table(comparison), caption)
    sections = [Section("Findings", [*found, *_chart(comparison)]), Section("All cases", [table])]
    subtitle = f"Old: {_when(old)}, {old.hosts[0].processor} · New: {_when(new)}, {new.hosts[0].processor}"
    return [old_path, new_path], Document("Two runs compared", subtitle, sections)


def _chart(comparison: Comparison) -> Iterator[Block]:
    paired = [(change, change.ratio) for change in comparison.changes if change.ratio]
    largest = sorted(paired, key=lambda pair: -abs(math.log(pair[1].value)))[:_CHARTED_CHANGES]
    labels, dots = [], []
    for change, ratio in sorted(largest, key=lambda pair: -pair[1].value):
        case, (value, low, high) = change.case, (100 * (end - 1) for end in ratio)
        note = f"{case.provider} · {case.operation} {shorten(case.input, 14)}"
        labels.append(Label(f"{cipher_label(case)} ({case.standing})", note, case.cipher))
        dots.append([plots.Dot(value, low, high, f"{labels[-1].name}, {note}: {value:+z.1f}%, {change.verdict}")])
    if dots:
        axis = Axis("Change in time (%)", [end for (dot,) in dots for end in (dot.low, dot.high)], log=False)
        caption = "Right of 0, the new run took longer. A line that crosses 0 shows no change."
        caption += f" These are the {len(largest)} largest of {len(paired):,} changes." * (len(largest) < len(paired))
        yield Figure("changes", "Change in time", plots.dots(labels, dots, axis), caption)
