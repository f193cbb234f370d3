"""Runs as a document."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from cipherbench._errors import UsageError, choose, unknown
from cipherbench._present.cases import conditions
from cipherbench._present.fleet import Overview
from cipherbench._present.formats import Table, latex, precise, printable
from cipherbench._report import findings, fleet, inference, methods, tables
from cipherbench._report.charts import CHARTS, FACTOR_CHARTS
from cipherbench._report.document import Block, Code, Document, Figure, Finding, Note, Section, Tabular
from cipherbench._report.drawing import Chart
from cipherbench._report.theme import themed
from cipherbench._report.view import View
from cipherbench._results.comparison import Comparison
from cipherbench._results.doubts import cipher_label, doubts
from cipherbench._results.fleet import Fleet, as_one_host, pool_name, pools, several_machines
from cipherbench._results.hosts import some
from cipherbench._results.prices import Prices
from cipherbench._results.samples import CASE_FIELDS
from cipherbench._results.summary import Summary, setting_of

_WARNINGS_SHOWN = 8
# Past these, a page of many hosts would be too large to open.
_MAX_LISTED_CASES = 20_000
_MAX_DETAILED_RUNS = 8


def _hosts_chart(view: View) -> Figure | None:
    chosen = Fleet([Summary(view.summary.run.model_copy(update={"cases": [each.case for each in view.estimates]}))])
    return fleet.chart(Overview(chosen)) if chosen.settings else None


_CHARTS = CHARTS | {"hosts": _hosts_chart}


def chart(summary: Summary, name: str, where: Mapping[str, object]) -> Chart:
    """The chart called `name`, of the cases whose fields have the values in `where`."""
    name, estimates = choose("chart", name.replace("_", "-"), _CHARTS), summary.estimates
    if not estimates:
        raise UsageError("this run has no measured case to chart", "`run.warnings` says why")
    for field, wanted in where.items():
        if field not in CASE_FIELDS:
            raise unknown("field", field, CASE_FIELDS)
        choices = dict.fromkeys(repr(getattr(each.case, field)) for each in estimates)
        values = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
        if not (estimates := [each for each in estimates if getattr(each.case, field) in values]):
            raise UsageError(f"no measured case has {field}={wanted!r}", f"choose from {', '.join(list(choices)[:20])}")
    view = View(summary, estimates)
    if not (figure := _CHARTS[name](view)):
        possible = ", ".join(other for other, make in _CHARTS.items() if make(view))
        raise UsageError(f"these cases have no data for the chart {name!r}", f"choose from {possible}")
    drawn: Chart = themed(figure.chart).properties(description=printable(f"{figure.title}. {figure.caption}"))
    return drawn


def _notes(warnings: Sequence[str]) -> list[Block]:
    sentences = [f"Warning: {warning.removesuffix('.')}." for warning in warnings]
    notes: list[Block] = [Note(sentence) for sentence in sentences[:_WARNINGS_SHOWN]]
    if len(sentences) > _WARNINGS_SHOWN:
        notes.append(Tabular("warnings", "Every warning", Table(["warning"], [[s] for s in sentences]), folded=True))
    return notes


def _results(summary: Summary) -> tuple[list[Finding], list[Section]]:
    """For a run of one host."""
    found: list[Finding] = []
    results: list[Section] = []
    if summary.estimates:
        view = View(summary, summary.estimates)

        def figures(*names: str) -> list[Block]:
            return [figure for name in names if (figure := CHARTS[name](view))]

        parts = inference.order_over_inputs(view), inference.time_against_size(view), inference.what_matters(view)
        order, size, matters = parts
        found = [*findings.speeds(view), *(finding for part in parts for finding in part.findings)]
        if summary.provisional:
            found = [replace(each, tags=[*each.tags, "provisional"]) if each.tags else each for each in found]
        results = [
            Section("Speed", [*figures("throughput", "providers"), tables.winners(summary)]),
            Section("By input", [*figures("time", "size"), *tables.by_input(view), *size.blocks]),
            Section("Ranking", order.blocks),
            Section("What matters", [*figures(*FACTOR_CHARTS), *matters.blocks]),
            Section("Other costs", figures("key-setup", "size-ratio", "cpu", "memory")),
            Section("Samples", figures("distribution", "course")),
        ]
    return found, results


def _first_site(summary: Summary) -> list[Section]:
    """The results in full for one host, or one set of hosts that shared the study."""
    measured = {each.case.host for each in summary.estimates if not each.case.common}
    every = pools(summary.run)
    if not (hosts := next((hosts for hosts in every if any(host.name in measured for host in hosts)), None)):
        return []
    found, results = _results(Summary(as_one_host(summary.run, hosts)))
    name = pool_name(hosts)
    lead = f"The sections down to “Samples” are for {some(host.name for host in hosts)}"
    lead += ", which shared the study." if len(hosts) > 1 else "."
    lead += " For another host, add --host NAME to cipherbench report." * (len(every) > 1)
    return [Section(f"On {name}", [lead, *found]), *results]


def _sections(summary: Summary, prices: Prices | None = None, *, alone: bool = True) -> list[Section]:
    """A run that is not `alone` leaves the host dimension to the section that joins it with the others."""
    run, several = summary.run, len(summary.run.hosts) > 1
    found, results = ([], _first_site(summary)) if several else _results(summary)
    if alone and (several or prices):
        overall, blocks = fleet.host_dimension(Fleet([summary], prices))
        found, results = [*found, *overall], [Section("Hosts", blocks), *results]
    stopped = Note("This run is incomplete: it was stopped early, and every figure and rank in it is provisional.")
    cases: list[Block]
    if several and len(run.cases) > _MAX_LISTED_CASES:
        cases = [f"{len(run.cases):,} cases are too many to list. Add --host NAME, or --format csv for them all."]
        cases += [table for table in tables.unmeasured(summary) if table.name == "failed"]
    else:
        cases = [*([tables.every_case(summary)] if summary.estimates else []), *tables.unmeasured(summary)]
    method: list[Block] = [methods.paragraph(summary)] if summary.estimates else []
    where = ["--cluster", "ADDRESS"] * several + ["--split"] * run.split
    method += [
        "To repeat the run:",
        Code(methods.command(run.study, *where)),
        "To cite the tool:",
        Code(methods.bibtex(run)),
    ]
    return [
        Section(
            "Findings", [*[stopped] * (not run.complete), *found, *findings.losses(summary), *_notes(doubts(summary))]
        ),
        *results,
        Section("All cases", cases),
        Section("Machine", [*methods.machines(run), tables.inputs(run)]),
        Section("Method", method),
    ]


def _attach(document: Document, summary: Summary, prefix: str = "") -> None:
    document.attachments |= {
        f"{prefix}samples.csv": partial(tables.samples_csv, summary.run),
        f"{prefix}methods.txt": lambda: printable(methods.paragraph(summary)) + "\n",
        f"{prefix}methods.tex": lambda: latex(methods.paragraph(summary)) + "\n",
        "cipherbench.bib": lambda: methods.bibtex(summary.run) + "\n",
    }


def report(runs: Sequence[tuple[str, Summary]], prices: Prices | None = None) -> Document:
    """Named runs. Several stand side by side, each with its own findings: their rounds are not paired."""
    if len(runs) == 1:
        summary = runs[0][1]
        document = Document("Cipher benchmark report", methods.subtitle(summary), _sections(summary, prices))
        _attach(document, summary)
        return document
    summaries = [summary for _, summary in runs]
    sections, detailed = [], runs
    if prices or several_machines(summaries):
        found, hosts = fleet.host_dimension(Fleet(summaries, prices))
        detailed = runs[:_MAX_DETAILED_RUNS]
        rest = f"Only the first {len(detailed)} runs are shown one by one below." * (len(detailed) < len(runs))
        warnings = [f"{name}: {each}" for name, summary in runs[len(detailed) :] for each in doubts(summary)]
        sections += [
            Section("Findings", [*found, *_notes(warnings)]),
            Section("Hosts", [*hosts, *filter(None, [rest])]),
        ]
    sections.append(Section("The runs", _side_by_side(detailed)))
    for number, (_, summary) in enumerate(detailed, 1):
        for section in _sections(summary, alone=False):
            blocks = [
                replace(block, name=f"run-{number}-{block.name}") if isinstance(block, Figure | Tabular) else block
                for block in section.blocks
            ]
            sections.append(Section(f"Run {number}: {section.title}", blocks))
    document = Document("Cipher benchmark report", f"{len(runs)} runs, side by side", sections)
    for number, (_, summary) in enumerate(runs, 1):
        _attach(document, summary, f"run-{number}-")
    return document


def _side_by_side(runs: Sequence[tuple[str, Summary]]) -> list[Block]:
    blocks: list[Block] = [
        "Each run is ranked on its own. Their rounds are not paired, and an interval does not cover the drift between "
        "runs, so nothing is ranked or pooled across them. To test one run against another, use cipherbench compare."
    ]
    cells: dict[tuple[str, ...], list[str]] = {}
    for index, (name, summary) in enumerate(runs):
        lead = [next(findings.speeds(View(summary, summary.estimates)))] if summary.estimates else []
        text = " ".join([f"{name}: {methods.subtitle(summary)}.", *(each.text for each in lead)])
        tags = [tag for each in lead for tag in each.tags] + ["provisional"] * summary.provisional
        blocks.append(Finding(text, tags, f"Run {index + 1}"))
        for each in summary.estimates:
            words = conditions(setting_of(each.case))
            # Runs made by hand on several machines line up; the hosts within one run stay apart.
            words["host"] *= len(summary.run.hosts) > 1
            key = (*words.values(), each.case.padding, cipher_label(each.case), each.case.standing, each.case.provider)
            cells.setdefault(key, [""] * len(runs))[index] = precise(each.rate, each.low, each.high)[0]
    for number, (_, summary) in enumerate(runs[1:], 2):
        if differences := list(Comparison(runs[0][1].run, summary.run).differences()):
            blocks.append(Note(f"From run 1 to run {number}, {'; '.join(differences)}."))
    if cells:
        names = [*words, "padding", "cipher", "standing", "provider"]
        always = ("input", "cipher", "standing", "provider")
        kept = [n for n, name in enumerate(names) if name in always or len({key[n] for key in cells}) > 1]
        numeric = [f"run {number}" for number in range(1, len(runs) + 1)]
        rows = [[*(key[n] for n in kept), *rates] for key, rates in cells.items()]
        table = Table([*(names[n] for n in kept), *numeric], rows, numeric)
        blocks.append(Tabular("runs", "Median MB/s in each run", table, folded=len(rows) > 2 * inference.OPEN_ROWS))
    return blocks
