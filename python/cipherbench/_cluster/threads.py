"""A thread for each host, watched from the caller's, which alone gets Ctrl-C."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import TypeVar

_T = TypeVar("_T")
_TICK_SECONDS = 0.25


def start(work: Callable[[], _T]) -> Future[_T]:
    """An executor would hold the program's exit until a silent host had timed out."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def watch(futures: Iterable[Future[_T]], tick: Callable[[], None] = lambda: None) -> None:
    """Until all are done, or one raises. More may join `futures` while one of them runs."""
    while True:
        done, waiting = wait(watched := list(futures), _TICK_SECONDS, FIRST_EXCEPTION)
        for future in done:
            future.result()
        tick()
        if not waiting and len(watched) == len(list(futures)):
            return
