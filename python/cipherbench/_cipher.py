"""Encryption and decryption from Python, through the two built-in providers."""

import operator
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cipherbench import _core
from cipherbench._catalog import BLOCK_MODES, Recipe, Selection, parse_cipher, parse_mode, parse_padding
from cipherbench._catalog.names import agreed
from cipherbench._catalog.recipe import TAG_BYTES
from cipherbench._errors import UsageError, choose

if TYPE_CHECKING:
    from typing_extensions import Buffer

_PROVIDERS = ("native", "native:portable", "native:avx2", "native:avx512", "rustcrypto")


class Cipher:
    """A cipher with its key and settings, from which streams are made.

    `name` is a catalogue name, or a spelling such as `aes-256-cbc`. A block cipher needs a `mode`, and every cipher
    that has an IV or nonce needs `iv`. `padding` is `pkcs7` (the default for ECB and CBC), `zero` or `none`.

    `provider` is `native`, one of its variants, or `rustcrypto`. The default is `rustcrypto` for AES and for what
    `native` lacks, and `native` for the rest. `effective_bits` is RC2's, by default the key's length. `offset` is where
    to start in the keystream, in bytes. `aad` is an AEAD's associated data, and `tag` is what it checks on decryption.
    """

    def __init__(
        self,
        name: str,
        key: "Buffer",
        mode: str | None = None,
        iv: "Buffer | None" = None,
        *,
        padding: str | None = None,
        provider: str | None = None,
        effective_bits: int | None = None,
        offset: int = 0,
        aad: "Buffer | None" = None,
        tag: "Buffer | None" = None,
    ) -> None:
        key = _view("key", key).tobytes()
        self._recipe = recipe = _recipe(parse_cipher(name), mode, padding, len(key))
        if iv is None and recipe.iv_bytes:
            raise UsageError(f"{name} needs an IV", f"pass iv=os.urandom({recipe.iv_bytes}), or the one that encrypted")
        self._tag = None if tag is None else _view("tag", tag).tobytes()
        if self._tag is not None and recipe.mode != "aead":
            raise UsageError(f"{name} takes no tag", "only an AEAD does, such as aes-gcm")
        if self._tag is not None and len(self._tag) != TAG_BYTES:
            raise UsageError(f"a tag has {TAG_BYTES} bytes, not {len(self._tag)}")
        if effective_bits is not None and not 1 <= operator.index(effective_bits) <= 1024:
            raise UsageError(f"effective_bits must be 1 to 1024, not {effective_bits}")
        if not 0 <= operator.index(offset) < 2**70:
            raise UsageError("the offset must be 0 or more, and less than 2**70")
        self._start: Callable[..., _core.Stream] = partial(
            _core.Stream,
            provider=None if provider is None else choose("built-in provider", provider, _PROVIDERS),
            cipher=recipe.cipher.name,
            mode=recipe.mode,
            key=key,
            iv=b"" if iv is None else _view("iv", iv).tobytes(),
            padding=recipe.padding,
            effective_bits=effective_bits,
            aad=b"" if aad is None else _view("aad", aad).tobytes(),
            offset=offset,
        )
        # Made now, so that bad settings are refused here. Popping it is atomic: only one thread can get it.
        self._unused = [self._start(encrypt=True)]

    def encryptor(self) -> "Stream":
        """A stream that encrypts one message. Outside ECB there is only one, as a second would reuse the IV."""
        try:
            core = self._unused.pop()
        except IndexError:
            if self._recipe.mode != "ecb":
                used = "IV" if self._recipe.iv_bytes else "key"
                raise UsageError(
                    f"this {used} has already been used to encrypt", f"make a new Cipher with a fresh {used}"
                ) from None
            core = self._start(encrypt=True)
        return Stream(core, self._recipe.mode, None)

    def decryptor(self) -> "Stream":
        """A stream that decrypts one message."""
        if self._recipe.mode == "aead" and self._tag is None:
            raise UsageError(f"{self._recipe.cipher.name} needs the tag to decrypt", "pass tag= to Cipher")
        return Stream(self._start(encrypt=False), self._recipe.mode, self._tag)

    def __repr__(self) -> str:
        return f"<Cipher {self._recipe.cipher.name}, {self._recipe.mode}, {self._recipe.key_bits}-bit key>"


