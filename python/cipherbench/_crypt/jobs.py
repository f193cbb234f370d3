"""Which file becomes which. All that could lose one is refused here, before any is written."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cipherbench import _core
from cipherbench._errors import CipherbenchError, UsageError
from cipherbench._files import check_writable, display
from cipherbench._units import count

Name = str | os.PathLike[str]
SUFFIXES = (".age", ".enc")


@dataclass(frozen=True)
class Source:
    """A file, or with no path standard input."""

    path: Path | None
    status: os.stat_result

    @staticmethod
    def at(name: Name) -> "Source":
        # Only the string: Path("-") is a file.
        path = None if name == "-" else Path(_usable(name))
        try:
            return Source(path, os.fstat(0) if path is None else path.stat())
        except OSError as error:
            raise UsageError(f"cannot read {display(path or '-')}: {error.strerror}", "check the path") from None

    @property
    def name(self) -> str:
        return display(self.path) if self.path else "standard input"

    @property
    def size(self) -> int | None:
        return self.status.st_size if stat.S_ISREG(self.status.st_mode) else None

    @contextmanager
    def opened(self, target: str = "") -> Iterator[_core.Input]:
        """The input, with the system's errors in reading it or in writing `target` put into words."""
        try:
            data = _core.Input(self.path)
            try:
                yield data
            finally:
                data.close()
        except OSError as error:
            if error.filename == "write":
                raise CipherbenchError(f"cannot write {target}: {error.strerror}") from None
            if error.filename == "read":
                raise UsageError(f"cannot read {self.name}: {error.strerror}", "check the path") from None
            raise


@dataclass(frozen=True)
class Job:
    """A source, and its target or with none standard output. A stream is written to, never replaced."""

    source: Source
    target: Path | None
    stream: bool

    @property
    def target_name(self) -> str:
        return display(self.target) if self.target else "standard output"

    @contextmanager
    def folders(self) -> Iterator[None]:
        """Makes the folders that the target needs, and removes them again if it does not appear."""
        missing = [folder for folder in self.target.parents if not folder.exists()] if self.target else []
        try:
            for folder in reversed(missing):
                try:
                    folder.mkdir(0o700, exist_ok=True)
                except OSError as error:
                    raise UsageError(f"cannot make {display(folder)}: {error.strerror}", "choose another -o") from None
            yield
        except BaseException:
            for folder in missing:
                with suppress(OSError):
                    folder.rmdir()
            raise


def plan(
    sources: Name | Iterable[Name], output: Name | None, suffix: str | None, *, force: bool, warnings: list[str]
) -> list[Job]:
    """A job for each file. `suffix` is what encryption adds to a name; without one, this is decryption."""
    named = [Source.at(name) for name in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    output = None if output is None else "-" if output == "/dev/stdout" else _usable(output)
    several = len(named) != 1 or stat.S_ISDIR(named[0].status.st_mode)
    if several and (output == "-" or any(source.path is None for source in named)):
        raise UsageError("a pipe carries one file only", "name one file, or a folder with -o")
    folder = None
    if output is not None and output != "-":
        if several or os.fspath(output).endswith(("/", os.sep)) or os.path.isdir(output):  # noqa: PTH112 (never raises)
            folder = Path(output)
        if folder and os.path.lexists(folder) and not os.path.isdir(folder):  # noqa: PTH112
            raise UsageError(f"{display(folder)} is not a folder", "with several files, -o names a folder")
    pairs: list[tuple[Source, Path | None]] = []
    for source in named:
        if output is not None and folder is None:
            pairs.append((source, None if output == "-" else Path(output)))
        elif source.path is None:
            if folder:
                raise UsageError("standard input has no name to give a file in a folder", "name the file with -o")
            pairs.append((source, None))
        elif stat.S_ISDIR(source.status.st_mode):
            root = source.path if folder is None else folder / source.path.resolve().name if named[1:] else folder
            for path in _files_in(source.path, suffix, beside=folder is None, warnings=warnings):
                pairs.append((Source.at(path), _renamed(root / path.relative_to(source.path), suffix)))
        else:
            pairs.append((source, _renamed(folder / source.path.name if folder else source.path, suffix)))
    if not pairs:
        raise UsageError(f"there is no file to {'encrypt' if suffix else 'decrypt'}", "check the path")
    jobs = _checked(pairs, force)
    if folder is None and not several and (only := jobs[0]).target and not only.stream:
        check_writable(only.target)
    return jobs


def _usable(name: Name) -> Name:
    # As a path, an unset shell variable would be the current folder.
    if not os.fspath(name) or "\0" in os.fspath(name):
        raise UsageError("a file's name is empty or not valid", "check the variable that it came from")
    return name


def _files_in(folder: Path, suffix: str | None, *, beside: bool, warnings: list[str]) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {display(error.filename)}: {error.strerror}")

    files, odd = [], 0
    for parent, folders, names in os.walk(folder, onerror=refuse):
        found = [path for name in names if os.path.isfile(path := Path(parent, name))]  # noqa: PTH113
        odd += len(names) - len(found) + sum(Path(parent, name).is_symlink() for name in folders)
        files += found
    if odd:
        warnings.append(f"left out of {display(folder)}: {count(odd, 'item')}, neither files nor real folders")
    marked = {path for path in files if path.suffix.lower() in SUFFIXES}
    # Where outputs lie beside their inputs, a folder holds both kinds.
    chosen = (marked or set(files)) if suffix is None else set(files) - marked if beside else set(files)
    if left := len(files) - len(chosen):
        ending = "ending" if suffix else "not ending"
        warnings.append(f"left out of {display(folder)}: {count(left, 'file')} {ending} in {' or '.join(SUFFIXES)}")
    return sorted(chosen)


def _renamed(path: Path, suffix: str | None) -> Path:
    if suffix is None and path.suffix.lower() in SUFFIXES and path.stem not in (".", ".."):
        return path.with_suffix("")
    return path.with_name(path.name + (suffix or ".dec"))


def _checked(pairs: list[tuple[Source, Path | None]], force: bool) -> list[Job]:
    inputs = {(source.status.st_dev, source.status.st_ino): source for source, _ in pairs}
    jobs, taken = [], set()
    for source, target in pairs:
        name = display(target) if target else "standard output"
        try:
            status = target.stat() if target else os.fstat(1)
        except FileNotFoundError:
            status = None
        except OSError as error:
            raise UsageError(f"cannot write {name}: {error.strerror}", "choose another place with -o") from None
        kind = stat.S_IFMT(status.st_mode) if status else stat.S_IFREG
        # Windows gives every pipe the number 0.
        same = inputs.get((status.st_dev, status.st_ino)) if status and status.st_ino else None
        if same and kind in (stat.S_IFREG, stat.S_IFIFO):
            raise UsageError(f"the output, {name}, is the same file as {same.name}", "choose another with -o")
        stream = target is None or kind in (stat.S_IFIFO, stat.S_IFCHR)
        if target and not stream:
            if kind != stat.S_IFREG:
                raise UsageError(f"cannot write {name}: it is not a regular file", "choose another place with -o")
            if not force and os.path.lexists(target):
                raise UsageError(f"{name} exists", "choose another place with -o, or replace it with --force")
            if (real := os.path.normcase(os.path.realpath(target))) in taken:
                raise UsageError(f"two files would both be written to {name}", "take them one at a time")
            taken.add(real)
        jobs.append(Job(source, target, stream))
    return jobs
