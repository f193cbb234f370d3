"""Secrets from the environment, files and the terminal. No message quotes what was given: it may be the secret."""

import base64
import getpass
import os
import re
import warnings

from cipherbench._crypt.keys import Passphrase, read_secret
from cipherbench._crypt.sniff import as_utf8
from cipherbench._errors import UsageError


def read_passphrase(source: str | None, *, confirm: bool) -> Passphrase:
    """From `env:NAME` or `file:PATH`, or else from a prompt."""
    if source is None:
        return Passphrase(lambda: _ask(confirm))
    if (secret := _fetch("pass", source)) is None:
        raise UsageError("--pass takes env:NAME or file:PATH", "leave it out to be asked; `ps` would show a passphrase")
    return Passphrase(lambda: secret, from_file=source.startswith("file:"))


def read_bytes(name: str, given: str) -> bytes:
    """The value of `--name`: hex, `base64:` or `text:`, there or behind `env:` or `file:`. A file may be binary."""
    fetched = _fetch(name, given)
    text = os.fsencode(given) if fetched is None else as_utf8(fetched).rstrip(b"\r\n")
    if fetched and given.startswith("file:") and not re.fullmatch(rb"[ -~\s]*|text:.*", text):
        return fetched
    try:
        if text.startswith(b"text:"):
            return text.removeprefix(b"text:")
        digits = b"".join(text.split())
        if digits.startswith(b"base64:"):
            digits = digits.removeprefix(b"base64:").rstrip(b"=")
            return base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
        return bytes.fromhex(digits.lower().removeprefix(b"0x").replace(b":", b"").decode())
    except ValueError:
        hint = "write two hex digits for each byte, or start with base64: or text:"
        raise UsageError(f"--{name} is not valid {'Base64' if b'base64:' in text else 'hex'}", hint) from None


def _fetch(name: str, source: str) -> bytes | None:
    kind, _, place = source.partition(":")
    if kind == "file":
        return read_secret(place, f"--{name}")
    if kind != "env":
        return None
    if place not in os.environ:
        raise UsageError(f"the variable that --{name} names is not set", "export it, and give its name without a $")
    return os.fsencode(os.environ[place])


def _ask(confirm: bool) -> bytes:
    try:
        # Without a terminal, getpass would warn and then read standard input, which may be the data.
        with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
            passphrase = getpass.getpass("Passphrase: ")
            if confirm and passphrase and getpass.getpass("Once more: ") != passphrase:
                raise UsageError("the two passphrases differ")
    except (getpass.GetPassWarning, EOFError, UnicodeError):
        raise UsageError("no passphrase could be read from a terminal", "use --pass env:NAME or file:PATH") from None
    return passphrase.encode("utf-8", "surrogateescape")
