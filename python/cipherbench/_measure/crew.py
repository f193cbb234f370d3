"""The workers of one run: started on demand, replaced when lost, and never left behind."""

import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from cipherbench._measure.providers import PYTHON, WORKERS, Provider
from cipherbench._measure.stage import Stage
from cipherbench._measure.worker import FailedError, UnsupportedError, Worker

# Each hang costs ten seconds, so a provider that keeps losing workers is given up.
MAX_LOSSES = 3
_POLICE_SECONDS = 0.25


class Scratch:
    """A private folder that is removed, with the processes that it is told of, however this process ends."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="cipherbench-"))
        self._reaper = subprocess.Popen(
            [*PYTHON, str(WORKERS / "reaper.py"), str(self.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def tell(self, line: str) -> None:
        assert self._reaper.stdin is not None
        with suppress(OSError):
            self._reaper.stdin.write(line.encode())

    def close(self) -> None:
        self._reaper.communicate()


class Crew:
    """Holds one worker for each provider, and the data file that they share."""

    def __init__(self, providers: Iterable[Provider] = ()) -> None:
        self._providers = {provider.name: provider for provider in providers}
        self._current: dict[str, Worker] = {}
        self._running: set[Worker] = set()
        self._losses: Counter[str] = Counter()
        self._refusals: dict[str, UnsupportedError | FailedError] = {}
        self.start_seconds: dict[str, float] = {}
        self._scratch = Scratch()
        self.stage = Stage(self._scratch.folder)
        self._done = threading.Event()
        threading.Thread(target=self._police, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        for worker in list(self._running):
            self._stop(worker)
        self.stage.close()
        self._scratch.close()

    def worker(self, provider: str) -> Worker:
        """The provider's worker in this generation."""
        if (worker := self._current.get(provider)) and worker.lost:
            self._losses[provider] += 1
            self._stop(self._current.pop(provider))
        if provider not in self._current:
            self._current[provider] = self._start(provider)
        return self._current[provider]

    @contextmanager
    def fresh(self, provider: str) -> Iterator[Worker]:
        """A worker that has done nothing yet, for one use."""
        worker = self._start(provider)
        try:
            yield worker
        finally:
            self._losses[provider] += worker.lost
            self._stop(worker)

    def refuse(self, provider: str, cause: FailedError) -> None:
        """Have every later use of the provider fail with this cause."""
        self._refusals[provider] = cause
        if provider in self._current:
            self._stop(self._current.pop(provider))

    def renew(self) -> None:
        """End this generation of workers."""
        for provider, worker in self._current.items():
            self._losses[provider] += worker.lost
            self._stop(worker)
        self._current.clear()

    def _start(self, provider: str) -> Worker:
        if refusal := self._refusals.get(provider):
            raise refusal.with_traceback(None)
        if self._losses[provider] >= MAX_LOSSES:
            raise FailedError(f"given up, after its worker was lost {MAX_LOSSES} times")
        source = self._providers.get(provider, Provider(provider))
        try:
            command = source.command()
            began = time.monotonic()
            worker = Worker(command, source.environment())
        except (UnsupportedError, FailedError) as refusal:
            self._refusals[provider] = refusal
            raise
        self._running.add(worker)
        self._scratch.tell(f"+{worker.pid}\n")
        try:
            worker.greet(str(self.stage.path))
        except (UnsupportedError, FailedError) as refusal:
            self._refusals[provider] = refusal
            self._stop(worker)
            raise
        self.start_seconds[provider] = time.monotonic() - began
        return worker

    def _stop(self, worker: Worker) -> None:
        worker.close()
        self._running.discard(worker)
        self._scratch.tell(f"-{worker.pid}\n")

    def _police(self) -> None:
        while not self._done.wait(_POLICE_SECONDS):
            for worker in self._running.copy():
                worker.police()
