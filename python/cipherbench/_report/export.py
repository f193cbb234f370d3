"""A document as separate files: each figure and table in each format, and a LaTeX chapter that uses them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cipherbench._present.formats import Table, latex
from cipherbench._report.document import Block, Code, Document, Facts, Figure, Finding, Gallery, Note, Tabular, slug
from cipherbench._report.output import MAIN, SIGNATURE

_ROWS_A_PAGE = 40
_COLUMNS_A_PAGE = 8
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def files(document: Document) -> dict[str, bytes]:
    """The export's contents, by relative path."""
    return {path: make() for path, make in makers(document).items()}


def makers(document: Document) -> dict[str, Callable[[], bytes]]:
    """For each path of the export, a call that makes its contents."""
    found: dict[str, Callable[[], bytes]] = {}
    for block in document.blocks():
        if isinstance(block, Figure):
            found |= {f"figures/{block.name}.{form}": partial(_drawn, block, form) for form in ("svg", "png", "pdf")}
        elif isinstance(block, Gallery):
            pictures = zip(_picture_paths(block), block.pictures, strict=True)
            found |= {path: partial(_encoded, picture.png) for path, picture in pictures}
        elif isinstance(block, Tabular):
            texts = {"csv": block.table.to_csv, "md": block.table.to_markdown, "tex": block.table.to_latex}
            found |= {f"tables/{block.name}.{ending}": partial(_encoded, text) for ending, text in texts.items()}
    chapter = cache(lambda: "\n\n".join(_chapter(document)) + "\n")
    found |= {name: partial(_encoded, item) for name, item in document.attachments.items()}
    # The main file comes first: it marks the folder as an export, even one that was cut short.
    return {MAIN: lambda: _main(document, chapter()).encode(), "chapter.tex": partial(_encoded, chapter), **found}


def _drawn(figure: Figure, form: str) -> bytes:
    drawing = figure.drawing
    return {"svg": drawing.svg, "png": drawing.png, "pdf": drawing.pdf}[form]()


def _encoded(item: bytes | Callable[[], str]) -> bytes:
    return item().encode() if callable(item) else item


def _picture_paths(gallery: Gallery) -> list[str]:
    return [f"figures/{gallery.name}-{n}-{slug(picture.label)}.png" for n, picture in enumerate(gallery.pictures, 1)]


def _main(document: Document, chapter: str) -> str:
    title, subtitle = latex(document.title), latex(document.subtitle)
    stand_ins = [
        rf"\ifcsname u8:\detokenize{{{letter}}}\endcsname\else"
        rf"\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{[U+{ord(letter):04X}]}}\fi"
        for letter in sorted(set(title + subtitle + chapter))
        if not letter.isascii()
    ]
    lines = [
        f"% {SIGNATURE}",
        r"\documentclass{article}",
        r"\usepackage[margin=0.65in]{geometry}",
        r"\usepackage{booktabs,graphicx,iftex}",
        "% pdfLaTeX stops at a letter that it has no font for. These lines print its code point instead.",
        r"\ifPDFTeX\usepackage[T1]{fontenc}",
        *stand_ins,
        r"\fi",
        rf"\title{{{title}}}\author{{}}\date{{\small {subtitle}}}",
        r"\begin{document}\sloppy\maketitle",
        r"\input{chapter}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _chapter(document: Document) -> Iterator[str]:
    yield "% Needs the packages booktabs and graphicx. main.tex shows it on its own."
    for section in document.sections:
        if parts := [part for block in section.blocks for part in _block(block)]:
            # A fresh page keeps each section's figures with its heading.
            yield r"\clearpage" * (section is not document.sections[0]) + rf"\section{{{latex(section.title)}}}"
            yield from parts


def _float(kind: str, block: Figure | Gallery | Tabular, body: str, label: str) -> str:
    caption = rf"\caption{{{latex(f'{block.title}. {block.caption}'.strip())}}}\label{{{kind[:3]}:{label}}}"
    parts = [caption, r"\smallskip", body] if kind == "table" else [body, caption]
    return "\n".join([rf"\begin{{{kind}}}[!htbp]\centering", *parts, rf"\end{{{kind}}}"])


def _block(block: Block) -> Iterator[str]:
    match block:
        case str():
            yield latex(block)
        case Finding(text, tags, label):
            lead = rf"\paragraph{{{latex(label)}.}} " if label else ""
            yield lead + latex(text) + (rf" \emph{{({latex('; '.join(tags))})}}" if tags else "")
        case Note(text):
            yield rf"\medskip\noindent\emph{{{latex(text)}}}"
        case Code(text):
            lines = "\\par\n".join(map(latex, text.split("\n")))
            yield rf"\begin{{flushleft}}\small\ttfamily {lines}\end{{flushleft}}"
        case Facts(items):
            entries = [rf"\item[{{{latex(name)}}}] {latex(value)}" for name, value in items.items()]
            yield "\n".join([r"\begin{description}", *entries, r"\end{description}"])
        case Figure():
            yield _float(
                "figure", block, rf"{_SHRINK_TO_FIT}{{\includegraphics{{figures/{block.name}.pdf}}}}", block.name
            )
        case Gallery():
            cells = [
                rf"\parbox[t]{{{0.94 / block.columns:.2f}\linewidth}}{{\centering\includegraphics"
                rf"[width=\linewidth,height=\linewidth,keepaspectratio]{{{path}}}"
                rf"\par\small {latex(picture.label)}\medskip}}"
                for path, picture in zip(_picture_paths(block), block.pictures, strict=True)
            ]
            yield _float("figure", block, "\n".join(cells), block.name)
        case Tabular(table=table, folded=False):
            for number, part in enumerate(_pages(table)):
                body = f"\\small{_SHRINK_TO_FIT}{{%\n{part.to_latex()}}}"
                shown = replace(block, title=f"{block.title}, continued", caption="") if number else block
                yield _float("table", shown, body, f"{block.name}:{number + 1}" if number else block.name)


def _pages(table: Table) -> Iterator[Table]:
    """Pieces that each fit a page. Many columns of figures are shared out, and the columns that name a row repeat."""
    figures = [n for n, column in enumerate(table.columns) if column in table.numeric]
    pieces = math.ceil(len(figures) / _COLUMNS_A_PAGE) or 1
    for share in np.array_split(figures, pieces):
        kept = [n for n in range(len(table.columns)) if n in share or n not in figures]
        (columns,), rows, footer = (
            [[row[n] for n in kept if n < len(row)] for row in part]
            for part in ([table.columns], table.rows, table.footer)
        )
        for start in range(0, len(rows), _ROWS_A_PAGE):
            end = start + _ROWS_A_PAGE
            yield Table(columns, rows[start:end], table.numeric, footer if end >= len(rows) else ())
