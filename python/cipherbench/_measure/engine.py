"""A study from start to finish: pilot, plan, then generations of interleaved rounds."""

import math
import random
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from cipherbench import __version__, _core
from cipherbench._catalog import Recipe
from cipherbench._errors import UsageError
from cipherbench._measure import plan
from cipherbench._measure.checker import Checker
from cipherbench._measure.crew import Crew
from cipherbench._measure.driver import Driver
from cipherbench._measure.host import choose_cpus, describe_host, roll_call
from cipherbench._measure.job import Job
from cipherbench._measure.plugins import Plugin, catalogue
from cipherbench._measure.providers import Provider
from cipherbench._measure.shortfall import unmet_wishes
from cipherbench._measure.slicing import sample_ns
from cipherbench._measure.worker import FailedError, UnsupportedError
from cipherbench._results.record import METHOD_VERSION, CaseRecord, InputRecord, RunRecord
from cipherbench._study.cases import Case, expand, find_recipes
from cipherbench._study.inputs import Input, InputChangedError, find_inputs
from cipherbench._study.model import GENERATIONS, Study
from cipherbench._system import EnergyMeter, pinned
from cipherbench._units import rough_size

_UNFINISHED = "it was stopped before its last round"
# Kept back from the time limit, for starting Python before the run and for ranking and saving after it.
_RESERVE_SHARE, _RESERVE_SECONDS = 0.01, 1.0


class Observer:
    """Told how a run is going, always between samples."""

    def planned(self, run: RunRecord, seconds: float) -> None:
        """The study fits, and should take `seconds` more."""

    def advanced(self, run: RunRecord, fraction: float) -> None:
        """So much of the work is done."""


class _OutOfTimeError(Exception):
    pass


@contextmanager
def _guarded(job: Job) -> Iterator[None]:
    """Whatever goes wrong with a provider or an input costs this case only."""
    try:
        yield
    except UnsupportedError as lack:
        job.end("unsupported", str(lack))
    except (FailedError, InputChangedError) as failure:
        job.end("failed", str(failure))


