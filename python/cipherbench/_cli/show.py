"""Printing a run: results to standard output, warnings to standard error."""

import sys

from cipherbench._present.cases import case_table
from cipherbench._present.formats import render
from cipherbench._present.screen import screen
from cipherbench._present.terminal import console, tell
from cipherbench._results.prices import Prices, with_costs
from cipherbench._run import Run


def show(run: Run, form: str, everything: bool, prices: Prices | None = None) -> None:
    """`prices` are by host."""
    if form == "table":
        out = console()
        for part in screen(run._summary, out.width, everything=everything, prices=prices):
            out.print(part)
    else:
        sys.stdout.write(render(form, with_costs(run.rows(), prices or {}), case_table(run._summary)))
    sys.stdout.flush()
    for warning in run.warnings:
        tell("warning", warning)
