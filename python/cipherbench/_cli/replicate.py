"""`cipherbench replicate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from cipherbench._cli.options import Format, option
from cipherbench._cli.report import announce, is_page
from cipherbench._errors import UsageError

_INTERRUPTED = 130

Many = list[str] | None
One = str | None


def command(
    papers: Annotated[
        Many,
        typer.Argument(
            metavar="[PAPER]...",
            help="muhammed, masram, alam, kubadia, singh, or a folder of your own. Default: all five.",
        ),
    ] = None,
    scale: Annotated[
        One, option("--scale", metavar="FRACTION", help="Shrink the inputs. Default: 0.1 for masram and singh, else 1.")
    ] = None,
    effort: Annotated[One, option("--effort", metavar="NAME", help="quick, normal (default) or thorough.")] = None,
    inputs: Annotated[Many, option("--input", metavar="PATH", help="Your own file or folder, for made ones.")] = None,
    providers: Annotated[
        Many, option("-p", "--providers", metavar="LIST", help="Further candidates for at-best; or all.")
    ] = None,
    factors: Annotated[
        bool | None,
        typer.Option(
            "--factors/--no-factors", help="Measure AES against Blowfish. Default: with all five.", show_default=False
        ),
    ] = None,
    seed: Annotated[One, option("--seed", metavar="N", help="For inputs, keys and order. Default: 0.")] = None,
    runs: Annotated[
        One, option("--runs", metavar="FOLDER", help="Keep runs here. Default: ./cipherbench-runs.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start again, though one was interrupted.")] = False,
    kept: Annotated[One, option("--from", metavar="FOLDER", help="Judge a kept replication; measure nothing.")] = None,
    clear: Annotated[bool, typer.Option("--clear-cache", help="Remove the made inputs, and stop.")] = False,
    output: Annotated[One, option("-o", "--output", metavar="REPORT.html", help="Default: beside the runs.")] = None,
    export: Annotated[
        One, option("--export", metavar="FOLDER", help="Write figures, tables and a LaTeX chapter.")
    ] = None,
    form: Format = "table",
) -> None:
    """Repeat five published studies, and test their claims.

    All five take about a quarter of an hour. If interrupted, the same command goes on from where it stopped. Exit
    status: 0 if done, whatever the verdicts; 1 if a case failed; 2 for wrong usage or input.
    """
    from cipherbench._files import display
    from cipherbench._papers.api import RUNS, Replication, replicate
    from cipherbench._present.terminal import console, plain, tell
    from cipherbench._report.output import check_outputs

    options: dict[str, Any] = {
        "effort": effort,
        "inputs": inputs,
        "providers": providers,
        "factors": factors,
        "seed": seed,
    }
    options = {name: value for name, value in options.items() if value is not None}
    if (clear or kept is not None) and (papers or scale or options or fresh or runs or (clear and kept)):
        raise UsageError(f"{'--clear-cache' if clear else '--from'} measures nothing", "leave out the other choices")
    if clear:
        _clear()
        return
    if "" in (output, export, runs, kept):
        raise UsageError("a path is empty", "name a file or folder")
    if output and not is_page(output):
        raise UsageError(
            f"{output} would hold the report, which is HTML", "end its name with .html; --format prints rows"
        )
    page, folder = (Path(place) if place else None for place in (output, export))
    check_outputs(page, folder, inputs or [])
    try:
        done = (
            Replication(kept)
            if kept
            else replicate(papers, scale=_number(scale), runs=runs or RUNS, fresh=fresh, **options)
        )
    except KeyboardInterrupt:
        tell("note", "interrupted; the same command goes on from here")
        raise typer.Exit(_INTERRUPTED) from None
    if not kept:
        console(stderr=True).print(plain(f"Saved to {display(done.path)}"), soft_wrap=True)
    if form == "table":
        console().print(done._screen())
    else:
        sys.stdout.write(done._render(form))
        sys.stdout.flush()
    for warning in done.warnings:
        tell("warning", warning)
    # Rows alone were asked of a kept replication, which has its report already.
    if page or folder or not kept or form == "table":
        page = page or done.path / "report.html"
        done.report(page, export=folder)
        for place in filter(None, (page, folder)):
            announce(place, to_stdout=form == "table")
    raise typer.Exit(int(not done.complete))


def _number(text: str | None) -> float | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        raise UsageError(f"the scale cannot be {text!r}", "give a fraction above 0 and up to 1, such as 0.1") from None


def _clear() -> None:
    from cipherbench._files import display
    from cipherbench._papers.inputs import clear_cache, inputs_folder
    from cipherbench._present.terminal import console, plain
    from cipherbench._units import rough_size

    console().print(plain(f"Removed {rough_size(clear_cache())} from {display(inputs_folder())}"), soft_wrap=True)
