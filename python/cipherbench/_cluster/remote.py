"""A client's visit to a Dask worker: one job at a time, under the host's lock, for as long as the client is heard."""

import asyncio
import hashlib
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from cipherbench._cluster import SILENCE_SECONDS
from cipherbench._cluster.depot import Brief, Depot
from cipherbench._errors import CipherbenchError
from cipherbench._measure.host import host_name

_GLANCE_SECONDS = 0.1
_visits: dict[str, "Visit"] = {}


class Status(NamedTuple):
    """`result` is the job's, or its error."""

    started: bool
    done: bool
    news: list[Any]
    result: Any


class _DismissedError(Exception):
    pass


def _host_lock() -> FileLock:
    # Not under TMPDIR, which batch systems set apart for each job.
    folder = Path(tempfile.gettempdir() if sys.platform == "win32" else "/tmp")
    name = hashlib.sha256(ascii(host_name()).encode()).hexdigest()[:16]
    return FileLock(folder / f"cipherbench-host-{name}.lock", mode=0o666)


class Visit:
    def __init__(self, token: str, brief: Brief) -> None:
        self.depot = Depot(brief)
        self.heard = time.monotonic()
        self.dismissed, self.gone = threading.Event(), threading.Event()
        self._token = token
        self._jobs: list[Callable[[], Any]] = []
        self._news: list[Any] = []
        self._result: Any = None
        self._started, self.done = False, False
        self._working = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def tell(self, news: Any) -> None:
        self._news.append(news)

    def check(self) -> None:
        """A job calls this between its steps."""
        if self.dismissed.is_set():
            raise _DismissedError

    def order(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._started = self.done = False
        self._jobs = [lambda: job(self, *arguments)]

    def work(self) -> None:
        with self._working:
            # Dask may run a task twice.
            if not self._jobs:
                return
            try:
                self._result = self._alone(self._jobs.pop())
            except CipherbenchError as error:
                self._result = error
            except Exception as error:
                self._result = CipherbenchError(f"{type(error).__name__}: {error}")
            self.done = True

    def _alone(self, job: Callable[[], Any]) -> Any:
        lock = _host_lock()
        while True:
            self.check()
            try:
                held = lock.acquire(timeout=_GLANCE_SECONDS)
            except Timeout:
                continue
            with held:
                self._started = True
                return job()

    def status(self) -> Status:
        # Read before the news, so that a job's last news never comes after its end.
        done = self.done
        return Status(self._started, done, [self._news.pop(0) for _ in self._news[:]], self._result if done else None)

    def _watch(self) -> None:
        while not self.dismissed.wait(1) and time.monotonic() < self.heard + SILENCE_SECONDS:
            pass
        self.dismissed.set()
        _visits.pop(self._token, None)
        with self._working:
            self.depot.close()
        self.gone.set()


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(_GLANCE_SECONDS)


def _visits_of(client: str) -> dict[str, Visit]:
    """A token is a client's name and a serial number, so that one client's tokens sort by age."""
    return {token: visit for token, visit in _visits.copy().items() if token.startswith(client)}


def arrive(token: str, brief: Brief) -> None:
    """An arrival that a cut link held up may come after a later one, which it must leave alone."""
    for other, visit in _visits_of(token.partition(":")[0]).items():
        if other < token:
            visit.dismissed.set()
    _visits[token] = Visit(token, brief)


def order(token: str, job: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    _visits[token].order(job, arguments)


def work(token: str) -> None:
    if visit := _visits.get(token):
        visit.work()


async def poll(token: str, seconds: float) -> bytes:
    visit = _visits[token]
    await _until(lambda: visit.done, seconds)
    # Dask would take a tuple apart, and return lists.
    return pickle.dumps(visit.status())


async def deliver(token: str, name: str, at: int, data: bytes) -> bytes:
    try:
        await asyncio.to_thread(_visits[token].depot.write, name, at, data)
    except CipherbenchError as error:
        return pickle.dumps(error)
    return pickle.dumps(None)


def stay(client: str) -> None:
    for visit in _visits_of(client).values():
        visit.heard = time.monotonic()


async def leave(client: str, seconds: float) -> None:
    visits = _visits_of(client).values()
    for visit in visits:
        visit.dismissed.set()
    await _until(lambda: all(visit.gone.is_set() for visit in visits), seconds)
