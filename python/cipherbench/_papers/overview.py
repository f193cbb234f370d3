"""The verdicts at a glance, for the terminal and for the top of the report."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from cipherbench._papers.factors import Meeting, summary
from cipherbench._papers.model import WAYS
from cipherbench._papers.result import NAMES, Result
from cipherbench._present.formats import Table
from cipherbench._present.terminal import grid, plain
from cipherbench._units import count

_STYLES = {"confirmed": "green", "refuted": "red", "inconclusive": "yellow", "untestable": "dim"}


def headline(results: Sequence[Result], effort: str) -> dict[str, str]:
    """A few sentences, each under its label."""
    pairs, lines = [pair for result in results for pair in result.verdicts], {}
    for index, way in enumerate(WAYS):
        tally = Counter(pair[index].verdict for pair in pairs)
        counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in _STYLES if tally[verdict])
        lines[NAMES[way].capitalize()] = f"Of {count(len(pairs), 'claim')}: {counts}."
    if turned := [a for a, b in pairs if {a.verdict, b.verdict} == {"confirmed", "refuted"}]:
        names = ", ".join(f"{each.paper} {each.claim.number}" for each in turned)
        lines["It depends"] = (
            f"How the ciphers are run decides {count(len(turned), 'claim')}, true one way and false the other: {names}."
        )
    if scaled := [f"{x.paper.name} at scale {x.record.scale:g}" for x in results if x.record.scale < 1 and x.resized]:
        lines["Scale"] = f"Inputs were shrunk for {', '.join(scaled)}."
    if effort == "quick":
        lines["Provisional"] = "These verdicts rest on the few rounds of quick effort."
    return lines


def verdict_table(results: Sequence[Result]) -> Table:
    rows = [
        [result.paper.name, str(pair[0].claim.number), pair[0].claim.text, *(each.verdict for each in pair)]
        for result in results
        for pair in result.verdicts
    ]
    return Table(["paper", "claim", "statement", *(NAMES[way] for way in WAYS)], rows, ["claim"])


def screen(results: Sequence[Result], meetings: Sequence[Meeting], effort: str) -> Iterator[RenderableType]:
    for result in results:
        table = verdict_table([result])
        rows = ([plain(cell, _STYLES.get(cell, "")) for cell in row[1:]] for row in table.rows)
        shown = grid(["", "claim", *table.columns[3:]], rows, [""])
        shown.expand, shown.columns[1].ratio = True, 1
        for column in shown.columns[2:]:
            column.width = len("inconclusive")
        yield Text.assemble(plain(result.paper.name, "bold underline"), "  ", plain(result.paper.about.title, "dim"))
        yield shown
        yield from (plain(f"Note: {remark}.", "dim") for remark in result.remarks())
        yield Text()
    lines = headline(results, effort) | ({"AES or Blowfish": summary(meetings)} if meetings else {})
    yield from (Text.assemble(plain(f"{label}: ", "bold"), plain(text)) for label, text in lines.items())
