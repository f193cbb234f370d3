"""`cipherbench bench`."""

import os
import shlex
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench._cli.options import Everything, Format, Plugins, option
from cipherbench._cli.report import Price, announce, is_page
from cipherbench._errors import UsageError

if TYPE_CHECKING:
    from cipherbench._run import Run

RUNS = Path("cipherbench-runs")
_INTERRUPTED = 130

Many = list[str] | None
One = str | None


def command(
    paths: Annotated[Many, typer.Argument(metavar="PATH", help="Files and folders. Default: made-up data.")] = None,
    each: Annotated[bool, typer.Option("--each", help="Keep a folder's files apart, not pooled by type.")] = False,
    ciphers: Annotated[Many, option("-c", "--ciphers", metavar="LIST", help="Such as aes,bf,aes-256-cbc.")] = None,
    providers: Annotated[
        Many, option("-p", "--providers", metavar="LIST", help="Such as openssl,native:avx2; or all.")
    ] = None,
    modes: Annotated[Many, option("-m", "--modes", metavar="LIST", help="Default: cbc,ctr.")] = None,
    key_bits: Annotated[
        Many, option("-k", "--key-bits", metavar="LIST", help="Default: each cipher's usual size.")
    ] = None,
    operations: Annotated[Many, option("--op", metavar="LIST", help="Default: encrypt,decrypt.")] = None,
    sizes: Annotated[
        Many, option("-s", "--sizes", metavar="LIST", help="Of made-up data. Default: 64,1KiB,16KiB,1MiB.")
    ] = None,
    data: Annotated[Many, option("--data", metavar="LIST", help="random (default), zeros or text.")] = None,
    call_sizes: Annotated[Many, option("--call-size", metavar="LIST", help="Bytes a call. Default: 64KiB.")] = None,
    padding: Annotated[One, option("--padding", metavar="NAME", help="pkcs7 (default), zero or none.")] = None,
    scope: Annotated[Many, option("--scope", metavar="LIST", help="memory (default), or file to file.")] = None,
    cold: Annotated[bool, typer.Option("--cold", help="Time key set-up and one pass in fresh processes.")] = False,
    warm: Annotated[bool, typer.Option("--warm", help="With --cold: measure both ways.")] = False,
    threads: Annotated[Many, option("--threads", metavar="LIST", help="Independent streams. Default: 1.")] = None,
    effort: Annotated[One, option("--effort", metavar="NAME", help="quick, normal (default) or thorough.")] = None,
    min_gap: Annotated[One, option("--min-gap", metavar="PERCENT", help="Smaller gaps tie. Default: 2.")] = None,
    max_time: Annotated[One, option("--max-time", metavar="TIME", help="Default: 5m.")] = None,
    head: Annotated[
        One, option("--head", metavar="SIZE|all", help="Measure so much of each input. Default: what fits.")
    ] = None,
    seed: Annotated[One, option("--seed", metavar="N", help="For data, keys and order. Default: 0.")] = None,
    pin: Annotated[One, option("--pin", metavar="CPU", help="Default: the least busy.")] = None,
    study: Annotated[One, option("--study", metavar="FILE.toml", help="Read options from a study file.")] = None,
    repeat: Annotated[One, option("--repeat", metavar="RUN.json", help="Run an earlier run's study again.")] = None,
    resume: Annotated[One, option("--resume", metavar="RUN.json", help="Go on with a run that was stopped.")] = None,
    plugins: Plugins = None,
    cluster: Annotated[
        One,
        option("--cluster", metavar="ADDRESS", help="Measure on every host of a Dask cluster; or local, to try it."),
    ] = None,
    split: Annotated[bool, typer.Option("--split", help="With --cluster: share the study among like hosts.")] = False,
    price: Price = None,
    output: Annotated[
        One, option("-o", "--output", metavar="FILE", help="RUN.json or REPORT.html. Default: ./cipherbench-runs.")
    ] = None,
    form: Format = "table",
    everything: Everything = False,
) -> None:
    """Time ciphers on your files, across libraries.

    Lists are comma-separated. Exit status: 0 if done; 1 if a case failed, or a named cipher or provider got no
    measurement; 2 for wrong usage or input.
    """
    from cipherbench._api import Interrupted, Order
    from cipherbench._cli.show import show
    from cipherbench._present.terminal import tell
    from cipherbench._report.output import check_outputs
    from cipherbench._results.prices import by_host, parse_prices

    prices = parse_prices(price or [])
    options = {
        "each": each or None,
        "ciphers": ciphers,
        "providers": providers,
        "plugins": plugins,
        "modes": modes,
        "key_bits": key_bits,
        "operations": operations,
        "sizes": sizes,
        "data": data,
        "call_sizes": call_sizes,
        "padding": padding,
        "scope": scope,
        "cold": [False] * warm + [True] * cold or None,
        "threads": threads,
        "effort": effort,
        "min_gap": min_gap,
        "max_time": max_time,
        "head": head,
        "seed": seed,
        "pin": pin,
    }
    order = Order.of(paths, study, repeat, resume, options)
    page = Path(output) if output and is_page(output) else None
    if page:
        check_outputs(page, inputs=order.sources)
        output = None
    status = 0
    try:
        run = order.carry_out(
            _new_run_file() if output is None and not resume else output, cluster, split, progress=True
        )
    except Interrupted as interruption:
        run, status = interruption.run, _INTERRUPTED
    finally:
        if output is None:
            # A refused study leaves no empty folder behind.
            with suppress(OSError):
                RUNS.rmdir()
    try:
        prices = by_host(prices, [host.name for host in run._record.hosts])
    except UsageError as error:
        # The hosts' names were not known before, and the results matter more.
        tell("warning", f"the prices are left out: {error}")
        prices = {}
    show(run, form, everything, prices)
    succeeded = _close(run, cluster, output, to_stdout=form == "table")
    if page and not status:
        run.report(page, prices=prices)
        announce(page, to_stdout=form == "table")
    raise typer.Exit(status or int(not succeeded))


def _new_run_file() -> Path:
    try:
        RUNS.mkdir(exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {RUNS}: {error.strerror}", "choose another place with -o") from None
    return RUNS / f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.json"


def _close(run: "Run", cluster: str | None, output: str | None, to_stdout: bool) -> bool:
    """Say what is left to say, and whether the run gave all that was asked for."""
    from cipherbench._files import display
    from cipherbench._measure.providers import install_line
    from cipherbench._measure.resume import unfinished
    from cipherbench._present.terminal import console, plain, tell

    record = run._record
    if run.path:
        console(stderr=not to_stdout).print(plain(f"Saved to {display(run.path)}"), soft_wrap=True)
    if run.path and any(map(unfinished, record.cases)):
        study = record.study
        again = ["--cluster", cluster] if cluster else []
        again += ["-o", output] if output and Path(output) != run.path else []
        again += [word for path in study.plugins for word in ("--plugin", path)]
        again += ["-p", ",".join(study.providers)] * any(set(name) & set("/\\") for name in study.providers)
        tell("hint", f"to go on: {shlex.join(['cipherbench', 'bench', '--resume', display(run.path), *again])}")
    if not cluster and (absent := record.hosts[0].not_installed):
        tell("hint", f"to add {', '.join(absent)}: {install_line(absent)}")
    return bool(run.path) and not record.unmet and all(case.status in ("ok", "unsupported") for case in record.cases)
