"""`encrypt` and `decrypt`."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from cipherbench._crypt.jobs import Job, Name, plan
from cipherbench._crypt.keys import Key, Passphrase, read_identities, read_recipients
from cipherbench._crypt.layouts import Age, Raw, Salted
from cipherbench._crypt.progress import Bar
from cipherbench._crypt.settings import Options, Settings, as_bytes
from cipherbench._errors import CipherbenchError, DecryptionError, UsageError
from cipherbench._units import count

Progress = bool | Callable[[int, int | None], object]
Layout = Age | Salted | Raw

_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Written:
    """The files that were written, and what their owner should know. Standard output is not listed."""

    outputs: list[Path]
    warnings: list[str]


def encrypt(
    source: Name | Iterable[Name],
    output: Name | None = None,
    *,
    cipher: str | None = None,
    passphrase: str | bytes | Passphrase | None = None,
    key: bytes | None = None,
    iv: bytes | None = None,
    recipients: Key | Iterable[Key] = (),
    force: bool = False,
    progress: Progress = False,
    **options: Unpack[Options],
) -> Written:
    """Encrypt a file, several, or a folder. `"-"` is standard input or output.

    With no `cipher`, the format is age, to a `passphrase` or to `recipients` (public keys as strings, or `Path`s of
    files that list them). With a `cipher` and a `passphrase`, it is the layout of `openssl enc`. With a `cipher` and a
    `key`, it is raw ciphertext, behind a random IV unless `iv` is given.

    `output` is a file, or for several a folder; by default each name gains `.age` or `.enc`. An output appears whole or
    not at all, and replaces a file only with `force`. `progress` is True for a bar on a terminal, or a function that is
    given the bytes read and their total (None for a pipe); if it raises, the work stops.

    `options` are `mode`, `key_bits`, `padding`, `effective_bits` and `encoding` (`base64` or `hex`); for a passphrase
    `kdf`, `md`, `iterations`, `salt`, `salt_length` and `trim_passphrase`; for a key `iv_length`, `resize_key` and
    `aad`.
    """
    public = read_recipients(recipients)
    if public and passphrase is not None:
        raise UsageError("an age file has a passphrase or recipients, never both", "leave one out")
    settings = Settings(cipher=cipher, iv=iv, **options).checked()
    layout = _layout(settings, passphrase, key, public, [])
    jobs = plan(source, output, layout.suffix, force=force, warnings=layout.warnings)
    if layout.repeats and len(jobs) > 1:
        hint = "leave out --iv, --salt and --no-salt, and use a cipher that has an IV"
        raise UsageError("several files would share one key and IV, which gives their contents away", hint)
    if jobs[0].target is None and os.isatty(1) and settings.encoding is None:
        raise UsageError("ciphertext would garble this terminal", "name a file with -o, or add --base64")
    return _run(layout, jobs, encrypting=True, force=force, progress=progress)


def decrypt(
    source: Name | Iterable[Name],
    output: Name | None = None,
    *,
    cipher: str | None = None,
    passphrase: str | bytes | Passphrase | None = None,
    key: bytes | None = None,
    iv: bytes | None = None,
    identities: Key | Iterable[Key] = (),
    force: bool = False,
    progress: Progress = False,
    **options: Unpack[Options],
) -> Written:
    """Decrypt what `encrypt`, age, `openssl enc` or a library wrote. The arguments are those of `encrypt`.

    `identities` are files of secret keys, of age or SSH, or the keys themselves. With a `key` and no `iv`, the IV is
    read from the front of the data. `tag` is an AEAD's, if it is not at the end. By default each name loses `.age` or
    `.enc`, or else gains `.dec`.

    Raises `DecryptionError` if the secret is wrong or the file is damaged, as far as its format can tell; the warnings
    say where it cannot. Of several files, those that can be decrypted are, before the error is raised.
    """
    settings = Settings(cipher=cipher, iv=iv, **options).checked()
    layout = _layout(settings, passphrase, key, [], read_identities(identities))
    jobs = plan(source, output, None, force=force, warnings=layout.warnings)
    return _run(layout, jobs, encrypting=False, force=force, progress=progress)


def sole_key(passphrase: object, key: object) -> bytes | None:
    if key is not None and passphrase is not None:
        raise UsageError("give a passphrase or a key, not both")
    return as_bytes("key", key)


def _layout(
    settings: Settings,
    passphrase: str | bytes | Passphrase | None,
    key: bytes | None,
    recipients: list[str],
    identities: list[bytes],
) -> Layout:
    key = sole_key(passphrase, key)
    if settings.cipher is None:
        if key is not None:
            raise UsageError("--key needs a cipher", "name it with -c, or find it with decrypt --diagnose")
        return Age(settings, Passphrase.of(passphrase), recipients, identities)
    if recipients or identities:
        raise UsageError("recipients and identities belong to the age format", "leave out -c")
    return Salted(settings, Passphrase.of(passphrase)) if key is None else Raw(settings, key)


def _run(layout: Layout, jobs: list[Job], *, encrypting: bool, force: bool, progress: Progress) -> Written:
    sizes = [job.source.size for job in jobs]
    total = None if None in sizes else sum(size or 0 for size in sizes)
    outputs, failures, done = [], [], 0
    verb, step = ("encrypt", layout.encrypt) if encrypting else ("decrypt", layout.decrypt)

    def tick(read: int) -> None:
        if progress:
            (bar if progress is True else progress)(done + read, total)

    with closing(Bar()) as bar:
        for job in jobs:
            # A draft goes beside the file that a link points to.
            path = Path(os.path.realpath(job.target)) if job.target and not job.stream else job.target
            try:
                with job.folders(), job.source.opened(job.target_name) as data:
                    try:
                        step(data, (path, job.stream, force, tick))
                    except (DecryptionError, UsageError) as error:
                        hint = error.hint or (layout.hint if isinstance(error, DecryptionError) else None)
                        raise type(error)(f"cannot {verb} {job.source.name}: {error.message}", hint) from None
                outputs += [job.target] if job.target else []
            except (DecryptionError, UsageError) as error:
                # One bad file must not lock its owner out of the rest.
                failures.append(error)
            done += job.source.size or 0
    if failures:
        raise failures[0] if len(jobs) == 1 else _summary(failures, len(jobs))
    return Written(outputs, list(dict.fromkeys(layout.warnings)))


def _summary(failures: list[DecryptionError | UsageError], files: int) -> CipherbenchError:
    reasons = [error.message for error in failures[:_FAILURES_SHOWN]]
    reasons += [f"and {more:,} more"] if (more := len(failures) - len(reasons)) else []
    rest = ", and the others were written" if len(failures) < files else ""
    kind = DecryptionError if any(isinstance(error, DecryptionError) for error in failures) else UsageError
    return kind(f"{len(failures):,} of {count(files, 'file')} failed{rest}: {'; '.join(reasons)}", failures[0].hint)
