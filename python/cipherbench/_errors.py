"""The errors that reach users. Each names a cause and, where there is one, a next step."""

import difflib
from collections.abc import Iterable


class CipherbenchError(Exception):
    """Base of every error that cipherbench raises on purpose."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}; {self.hint}" if self.hint else self.message


class UsageError(CipherbenchError, ValueError):
    """A name, option or input cannot be used."""


class DecryptionError(CipherbenchError, ValueError):
    """The secret or the settings are wrong, or the ciphertext is cut off or altered."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a name that is none of `choices`, with the nearest match."""
    choices = list(choices)
    name = name[:100]

    def likeness(choice: str) -> tuple[float, bool]:
        # Of equals, the one with the same first letter: slips there are the rarest.
        return difflib.SequenceMatcher(None, choice, name.lower()).ratio(), choice[:1] == name[:1].lower()

    nearest = max(choices, key=likeness, default="")
    hint = f"did you mean {nearest}?" if likeness(nearest)[0] >= 0.5 else f"choose from {', '.join(choices)}"
    return UsageError(f"unknown {kind} {name!r}", hint)


def choose(kind: str, name: str, choices: Iterable[str]) -> str:
    """`name` as one of `choices`, whatever its letter case."""
    choices = list(choices)
    if (folded := name.strip().lower()) not in choices:
        raise unknown(kind, name, choices)
    return folded
