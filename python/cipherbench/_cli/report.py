"""`cipherbench report`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench._cli.options import FORMATS, Everything, option
from cipherbench._errors import UsageError, choose

if TYPE_CHECKING:
    from cipherbench._run import Run

# `.json` is missing on purpose: such a name is more often another run than a place for rows.
_ENDINGS = {".csv": "csv", ".md": "markdown", ".tex": "latex"}

Price = Annotated[
    list[str] | None, option("--price", metavar="HOST=PRICE", help="For an hour, to give the cost of a terabyte.")
]


def is_page(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def announce(path: Path, to_stdout: bool) -> None:
    from cipherbench._files import display
    from cipherbench._present.terminal import console, plain

    console(stderr=not to_stdout).print(plain(f"Wrote {display(path)}"), soft_wrap=True)


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="RUN.json...", readable=False)],
    output: Annotated[
        str | None, option("-o", "--output", metavar="REPORT.html", help="Default: beside the run, with its name.")
    ] = None,
    export: Annotated[
        str | None, option("--export", metavar="FOLDER", help="Write figures, tables, samples and a LaTeX chapter.")
    ] = None,
    form: Annotated[
        str | None, option("--format", metavar="FORMAT", help=f"Print the cases instead: {', '.join(FORMATS)}.")
    ] = None,
    everything: Everything = False,
    hosts: Annotated[list[str] | None, option("--host", metavar="LIST", help="Only these, such as web-1,db-*.")] = None,
    price: Price = None,
) -> None:
    """Make a report of saved runs, finished or not.

    It is one HTML file that works offline. Several runs stand side by side, and each is ranked on its own. Runs from
    several machines are also joined, host by host.
    """
    from cipherbench._report.output import check_outputs, publish
    from cipherbench._results.prices import by_host, parse_prices
    from cipherbench._run import load

    if "" in (output, export):
        raise UsageError("an output's name is empty", "name a file with -o, or a folder with --export")
    form = choose("format", form, FORMATS) if form is not None else "table" if everything else None
    page, folder = (Path(place) if place else None for place in (output, export))
    text_file = None
    if page and not is_page(page):
        form = form or _ENDINGS.get(page.suffix.lower())
        text_file, page = page, None
        if form in (None, "table"):
            hint = "end its name with .html for a report, or add --format json, csv, markdown or latex"
            raise UsageError(f"it is not clear what to write to {output}", hint)
    runs = [load(path) for path in paths]
    prices = by_host(parse_prices(price or []), _hosts(runs))
    if not (page or form or folder):
        page = _beside(paths)
    sources = [source for run in runs for source in run._sources()]
    runs = _only(runs, [name.strip() for names in hosts for name in names.split(",")]) if hosts else runs
    check_outputs(page or text_file, folder, sources)
    if page or folder:
        from cipherbench._report.runs import report

        publish(report([(_name(run), run._summary) for run in runs], _of(runs, prices)), page, folder, sources)
    if form or not (output or export):
        _show(runs, form or "table", everything, text_file, prices)
    else:
        _warn(runs)
    for place in filter(None, (page, text_file, folder)):
        announce(place, to_stdout=form in (None, "table") or bool(text_file))


def _hosts(runs: Sequence["Run"]) -> dict[str, None]:
    return {host.name: None for run in runs for host in run._record.hosts}


def _of(runs: Sequence["Run"], prices: dict[str, float]) -> dict[str, float]:
    return {host: prices[host] for host in _hosts(runs) if host in prices}


def _only(runs: Sequence["Run"], patterns: Sequence[str]) -> list["Run"]:
    from cipherbench._results.fleet import on_hosts
    from cipherbench._results.prices import matching
    from cipherbench._run import Run

    kept = {host for pattern in patterns for host in matching(pattern, _hosts(runs))}
    return [Run(record, run.path) for run in runs if (record := on_hosts(run._record, kept)).hosts]


def _beside(paths: Sequence[Path]) -> Path:
    from cipherbench._files import display
    from cipherbench._report.output import is_ours

    page = paths[0].with_name(paths[0].stem + f"-and-{len(paths) - 1}-more" * (len(paths) > 1) + ".html")
    if os.path.lexists(page) and not is_ours(page):
        raise UsageError(f"{display(page)} exists, and is no report of cipherbench's", "name the report with -o")
    return page


def _name(run: "Run") -> str:
    from cipherbench._files import display

    return display(run.path or "")


def _show(runs: Sequence["Run"], form: str, everything: bool, text_file: Path | None, prices: dict[str, float]) -> None:
    from cipherbench._cli.show import show
    from cipherbench._files import write_whole
    from cipherbench._present.fleet import fleet_screen
    from cipherbench._present.terminal import console, plain
    from cipherbench._results.fleet import Fleet, several_machines

    if form == "table":
        for run in runs:
            if len(runs) > 1:
                console().print(plain(_name(run), "bold underline"))
            show(run, form, everything, prices=_of([run], prices) if len(runs) == 1 else None)
        summaries = [run._summary for run in runs]
        if len(runs) > 1 and (prices or several_machines(summaries)):
            console().print(plain("All runs", "bold underline"))
            for part in fleet_screen(Fleet(summaries, prices=_of(runs, prices))):
                console().print(part)
        return
    text = _text(runs, form, prices)
    if text_file:
        write_whole(text_file, text.encode())
    else:
        sys.stdout.write(text)
        sys.stdout.flush()
    _warn(runs)


def _text(runs: Sequence["Run"], form: str, prices: dict[str, float]) -> str:
    """Several runs' rows each name their run, and keep the rank that they have in it."""
    from cipherbench._present.cases import case_table
    from cipherbench._present.formats import Table, render
    from cipherbench._results.prices import with_costs

    if len(runs) == 1:
        return render(form, with_costs(runs[0].rows(), prices), case_table(runs[0]._summary))
    tables = [(_name(run), case_table(run._summary)) for run in runs]
    columns = list(dict.fromkeys(["run", *(column for _, table in tables for column in table.columns)]))
    named = ({"run": name} | dict(zip(table.columns, row, strict=True)) for name, table in tables for row in table.rows)
    joined = Table(columns, [[row.get(column, "") for column in columns] for row in named], tables[0][1].numeric)
    return render(form, with_costs(({"run": _name(run)} | row for run in runs for row in run.rows()), prices), joined)


def _warn(runs: Sequence["Run"]) -> None:
    from cipherbench._present.terminal import tell

    for run in runs:
        for warning in run.warnings:
            tell("warning", f"{_name(run)}: " * (len(runs) > 1) + warning)
