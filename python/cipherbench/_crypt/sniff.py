"""What the start of a file says about its format."""

import codecs
import re

from cipherbench import _core

SALTED = b"Salted__"
AGE = b"age-encryption.org/"

_MARK = re.compile(rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|")
_ARMOR = re.compile(rb"((?:\xef\xbb\xbf)?\s*)-----BEGIN AGE ENCRYPTED FILE-----")
# `Salted__` in each encoding, as far as the salt has no part in it.
_SIGNS = {"base64": re.compile(rb"U2FsdGVkX1"), "hex": re.compile(rb"(?i)53616c7465645f5f")}
_DIGITS = {"hex": re.compile(rb"[0-9a-fA-F]{2,}"), "base64": re.compile(rb"[0-9a-zA-Z+/_-]{2,}={0,2}")}
_HEAD = 1024


def as_utf8(text: bytes) -> bytes:
    """Text without its byte order mark, and out of the UTF-16 that PowerShell writes."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text.decode("utf-16", "replace").encode()
    return text.removeprefix(codecs.BOM_UTF8)


def is_age(data: _core.Input) -> bool:
    """Whether `data` is an age file. If so, any armour comes off."""
    if armor := _ARMOR.match(head := data.peek(_HEAD)):
        data.read(armor.end(1))
        data.decode("armor")
    return bool(armor) or head.startswith(AGE)


def encoding_of(data: _core.Input, *, salted_only: bool) -> str | None:
    """The text encoding that `data` seems to be in. With `salted_only`, only where OpenSSL's header proves it."""
    digits = b"".join(as_utf8(data.peek(_HEAD)).split())
    if signed := next((name for name, sign in _SIGNS.items() if sign.match(digits)), None):
        return signed
    if salted_only or digits.startswith(SALTED):
        return None
    return next((name for name, pattern in _DIGITS.items() if pattern.fullmatch(digits)), None)


def decode(data: _core.Input, encoding: str | None) -> None:
    """From here on, `data` gives the bytes that its text stands for."""
    if encoding and (mark := _MARK.match(data.peek(3))):
        data.read(mark.end())
        data.decode(encoding)
