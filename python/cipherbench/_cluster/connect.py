"""From what the user names to a Dask client."""

import logging
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from cipherbench._errors import UsageError

_CONNECT_SECONDS = 5
_CLOSE_SECONDS = 2
_ANY_LOOPBACK_PORT = "127.0.0.1:0"


@contextmanager
def connect(cluster: object) -> Iterator[Any]:
    """A client for `cluster`. One that was passed in is left open."""
    try:
        import distributed
    except ImportError:
        hint = f"in the clone, run: {shlex.quote(sys.executable)} -m pip install '.[dask]'"
        raise UsageError("a cluster needs Dask, which comes with the extra cipherbench[dask]", hint) from None
    dask: Any = distributed
    if isinstance(cluster, dask.Client):
        if cluster.asynchronous or cluster.status != "running":
            raise UsageError("the Dask client is closed or asynchronous", "pass an open, ordinary Client")
        yield cluster
        return
    address = os.fspath(cluster) if isinstance(cluster, os.PathLike) else cluster
    if not isinstance(address, str) or not address.strip():
        raise UsageError(f"the cluster cannot be {cluster!r}", "give a scheduler's address, local, or a Client")
    with _hushed(), ExitStack() as stack:
        if address.lower() == "local":
            client = dask.Client(stack.enter_context(_local(dask)), set_as_default=False)
        else:
            client = _dial(dask, address.strip())
        try:
            yield client
        finally:
            with suppress(Exception):
                client.close(timeout=_CLOSE_SECONDS)


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs a traceback for each fault, which we put in a sentence of our own."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado.application")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            # Only bytes and the standard library's functions pass through the scheduler.
            warnings.filterwarnings("ignore", "Mismatched versions")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def _local(dask: Any) -> Iterator[Any]:
    """In this process, so that nothing outlives it and a script needs no guard for `__main__`."""
    options = {"dashboard": False, "dashboard_address": _ANY_LOOPBACK_PORT}
    with dask.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        security=True,
        memory_limit=0,
        silence_logs=logging.CRITICAL,
        dashboard_address=None,
        scheduler_kwargs=options,
    ) as cluster:
        # Even with no dashboard, each node serves its logs and metrics over plain HTTP.
        async def stop_serving() -> None:
            for node in (cluster.scheduler, *cluster.workers.values()):
                node.http_server.stop()

        cluster.sync(stop_serving)
        yield cluster


def _dial(dask: Any, address: str) -> Any:
    where = {"scheduler_file" if address.lower().endswith(".json") else "address": address}
    if "scheduler_file" in where and not os.path.isfile(address):  # noqa: PTH113 (it never raises)
        raise UsageError(f"there is no scheduler file at {address}", "start the scheduler first, or give its address")
    try:
        return dask.Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:300] or "it did not answer"
        if "SSLContext" in cause:
            cause = "no TLS credentials are set"
        elif "ConnectionRefusedError" in cause:
            cause = "the connection was refused"
        hint = "check the address, that `dask scheduler` runs there, and Dask's TLS settings (docs/cluster.md)"
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {cause}", hint) from None
