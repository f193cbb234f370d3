"""The words and the table that describe a run's cases."""

from collections.abc import Iterable

from cipherbench._present.formats import Table, with_interval
from cipherbench._results.doubts import cipher_label
from cipherbench._results.record import CaseRecord
from cipherbench._results.summary import Estimate, Group, Setting, Summary, setting_of
from cipherbench._units import count, exact_size, figure

SCOPES = {"memory": "in memory", "file": "file to file"}


def margin(estimate: Estimate) -> str:
    """`±1.2%`: the longer arm of the 95% interval."""
    percent = 100 * estimate.margin
    return f"±{percent:.0f}%" if percent >= 9.95 else f"±{max(percent, 0.1):.1f}%"


def provider_label(case: CaseRecord) -> str:
    return f"{case.provider} (interpreted)" if case.interpreted else case.provider


def named(case: CaseRecord) -> str:
    """For a sentence."""
    return f"{cipher_label(case)} ({case.standing}) from {case.provider}"


def conditions(setting: Setting) -> dict[str, str]:
    """Each part of a setting, in words."""
    return {
        "host": setting.host,
        "input": setting.input,
        "operation": setting.operation,
        "scope": SCOPES.get(setting.scope, setting.scope),
        "start": "cold" if setting.cold else "warm",
        "threads": count(setting.threads, "thread"),
        "calls": f"{exact_size(setting.call_size)} calls",
    }


def varying(summary: Summary) -> list[str]:
    """The conditions that are needed to tell the run's settings apart."""
    return distinguishing(dict.fromkeys(map(setting_of, summary.run.cases)))


def distinguishing(every: Iterable[Setting]) -> list[str]:
    settings = list(map(conditions, every))
    names = [name for name in settings[0] if len({setting[name] for setting in settings}) > 1] if settings else []
    # A small input's calls are smaller only because it is.
    one_size = len({(setting["input"], setting["calls"]) for setting in settings}) == len(
        {each["input"] for each in settings}
    )
    return [name for name in names if not (name == "calls" and one_size)]


def leaders(group: Group, standing: str | None = None) -> list[Estimate]:
    """The fastest case, of one standing if given, followed by those that tie with it."""
    members = [member for member in group.members if standing in (None, member.case.standing)]
    unbeaten = next((member for member in members if group.rank(member, members) == 1), None)
    return [member for member in members if group.tie(member, unbeaten)] if unbeaten else members[:1]


def verdict(group: Group) -> str:
    """Sentences naming the fastest case, and the fastest that is recommended."""

    def name(found: list[Estimate], standing: bool) -> str:
        best, *ties = found
        tied = ""
        if ties:
            more = f" and {len(ties) - 1} more" if len(ties) > 1 else ""
            tied = f", tied with {cipher_label(ties[0].case)} from {ties[0].case.provider}{more}"
        note = f" ({best.case.standing})" if standing else ""
        return f"{cipher_label(best.case)}{note} from {best.case.provider}, at {figure(best.rate)} MB/s{tied}"

    fastest, safe = leaders(group), leaders(group, "recommended")
    first = f"Fastest: {name(fastest, standing=True)}."
    if not safe:
        return f"{first} No recommended cipher was measured; aes-gcm and chacha20-poly1305 are two."
    if safe[0] is fastest[0]:
        return first
    return f"{first} Fastest that is recommended: {name(safe, standing=False)}."


def case_table(summary: Summary) -> Table:
    """Every case, for a document: ranked cases first within each setting."""
    shown = list(dict.fromkeys([*varying(summary), "input", "operation", "scope"]))
    shown.sort(key=list(conditions(setting_of(summary.run.cases[0]))).index if summary.run.cases else None)
    rows = []
    for setting, others in summary.unmeasured().items():
        where = [conditions(setting)[name] for name in shown]
        if group := summary.groups.get(setting):
            for member in group.members:
                case = member.case
                rank = f"{group.rank(member)}{' (provisional)' * summary.provisional}"
                speed = [*with_interval(member.rate, member.low, member.high), rank]
                rows.append([*where, cipher_label(case), case.standing, provider_label(case), *speed, case.status])
        for case in others:
            status = f"{case.status}: {case.reason}"
            rows.append([*where, cipher_label(case), case.standing, case.provider, "", "", "", status])
    numeric = ["MB/s", "95% interval (this run)", "rank"]
    return Table([*shown, "cipher", "standing", "provider", *numeric, "status"], rows, numeric)
