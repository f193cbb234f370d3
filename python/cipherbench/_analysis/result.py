"""`Analysis`: an analysis's result, as the command line, Python and a page show it."""

import copy
import html
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console, Group, RenderableType
from rich.text import Text

from cipherbench._catalog import CIPHERS
from cipherbench._present.formats import Table, render
from cipherbench._present.terminal import STANDING_STYLES, grid, plain
from cipherbench._report.output import check_outputs, publish
from cipherbench._run import StrPath

if TYPE_CHECKING:
    from cipherbench._report.document import Block, Document

Row = dict[str, Any]

NO_PROOF = "Passing proves no security: DES and RC4 are broken, and pass most of these tests."
_FEATURED = 6
_STYLES = STANDING_STYLES | {"pass": "green", "flagged": "bold red", "undefined": "dim"}


@dataclass
class Part:
    """A titled table with its notes. What `draw` makes is only for the page, and is made only for it."""

    title: str
    table: Table | None = None
    notes: Sequence[str] = ()
    draw: Callable[[], Iterable["Block"]] | None = None
    code: str = ""
    reasons: Mapping[str, str] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        """As text, the reasons are a list. A page gives each its label."""
        return [*(f"- {reason}" for reason in self.reasons.values()), *self.notes]


class Analysis:
    """What an `analyze_` function or `recommend` found. It shows as tables, and `save` adds the figures."""

    def __init__(
        self,
        title: str,
        rows: Sequence[Row],
        parts: Sequence[Part],
        *,
        subtitle: str = "",
        warnings: Sequence[str] = (),
        inputs: Sequence[StrPath] = (),
    ) -> None:
        self._title, self._subtitle, self._parts = title, subtitle, parts
        self._rows = [{key: value for key, value in row.items() if not key.startswith("_")} for row in rows]
        self._inputs = [Path(source).absolute() for source in inputs]
        self.warnings = [
            *(f"{label(row)}: {row['status']}: {row['reason']}" for row in rows if row["status"] != "ok"),
            *warnings,
        ]
        """What could not be analysed, and what limits the rest."""

    @property
    def complete(self) -> bool:
        """False if something failed, or a cipher could be analysed in none of its modes."""
        done = {row["cipher"] for row in measured(self._rows)}
        return all(row["status"] != "failed" and row["cipher"] in done for row in self._rows)

    def rows(self) -> list[Row]:
        """The rows of `--format json`."""
        return copy.deepcopy(self._rows)

    def save(self, path: StrPath) -> Path:
        """Write the HTML page, and each figure and table as a file. Returns where the page is.

        For `name.html` the files go in `name-files`. Any other path is a folder for them and for `report.html`.
        """
        page, folder = check_place(path, self._inputs)
        publish(self._document(), page, folder, self._inputs)
        return page

    def _document(self) -> "Document":
        from cipherbench._report.document import Code, Document, Finding, Note, Section, Tabular

        sections = [Section("Warnings", [Note(warning) for warning in self.warnings])]
        for part in self._parts:
            blocks: list[Block] = [Tabular(part.title, part.title, part.table)] if part.table else []
            blocks += [Finding(reason, label=topic) for topic, reason in part.reasons.items()]
            blocks += [*part.notes, *([Code(part.code)] if part.code else []), *(part.draw() if part.draw else [])]
            sections.append(Section(part.title, blocks))
        return Document(self._title, self._subtitle, sections, {"rows.json": self._render("json").encode()})

    def _render(self, form: str) -> str:
        if form in ("json", "csv"):
            return render(form, self._rows, Table([], []))
        return "\n".join(render(form, self._rows, part.table) for part in self._parts if part.table)

    def _screen(self) -> Iterator[RenderableType]:
        yield plain(self._title, "bold")
        yield plain(self._subtitle, "dim")
        for part in self._parts:
            if part.table or part.lines or part.code:
                yield Text()
                yield plain(part.title, "bold underline")
            if table := part.table:
                cells = ([plain(cell, _STYLES.get(cell, "")) for cell in row] for row in table.rows)
                yield grid(table.columns, cells, table.numeric)
                yield Text()
            yield from map(plain, part.lines)
            if part.code:
                yield Text("\n" + part.code.rstrip(), no_wrap=True, overflow="ignore")

    def _show(self, screen: Console) -> None:
        # Outside a group, Rich would wrap the code, which then would not run when copied.
        screen.print(Group(*self._screen()), crop=False)

    def __repr__(self) -> str:
        text = io.StringIO()
        self._show(Console(file=text, width=80, color_system=None, force_jupyter=False))
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        def tagged(tag: str, *texts: str) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts if text)

        shown = tagged("h3", self._title) + tagged("p", *(f"Warning: {warning}" for warning in self.warnings))
        for part in self._parts:
            if body := (part.table.to_html() if part.table else "") + tagged("p", *part.lines):
                shown += tagged("h4", part.title) + body + tagged("pre", part.code)
        return shown


