"""`bench`: the path that every front takes."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cipherbench._errors import CipherbenchError, UsageError
from cipherbench._files import display
from cipherbench._measure.engine import Engine, Observer
from cipherbench._measure.journal import Journal
from cipherbench._measure.plugins import load_plugins
from cipherbench._measure.providers import Provider, find_providers, parse_provider
from cipherbench._present.progress import ProgressBar
from cipherbench._report.output import check_outputs
from cipherbench._results.record import load_record
from cipherbench._run import Run, StrPath
from cipherbench._study.cases import Case
from cipherbench._study.model import Study, load_study, real_paths


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `bench`. `run` holds what had been measured."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


def bench(
    paths: StrPath | Sequence[StrPath] | None = None,
    *,
    study: StrPath | None = None,
    repeat: StrPath | None = None,
    output: StrPath | None = None,
    progress: bool = True,
    **options: Any,
) -> Run:
    """Measure files and folders or, without any, made-up data.

    `options` are a study file's keys: `ciphers`, `providers`, `plugins`, `modes`, `key_bits`, `operations`, `sizes`,
    `data`, `call_sizes`, `padding`, `scope`, `cold`, `threads`, `each`, `effort`, `min_gap`, `max_time`, `head`, `seed`
    and `pin`. They override those of the `study` file, or of the run to `repeat`. With `output`, the run is saved there
    as it goes. A case that fails is a row with the status `failed`; wrong arguments raise `UsageError`.
    """
    chosen = _stored_study(study, repeat, options).updated({"paths": paths or None, **options})
    chosen = chosen.updated({"paths": _absolute(chosen.paths), "plugins": _absolute(chosen.plugins)})
    inputs = [*real_paths(chosen.paths + chosen.plugins), *([Path(study)] if study else [])]
    journal = None if output is None else _journal(Path(output), inputs)
    return conduct(chosen, journal, progress=progress)


def conduct(
    study: Study,
    journal: Journal | None = None,
    *,
    progress: bool = False,
    observers: Sequence[Observer] = (),
    select: Callable[[Case], bool] | None = None,
) -> Run:
    """Measure a study whose paths are absolute, or only those of its cases that `select` keeps."""
    providers = _providers(study)
    bar = ProgressBar() if progress else None
    engine = Engine(study, providers, [*filter(None, (journal, bar)), *observers], select)
    interrupted = False
    try:
        engine.measure()
    except KeyboardInterrupt:
        if not engine.run.cases:
            raise
        interrupted = True
    finally:
        if bar:
            bar.close()
    run = Run(engine.run)
    if journal:
        try:
            journal.close(engine.run)
            run.path = journal.path
        except CipherbenchError as error:
            # The results still stand, and the caller can save them elsewhere.
            engine.run.notes.append(f"the run was not saved: {error.message}")
    if interrupted:
        raise Interrupted(run)
    return run


def sources(paths: Any, study: StrPath | None, repeat: StrPath | None, plugins: Any) -> list[Path]:
    """The files and folders that `bench` would read."""
    stored = load_record(Path(repeat)).study if repeat else load_study(Path(study)) if study else Study()
    chosen = stored.updated({"paths": paths or None, "plugins": plugins})
    return [*_absolute([*chosen.paths, *chosen.plugins]), *map(Path, filter(None, [study, repeat]))]


def _stored_study(study: StrPath | None, repeat: StrPath | None, options: dict[str, Any]) -> Study:
    if study is not None and repeat is not None:
        raise UsageError("a study file and a run to repeat were both given", "choose one")
    if (source := study if repeat is None else repeat) is None:
        return Study()
    stored = load_study(Path(source)) if repeat is None else load_record(Path(source)).study
    given = Study().updated(options)
    libraries = [name for name in _named(stored) if name.lower() != "all" and parse_provider(name).loads_code]
    if libraries and not given.providers:
        code, again = libraries, f"-p {shlex.quote(','.join(stored.providers))}"
    elif stored.plugins and not given.plugins:
        code, again = stored.plugins, " ".join(f"--plugin {shlex.quote(path)}" for path in stored.plugins)
    else:
        return stored
    message = f"{display(Path(source))} names code to load ({', '.join(code)}), and a file may not do that"
    raise UsageError(message, f"if you trust it, give it again: {again}")


def _absolute(paths: Sequence[str]) -> list[Path]:
    """So that a stored study can be repeated from any folder."""
    if "" in paths:
        raise UsageError("a path is empty", "name a file or folder")
    return [path.absolute() for path in real_paths(paths)]


def _named(study: Study) -> list[str]:
    return [name for name in study.providers if name.lower() != "plugin"]


def _providers(study: Study) -> list[Provider]:
    named = _named(study)
    if len(named) < len(study.providers) and not study.plugins:
        raise UsageError("the provider plugin was named, but no plug-in was given", "add --plugin FILE")
    providers = find_providers(named) if named or not study.providers else []
    return [*providers, *load_plugins(real_paths(study.plugins))]


def _journal(output: Path, inputs: Sequence[Path]) -> Journal:
    if output.suffix.lower() in (".html", ".htm", ".csv", ".md", ".tex"):
        hint = "end its name with .json; `report` turns a run into other formats"
        raise UsageError(f"{display(output)} would hold the run, which is JSON", hint)
    check_outputs(output, inputs=inputs)
    return Journal(output)