class Engine:
    """Runs one study. `run` is valid at every moment after `planned`, so an interruption loses nothing."""

    def __init__(
        self,
        study: Study,
        providers: Sequence[Provider],
        observers: Sequence[Observer] = (),
        select: Callable[[Case], bool] | None = None,
    ) -> None:
        self._began = time.monotonic()
        self._deadline = self._began + study.max_time - max(_RESERVE_SECONDS, study.max_time * _RESERVE_SHARE)
        self._study, self._providers, self._observers, self._select = study, providers, observers, select
        self._plugins = {provider.name: provider for provider in providers if isinstance(provider, Plugin)}
        self._ciphers = catalogue(self._plugins.values())
        self._recipes = find_recipes(study, self._ciphers, [plugin.cipher for plugin in self._plugins.values()])
        self._cpus = choose_cpus(study)
        notes: list[str] = []
        self._inputs = find_inputs(study, notes.append)
        self._host = describe_host(self._cpus)
        self._jobs: list[Job] = []
        self._shuffle = random.Random(study.seed).shuffle
        self._shares: dict[Job, float] = {}
        self._done = 0.0
        self.run = RunRecord(
            format="cipherbench-run",
            format_version=1,
            method_version=METHOD_VERSION,
            cipherbench_version=__version__,
            started=datetime.now(UTC),
            study=study,
            notes=notes,
            hosts=[self._host],
            inputs=[],
            cases=[],
        )

    def measure(self) -> RunRecord:
        self._build_workers()
        with Crew(self._providers) as crew, pinned(self._cpus[0]):
            names = roll_call(self._providers, crew, self._host)
            self._fit(self._entries(names), crew)
            self._plan()
            try:
                self._sample(crew)
            except _OutOfTimeError:
                for job in self._active():
                    job.record.reason = "the time limit came before its last round"
            finally:
                self._conclude()
        return self.run

    def _build_workers(self) -> None:
        """Building is no part of the study, so the time limit waits for it. A fault shows again in the roll call."""
        began = time.monotonic()
        for provider in self._providers:
            with suppress(UnsupportedError, FailedError):
                provider.command()
        spent = time.monotonic() - began
        self._began, self._deadline = self._began + spent, self._deadline + spent

    def _entries(self, providers: Sequence[str]) -> list[tuple[Recipe, str]]:
        """Who is asked for what. A plug-in has one cipher, which nothing else has unless it is the catalogue's."""
        return [
            (recipe, name)
            for recipe in self._recipes
            for name in providers
            if (recipe.cipher is self._plugins[name].cipher if name in self._plugins else not recipe.cipher.plugin)
        ]

    def _active(self) -> list[Job]:
        return [job for job in self._jobs if job.active]

    def _fit(self, entries: Sequence[tuple[Recipe, str]], crew: Crew) -> None:
        """Make the jobs, and shorten the inputs until they fit the time limit."""
        self._pilot(self._cases(entries), crew)
        if jobs := self._active():
            head = plan.choose_head(self._study, jobs, self._deadline - time.monotonic())
            for source in self._inputs:
                source.length = min(source.length, head)
            # A call is never longer than its input, so these are other cases now.
            if any(job.case.call_size > head for job in self._jobs):
                self._pilot(self._cases(entries), crew)

    def _cases(self, entries: Sequence[tuple[Recipe, str]]) -> list[Case]:
        return list(filter(self._select, expand(self._study, self._inputs, entries)))

    def _pilot(self, cases: Sequence[Case], crew: Crew) -> None:
        self._jobs, floor = [], 0.0
        for done, case in enumerate(cases, 1):
            driver = Driver(case, crew, self._study.seed, self._cpus)
            job = Job(driver, self._record(case), self._study.rounds(case.cold))
            self._jobs.append(job)
            with _guarded(job):
                if reason := case.impossible:
                    raise UnsupportedError(reason)
                job.pilot()
                floor += job.rounds * (job.start_ns if case.cold else sample_ns(case)) / 1e9
            # A hopeless study is refused without piloting the rest of it.
            if floor > self._study.max_time and done < len(cases) / 2:
                raise plan.too_long(self._study, sum(plan.costs(self._active(), case.call_size)) * len(cases) / done)
        if all(job.record.status == "unsupported" for job in self._jobs):
            reasons = list(dict.fromkeys(str(job.record.reason) for job in self._jobs))[:3]
            message = f"the study has no possible case: {'; '.join(reasons) or 'no cipher has these modes'}"
            raise UsageError(message, "`cipherbench list ciphers` and `list providers` show what there is")

    def _record(self, case: Case) -> CaseRecord:
        recipe = case.recipe
        return CaseRecord(
            host=self._host.name,
            provider="plugin" if case.provider in self._plugins else case.provider,
            cipher=recipe.cipher.name,
            mode=recipe.mode,
            key_bits=recipe.key_bits,
            padding=recipe.padding,
            operation=case.operation,
            input=case.input.name,
            scope=case.scope,
            cold=case.cold,
            threads=case.threads,
            call_size=case.call_size,
            standing=recipe.standing,
            status="incomplete",
            reason=_UNFINISHED,
        )

    def _plan(self) -> None:
        study, jobs = self._study, self._active()
        # Reading for the hash may take a quarter of the time, shared out by size.
        deadline, total = time.monotonic(), sum(source.length for source in self._inputs)
        for source in self._inputs:
            deadline += math.inf if study.head == "all" else study.max_time / 4 * source.length / total
            self.run.inputs.append(self._describe(source, deadline))
        self.run.cases = [job.record for job in self._jobs]
        costs = plan.costs(jobs)
        whole = sum(costs)
        self._shares = {job: cost / whole / job.rounds for job, cost in zip(jobs, costs, strict=True)}
        for observer in self._observers:
            observer.planned(self.run, plan.expected_seconds(jobs))

    def _describe(self, source: Input, deadline: float) -> InputRecord:
        try:
            sha256 = plan.fingerprint(source, max(self._study.call_sizes), deadline)
        except InputChangedError as change:
            sha256 = ""
            self._fail_input(source, change)
        if source.length < source.size:
            why = "as --head asks" if source.length == self._study.head else "to keep within the limits"
            self.run.notes.append(
                f"only the first {rough_size(source.length)} of {source.name}, which holds "
                f"{rough_size(source.size)}, is measured, {why}"
            )
        return InputRecord(
            name=source.name,
            kind=source.kind,
            files=len(source.files),
            bytes=source.size,
            measured_bytes=source.length,
            sha256=sha256,
        )

    def _sample(self, crew: Crew) -> None:
        checker, energy = Checker(), EnergyMeter()
        for generation in range(GENERATIONS):
            self._settle_in(checker, energy if generation == 0 else None)
            for cold in self._study.cold:
                rounds = self._study.rounds(cold) // GENERATIONS
                for index in range(generation * rounds, (generation + 1) * rounds):
                    self._round(index, cold)
            self._check_inputs()
            crew.renew()
            checker.renew()

    def _settle_in(self, checker: Checker, first: EnergyMeter | None) -> None:
        """Check every case in this generation's workers, and take the measures that need no rounds."""
        key_setups: dict[Hashable, list[float]] = {}

        def check(job: Job) -> None:
            case = job.case
            job.record.verified_by = checker.verify(job.driver)
            if (key := (case.provider, case.recipe, case.operation)) not in key_setups:
                key_setups[key] = job.time_key_setup()
            job.record.key_setup_ns += key_setups[key]
            if first and not case.cold:
                job.measure_memory()
                if first.available:
                    job.measure_energy(first)

        def warm_up(job: Job) -> None:
            if job.compiles:
                job.record.jit = True
                job.warm_up()

        def steady(job: Job) -> None:
            if job.compiles and not job.settle():
                job.record.settled = False

        # One case's warm-up can undo what was compiled for another, so none is judged steady until all have had theirs.
        for step in (warm_up, check, steady):
            self._visit(self._active(), step)

    def _round(self, index: int, cold: bool) -> None:
        def sample(job: Job) -> None:
            self._done += self._shares[job]
            job.sample(index)

        self._host.clock_hz.append(_core.clock_hz())
        self._visit([job for job in self._active() if job.case.cold == cold], sample)

    def _visit(self, jobs: list[Job], step: Callable[[Job], None]) -> None:
        self._shuffle(jobs)
        for job in jobs:
            if (now := time.monotonic()) > self._deadline:
                raise _OutOfTimeError
            with _guarded(job):
                step(job)
            self.run.seconds = now - self._began
            for observer in self._observers:
                observer.advanced(self.run, self._done)

    def _check_inputs(self) -> None:
        for source in self._inputs:
            try:
                source.check_unchanged()
            except InputChangedError as change:
                self._fail_input(source, change)

    def _fail_input(self, source: Input, change: InputChangedError) -> None:
        for job in self._jobs:
            if job.case.input is source and job.record.status != "unsupported":
                job.end("failed", str(change))

    def _conclude(self) -> None:
        self._check_inputs()
        for job in self._active():
            if len(job.record.samples) == job.rounds:
                job.record.status, job.record.reason = "ok", None
        self.run.unmet = unmet_wishes(self.run, self._ciphers)
        self.run.complete = not self._active()
        self.run.seconds = time.monotonic() - self._began
