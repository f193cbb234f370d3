"""`Run`: a result, as Python users hold it."""

import html
import io
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console, Group

from cipherbench._errors import CipherbenchError, UsageError
from cipherbench._present.cases import case_table
from cipherbench._present.screen import screen
from cipherbench._results.doubts import doubts
from cipherbench._results.prices import parse_prices
from cipherbench._results.record import RunRecord, load_record
from cipherbench._results.samples import SAMPLE_COLUMNS, sample_rows
from cipherbench._results.summary import Summary

if TYPE_CHECKING:
    import pandas as pd

    from cipherbench._report.drawing import Chart

StrPath = str | os.PathLike[str]


class Run:
    """A study's result. It comes from `bench` or `load`, and shows as a table."""

    def __init__(self, record: RunRecord, path: Path | None = None) -> None:
        self._record = record
        self.path = path
        """Where the run was last saved or loaded from, if anywhere."""

    @cached_property
    def _summary(self) -> Summary:
        return Summary(self._record)

    @property
    def complete(self) -> bool:
        """False if the run was stopped before its last round."""
        return self._record.complete

    @property
    def warnings(self) -> list[str]:
        """Failures, noise, skipped files, and inputs that were measured only in part."""
        return doubts(self._summary)

    def rows(self) -> list[dict[str, Any]]:
        """One dictionary a case: the rows of `--format json`."""
        return self._summary.rows()

    def save(self, path: StrPath) -> None:
        """Write the run file, whole or not at all."""
        self._record.save(Path(path))
        self.path = Path(path)

    def to_pandas(self, *, samples: bool = False) -> "pd.DataFrame":
        """The rows as a data frame or, with `samples`, a row for each raw sample."""
        try:
            import pandas as pd
        except ImportError:
            raise CipherbenchError("to_pandas needs pandas", "install it: pip install pandas") from None
        return pd.DataFrame(sample_rows(self._record), columns=SAMPLE_COLUMNS) if samples else pd.DataFrame(self.rows())

    def chart(self, name: str = "throughput", **where: object) -> "Chart":
        """One of the report's charts, as an Altair chart.

        The names are `throughput`, `providers`, `time`, `size`, `ranks`, `mode`, `key-size`, `data-type`, `density`,
        `threads`, `cold`, `scope`, `call-size`, `key-setup`, `size-ratio`, `cpu`, `memory`, `distribution`,
        `course` and `hosts`. `where` keeps the cases whose fields match, such as `operation="decrypt"` or
        `cipher=["aes", "rc4"]`.
        """
        from cipherbench._report.runs import chart

        return chart(self._summary, name, where)

    def report(
        self, path: StrPath | None = None, *, export: StrPath | None = None, prices: Mapping[str, float] | None = None
    ) -> None:
        """Write the report as one HTML file at `path`, and its figures, tables and samples in the folder `export`.

        `prices` are what hosts cost an hour, by name or by a pattern such as `web-*`.
        """
        from cipherbench._report.output import publish
        from cipherbench._report.runs import report

        if path is None and export is None:
            raise UsageError("the report has nowhere to go", "give a path, or export=FOLDER")
        page, folder = (None if place is None else Path(place) for place in (path, export))
        publish(report([("", self._summary)], parse_prices(prices or {})), page, folder, self._sources())

    def _sources(self) -> list[str | Path]:
        """What no output may replace."""
        study = self._record.study
        return [*study.paths, *study.plugins, *filter(None, [self.path])]

    def __repr__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=80, color_system=None, force_jupyter=False).print(Group(*screen(self._summary, 80)))
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        warnings = "".join(f"<p>Warning: {html.escape(warning)}</p>" for warning in self.warnings)
        return warnings + case_table(self._summary).to_html()


def load(path: StrPath) -> Run:
    """Open a run file, finished or not. It is data: opening it runs nothing."""
    return Run(load_record(Path(path)), Path(path))
