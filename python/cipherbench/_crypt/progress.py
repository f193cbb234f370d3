"""A progress bar that appears only once a job has proved long."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.5


class Bar:
    """Costs nothing, not even an import, off a terminal or in a short job."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._first: float | None = None

    def __call__(self, done: int, total: int | None) -> None:
        self._first = self._first or time.monotonic()
        if self._bar is None and time.monotonic() - self._first > _PATIENCE_SECONDS and sys.stderr.isatty():
            from rich import progress

            from cipherbench._present.terminal import console

            columns = (progress.DownloadColumn(), progress.TransferSpeedColumn(), progress.TimeRemainingColumn())
            self._bar = progress.Progress(
                progress.BarColumn(), *columns, console=console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task("", total=total, completed=done)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
