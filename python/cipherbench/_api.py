"""`bench`: the path that every front takes."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cipherbench._cluster.engine import ClusterEngine
from cipherbench._errors import CipherbenchError, UsageError
from cipherbench._files import display
from cipherbench._measure.engine import Engine, Observer
from cipherbench._measure.journal import Journal
from cipherbench._measure.planner import named_providers, providers_of
from cipherbench._measure.providers import parse_provider
from cipherbench._measure.resume import unfinished
from cipherbench._present.progress import Announcer, ProgressBar
from cipherbench._report.output import check_outputs
from cipherbench._results.record import RunRecord, load_record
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
    resume: StrPath | None = None,
    output: StrPath | None = None,
    cluster: object = None,
    split: bool = False,
    progress: bool = True,
    **options: Any,
) -> Run:
    """Measure files and folders or, without any, made-up data.

    `options` are a study file's keys: `ciphers`, `providers`, `plugins`, `modes`, `key_bits`, `operations`, `sizes`,
    `data`, `call_sizes`, `padding`, `scope`, `cold`, `threads`, `each`, `effort`, `min_gap`, `max_time`, `head`, `seed`
    and `pin`. They override those of the `study` file, or of the run to `repeat`. With `output`, the run is saved there
    as it goes. A case that fails is a row with the status `failed`; wrong arguments raise `UsageError`.

    `resume` goes on with a run that was stopped, and saves it where it was unless there is an `output`.
    `cluster` is a Dask `Client`, a scheduler's address or `"local"`. The study then runs on each of its hosts or, with
    `split`, is shared out among those that are alike.
    """
    return Order.of(paths, study, repeat, resume, options).carry_out(output, cluster, split, progress=progress)


@dataclass
class Order:
    """What `bench` was asked for, with its files read. `source` is the study file or run file that it started from."""

    study: Study
    source: Path | None = None
    is_run: bool = False
    resume: RunRecord | None = None

    @classmethod
    def of(
        cls, paths: Any, study: StrPath | None, repeat: StrPath | None, resume: StrPath | None, options: dict[str, Any]
    ) -> "Order":
        starts = {"a study file": study, "a run to repeat": repeat, "a run to resume": resume}
        given = {name: Path(path) for name, path in starts.items() if path is not None}
        if len(given) > 1:
            raise UsageError(f"{' and '.join(list(given)[:2])} were both given", "choose one")
        stored, record = Study(), None
        if source := next(iter(given.values()), None):
            record = load_record(source) if study is None else None
            stored = record.study if record else load_study(source)
            _refuse_stored_code(source, stored, Study().updated(options))
        chosen = stored.updated({"paths": paths or None, **options})
        chosen = chosen.updated({"paths": _absolute(chosen.paths), "plugins": _absolute(chosen.plugins)})
        return cls(chosen, source, record is not None, None if resume is None else record)

    @property
    def sources(self) -> list[Path]:
        """The files and folders that are read."""
        return [*real_paths(self.study.paths + self.study.plugins), *filter(None, [self.source])]

    def carry_out(self, output: StrPath | None, cluster: object, split: bool, *, progress: bool) -> Run:
        journal = self._journal(output)
        return conduct(self.study, journal, progress=progress, resume=self.resume, cluster=cluster, split=split)

    def _journal(self, output: StrPath | None) -> Journal | None:
        if output is None and not (self.resume and self.source):
            return None
        path = Path(output if output is not None else str(self.source))
        if path.suffix.lower() in (".html", ".htm", ".csv", ".md", ".tex"):
            hint = "end its name with .json; `report` turns a run into other formats"
            raise UsageError(f"{display(path)} would hold the run, which is JSON", hint)
        # A run may give way to its own repetition, or to the rest of itself.
        check_outputs(path, inputs=self.sources[:-1] if self.is_run else self.sources)
        return Journal(path, in_place=bool(self.resume and self.source and self.source.resolve() == path.resolve()))


def conduct(
    study: Study,
    journal: Journal | None = None,
    *,
    progress: bool = False,
    observers: Sequence[Observer] = (),
    select: Callable[[Case], bool] | None = None,
    resume: RunRecord | None = None,
    cluster: object = None,
    split: bool = False,
) -> Run:
    """Measure a study whose paths are absolute, or only those of its cases that `select` keeps.

    With `resume`, only what that run lacks is measured. Its study must be this one, but for `max_time` and `pin`.
    """
    if split and cluster is None:
        raise UsageError("a study can be split only on a cluster", "add --cluster ADDRESS")
    if select and cluster is not None:
        raise UsageError("a cluster measures whole studies only")
    if resume and resume.complete and not any(map(unfinished, resume.cases)):
        return _saved(resume, journal)
    bar = ProgressBar() if progress else None
    observers = [*filter(None, (journal, bar)), *observers]
    engine: Engine | ClusterEngine
    if cluster is None:
        engine = Engine(study, providers_of(study), observers, select, resume)
    else:
        # Nobody's files leave the machine unannounced, whatever `progress` says.
        engine = ClusterEngine(study, cluster, split, observers if bar else [*observers, Announcer()], resume)
    interrupted = False
    try:
        engine.measure()
    except KeyboardInterrupt:
        if not (engine.run and engine.run.cases):
            raise
        interrupted = True
    finally:
        if bar:
            bar.close()
    assert engine.run is not None
    run = _saved(engine.run, journal)
    if interrupted:
        raise Interrupted(run)
    return run


def _saved(record: RunRecord, journal: Journal | None) -> Run:
    if journal:
        try:
            journal.close(record)
            return Run(record, journal.path)
        except CipherbenchError as error:
            # The results still stand, and the caller can save them elsewhere.
            record.notes.append(f"the run was not saved: {error.message}")
    return Run(record)


def _refuse_stored_code(source: Path, stored: Study, given: Study) -> None:
    libraries = [name for name in named_providers(stored) if name.lower() != "all" and parse_provider(name).loads_code]
    if libraries and not given.providers:
        code, again = libraries, f"-p {shlex.quote(','.join(stored.providers))}"
    elif stored.plugins and not given.plugins:
        code, again = stored.plugins, " ".join(f"--plugin {shlex.quote(path)}" for path in stored.plugins)
    else:
        return
    message = f"{display(source)} names code to load ({', '.join(code)}), and a file may not do that"
    raise UsageError(message, f"if you trust it, give it again: {again}")


def _absolute(paths: Sequence[str]) -> list[Path]:
    """So that a stored study can be repeated from any folder."""
    if "" in paths:
        raise UsageError("a path is empty", "name a file or folder")
    return [path.absolute() for path in real_paths(paths)]