class Stream:
    """One message on its way through a cipher, in pieces of any size. The GIL is released while it works.

    An AEAD's message, and XTS's one data unit, are gathered whole: all of their output comes from `finalize()`.
    """

    def __init__(self, core: _core.Stream, mode: str, expected_tag: bytes | None) -> None:
        self._core: _core.Stream | None = core
        self._gathered = bytearray() if mode in ("aead", "xts") else None
        self._makes_tag = mode == "aead" and expected_tag is None
        self._tag = expected_tag

    def update(self, data: "Buffer") -> bytes:
        """The output that `data` completes. ECB and CBC may hold a block back."""
        core, source = self._open(), _readable(data)
        if self._gathered is None:
            return core.update(source)
        self._gathered += source.data
        return b""

    def update_into(self, data: "Buffer", out: "Buffer") -> int:
        """Like `update`, writing at the start of `out` and returning the count. `out` may be `data` itself."""
        core, source, target = self._open(), _readable(data), _writable(out)
        if self._gathered is not None:
            return len(self.update(data))
        if np.may_share_memory(source, target):
            if source.ctypes.data == target.ctypes.data and len(source) <= len(target):
                return core.update_in_place(target, len(source))
            source = source.copy()
        return core.update_into(source, target)

    def finalize(self) -> bytes:
        """The rest of the output. Raises `DecryptionError` if the padding or the tag is wrong."""
        core, self._core = self._open(), None
        if self._gathered is None:
            return core.finish()
        message, self._gathered = self._gathered, None
        message += self._tag or b""
        output = core.update(_readable(message))
        if self._makes_tag:
            output, self._tag = output[:-TAG_BYTES], output[-TAG_BYTES:]
        return output

    @property
    def tag(self) -> bytes:
        """An AEAD's 16-byte tag, once encryption has been finalized."""
        if self._tag is None:
            raise UsageError("the tag comes after finalize()" if self._makes_tag else "only an AEAD has a tag")
        return self._tag

    def _open(self) -> _core.Stream:
        if self._core is None:
            raise UsageError("this stream has been finalized", "make a new one")
        return self._core


def _recipe(selection: Selection, mode: str | None, padding: str | None, key_bytes: int) -> Recipe:
    """Joins the arguments to what the cipher's spelling has fixed."""
    cipher = selection.cipher
    mode = agreed("mode", selection.mode, None if mode is None else parse_mode(mode))
    if mode is None and cipher.kind == "block":
        raise UsageError(f"{cipher.name} needs a mode", f"pass mode= with one of {', '.join(BLOCK_MODES)}")
    mode = mode or cipher.kind
    padding = agreed("padding", selection.padding, None if padding is None else parse_padding(padding))
    key_bits = cipher.effective_bits(8 * key_bytes // (2 if mode == "xts" else 1))
    agreed("key bits", selection.key_bits, key_bits)
    return Recipe(cipher, mode, key_bits, padding or ("pkcs7" if mode in ("ecb", "cbc") else "none"))


def _view(what: str, buffer: "Buffer") -> memoryview:
    try:
        return memoryview(buffer)
    except TypeError:
        raise TypeError(f"{what} must be bytes or another buffer, not {type(buffer).__name__}") from None


def _readable(data: "Buffer") -> NDArray[np.uint8]:
    view = _view("data", data)
    return np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)


def _writable(out: "Buffer") -> NDArray[np.uint8]:
    view = _view("out", out)
    if view.readonly or not view.c_contiguous:
        raise UsageError("out must be writable and contiguous", "pass a bytearray, for example")
    return np.frombuffer(view, np.uint8)
