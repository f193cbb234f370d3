"""Which symmetric cipher, from which library, for my data, on my machine?"""

from importlib import import_module
from typing import TYPE_CHECKING

from cipherbench._errors import CipherbenchError, DecryptionError, UsageError

if TYPE_CHECKING:
    from cipherbench._analysis.avalanche import analyze_avalanche
    from cipherbench._analysis.file import analyze_file
    from cipherbench._analysis.image import analyze_image
    from cipherbench._analysis.keysearch import analyze_keysearch
    from cipherbench._analysis.result import Analysis
    from cipherbench._api import Interrupted, bench
    from cipherbench._cipher import Cipher
    from cipherbench._crypt.api import decrypt, encrypt
    from cipherbench._crypt.diagnosis import diagnose
    from cipherbench._papers.api import Replication, replicate
    from cipherbench._recommend.advice import recommend
    from cipherbench._run import Run, load
    from cipherbench._web.server import serve

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Cipher",
    "CipherbenchError",
    "DecryptionError",
    "Interrupted",
    "Replication",
    "Run",
    "UsageError",
    "analyze_avalanche",
    "analyze_file",
    "analyze_image",
    "analyze_keysearch",
    "bench",
    "decrypt",
    "diagnose",
    "encrypt",
    "load",
    "recommend",
    "replicate",
    "serve",
]

# Loaded on first use, so that `--help` does not wait for NumPy.
_HOMES = {
    "Analysis": "_analysis.result",
    "analyze_avalanche": "_analysis.avalanche",
    "analyze_file": "_analysis.file",
    "analyze_image": "_analysis.image",
    "analyze_keysearch": "_analysis.keysearch",
    "Cipher": "_cipher",
    "Interrupted": "_api",
    "Run": "_run",
    "bench": "_api",
    "load": "_run",
    "recommend": "_recommend.advice",
    "serve": "_web.server",
    "Replication": "_papers.api",
    "replicate": "_papers.api",
    "diagnose": "_crypt.diagnosis",
    "decrypt": "_crypt.api",
    "encrypt": "_crypt.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