def check_place(path: StrPath, inputs: Sequence[StrPath]) -> tuple[Path, Path]:
    """The page and the folder of figures that an output path stands for, if they can be written. Nothing is made."""
    path, sources = Path(path), list(map(Path, inputs))
    is_page = path.suffix.lower() in (".html", ".htm")
    page, folder = (path, path.with_name(f"{path.stem}-files")) if is_page else (path / "report.html", path)
    if is_page or not folder.is_dir():
        check_outputs(path, inputs=sources)
    if folder.exists():
        check_outputs(page, folder, sources)
    return page, folder


def charts(analysis: str, function: str, *arguments: object) -> Callable[[], Iterable["Block"]]:
    """A call to a function of the analysis's `_charts` module, put off because Altair is slow to import."""
    return lambda: getattr(import_module(f"{__package__}.{analysis}_charts"), function)(*arguments)


def label(row: Row, *, mode: bool = True) -> str:
    """A row's name, as short as still tells it apart."""
    if row.get("control"):
        return f"({row['cipher']})"
    known = CIPHERS.get(row["cipher"])
    words = [row["cipher"]]
    if row["key_bits"] not in (None, known.default_key_bits if known else 128):
        words.append(str(row["key_bits"]))
    if mode and row["mode"] not in (None, "stream", "aead"):
        words.append(row["mode"])
    return "-".join(words) + " plug-in" * bool(known and "plugin" in row)


def shows_modes(rows: Iterable[Row]) -> bool:
    """False if the rows are of the ciphers alone, with ECB standing for a bare block cipher."""
    return any(row["mode"] not in (None, "ecb", "stream", "aead") for row in rows)


def measured(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row["status"] == "ok"]


def featured(rows: Iterable[Row]) -> list[Row]:
    """The ciphers that get the bulkier figures: all of a few, or else the first and the user's own."""
    ciphers = [row for row in measured(rows) if not row["control"]]
    if len(ciphers) <= _FEATURED:
        return ciphers
    return [row for row in ciphers if row["cipher"] == ciphers[0]["cipher"] or row["standing"] in (None, "unreviewed")]


def tabulate(rows: Iterable[Row], columns: Mapping[str, Callable[[Row], str]], *, mode: bool = True) -> Table:
    """A line for each measured row. Columns that start with `<` hold words, not figures."""
    names = [name.removeprefix("<") for name in columns]
    lines = [[label(row, mode=mode), *(cell(row) for cell in columns.values())] for row in measured(rows)]
    return Table(["cipher", *names], lines, [name for name in columns if not name.startswith("<")])


def number(name: str, form: str) -> Callable[[Row], str]:
    """A column of figures. A field that a row lacks does not apply to it; None is undefined."""
    return lambda row: "-" if name not in row else "undefined" if row[name] is None else format(row[name], form)


def standing(row: Row) -> str:
    return row["standing"] or ("control" if row["control"] else "unreviewed")


def outcome(row: Row) -> str:
    return {True: "pass", False: "flagged", None: "undefined"}[row["passed"]]


def flags(rows: Iterable[Row], *, mode: bool = True) -> list[str]:
    """Which tests flagged which ciphers, with like cases on one line."""
    alike: dict[str, list[str]] = {}
    for row in measured(rows):
        if row["flagged_by"] and not row["control"]:
            alike.setdefault(", ".join(row["flagged_by"]), []).append(label(row, mode=mode))
    return [f"Flagged by {tests}: {', '.join(names)}." for tests, names in alike.items()]


def controls_note(seeded: bool) -> str:
    source = "seeded random bytes" if seeded else "the system's random bytes"
    return f"The controls are in brackets: {source} should pass, but for 1 time in 1,000, and the rest should not."
