"""A run on one screen."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from cipherbench._present.cases import conditions, leaders, margin, varying, verdict
from cipherbench._present.fleet import fleet_screen
from cipherbench._present.terminal import STANDING_STYLES, grid, plain, standing
from cipherbench._results.doubts import cipher_label
from cipherbench._results.fleet import Fleet, pools
from cipherbench._results.hosts import some
from cipherbench._results.prices import Prices
from cipherbench._results.record import CaseRecord
from cipherbench._results.summary import Estimate, Group, Setting, Summary
from cipherbench._units import figure, rough_size

_SCREEN_ROWS = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"


def screen(
    summary: Summary, width: int, *, everything: bool = False, prices: Prices | None = None
) -> Iterator[RenderableType]:
    """Every case if they are few or `everything` is wanted; otherwise each cipher's best, and each setting's winner."""
    groups = list(summary.groups.values())
    if listed := everything or not groups or len(summary.run.cases) <= _SCREEN_ROWS:
        for setting, unmeasured in summary.unmeasured().items():
            yield _heading(summary, setting)
            if group := summary.groups.get(setting):
                yield _every_case(group, width)
            yield from _unmeasured(unmeasured)
            yield from (plain(verdict(group)), "") if group else [""]
    elif len(pools(summary.run)) == 1:
        groups = [group for group in groups if not group.members[0].case.common] or groups
        chief = max(groups, key=lambda group: summary.inputs[group.setting.input].measured_bytes)
        shown = groups if sum(len(_by_cipher(group)) for group in groups) <= _SCREEN_ROWS else [chief]
        for group in shown:
            yield from (_heading(summary, group.setting), _best_of_each(group, width), plain(verdict(group)), "")
        if others := [group for group in groups if group not in shown]:
            yield from (_winners(summary, others), "")
    if prices or len(summary.run.hosts) > 1:
        yield from fleet_screen(Fleet([summary], prices))
    if not listed:
        tally = ", ".join(f"{n:,} {status}" for status, n in Counter(c.status for c in summary.run.cases).items())
        yield plain(f"Cases: {tally}. --all or --format shows each one.", "dim")
    interpreted = dict.fromkeys(each.case.cipher for each in summary.estimates if each.case.interpreted)
    if interpreted and not all(each.case.interpreted for each in summary.estimates):
        yield plain(f"This compares interpreted code ({', '.join(interpreted)}) with compiled code.")
    if groups:
        ranks = " Ranks are provisional." if summary.provisional else ""
        key = "± is a 95% interval for this run only; = marks a tie; bars are logarithmic."
        if text := (key * (listed or len(pools(summary.run)) == 1) + ranks).strip():
            yield plain(text, "dim")
    hosts = summary.run.hosts
    processors = some(host.processor for host in hosts)
    yield plain(f"Measured on {f'{len(hosts):,} hosts: ' * (len(hosts) > 1)}{processors}.", "dim")


def _heading(summary: Summary, setting: Setting) -> Text:
    source, words = summary.inputs[setting.input], conditions(setting)
    size = rough_size(source.bytes)
    if source.measured_bytes < source.bytes:
        words["input"] += f", first {rough_size(source.measured_bytes)} of {size}"
    elif source.files:
        words["input"] += f", {size}"
    if len(summary.run.hosts) > 1:
        words["input"] += f" on {setting.host}"
    how = ", ".join(words[name] for name in ("scope", "start", "threads", "calls"))
    return Text.assemble(plain(f"{words['input']}: {setting.operation}", "bold"), plain(f", {how}"))


def _speeds(estimates: Sequence[Estimate | None]) -> list[str]:
    """A column of rates with their margins, lined up."""
    rates = [figure(estimate.rate) if estimate else "-" for estimate in estimates]
    width = max(map(len, rates))
    return [f"{rate:>{width}} {margin(each) if each else '':5}" for rate, each in zip(rates, estimates, strict=True)]


def _ranked(group: Group, bests: Sequence[Estimate], columns: dict[str, list[str]], width: int) -> RenderableType:
    """`bests` in order of rank, with more `columns`, and bars in whatever room is left."""
    ranks = [group.rank(best, bests) for best in bests]
    tied = [any(other is not best and group.tie(best, other) for other in bests) for best in bests]
    digits = len(str(max(ranks)))
    table: dict[str, Sequence[Text | str]] = {
        "#".rjust(digits): [f"{rank:>{digits}}{'=' * tie}" for rank, tie in zip(ranks, tied, strict=True)],
        "cipher": [cipher_label(best.case) for best in bests],
        "standing": [standing(best.case.standing) for best in bests],
        **columns,
    }
    room = min(24, width - sum(1 + max(map(len, [name, *cells])) for name, cells in table.items()) - 1)
    if room >= 4:
        table[""] = _bars(bests, room)
    rows = sorted(zip(ranks, zip(*table.values(), strict=True), strict=True), key=lambda ranked: ranked[0])
    return grid(list(table), [row for _, row in rows])


def _bars(bests: Sequence[Estimate], room: int) -> list[Text]:
    """Speeds span decades, so the scale is logarithmic, and starts at a third of the slowest."""
    floor = min(best.rate for best in bests) / 3
    span = math.log(max(best.rate for best in bests) / floor)
    bars = []
    for best in bests:
        whole, part = divmod(round(8 * room * math.log(best.rate / floor) / span), 8)
        bars.append(plain(("█" * whole + _EIGHTHS[part]).rstrip(), STANDING_STYLES.get(best.case.standing, "magenta")))
    return bars


def _every_case(group: Group, width: int) -> RenderableType:
    columns = {"provider": [member.case.provider for member in group.members], "MB/s": _speeds(group.members)}
    return _ranked(group, group.members, columns, width)


def _unmeasured(cases: Sequence[CaseRecord]) -> Iterator[Text]:
    for case in cases:
        style = "red" if case.status == "failed" else "dim"
        yield plain(f"{case.status}: {cipher_label(case)} from {case.provider}: {case.reason}", style)


def _by_cipher(group: Group) -> list[list[Estimate]]:
    """The members by cipher, key size and mode; the fastest first at both levels."""
    alike: dict[str, list[Estimate]] = {}
    for member in group.members:
        alike.setdefault(cipher_label(member.case), []).append(member)
    return list(alike.values())


def _best_of_each(group: Group, width: int) -> RenderableType:
    ciphers = _by_cipher(group)

    def fastest(native: bool) -> list[Estimate | None]:
        sides = ([each for each in members if each.case.provider.startswith("native") == native] for members in ciphers)
        return [side[0] if side else None for side in sides]

    ours, theirs = fastest(native=True), fastest(native=False)
    level = [bool(one and other and group.tie(one, other)) for one, other in zip(ours, theirs, strict=True)]
    columns = {
        "library": [each.case.provider if each else "-" for each in theirs],
        "its MB/s": [speed + "=" * tie for speed, tie in zip(_speeds(theirs), level, strict=True)],
        "native MB/s": _speeds(ours),
    }
    return _ranked(group, [members[0] for members in ciphers], columns, width)


def _winners(summary: Summary, groups: Sequence[Group]) -> RenderableType:
    """The fastest case in each of `groups`, with the fastest recommended one under it."""
    shown = varying(summary)
    rows: list[list[Text | str]] = []
    for group in groups[:_SCREEN_ROWS]:
        where = ", ".join(conditions(group.setting)[name] for name in shown)
        for best, ties in {
            found[0]: found[1:] for found in (leaders(group), leaders(group, "recommended")) if found
        }.items():
            speed = "= " * bool(ties) + figure(best.rate)
            rows.append([where, cipher_label(best.case), standing(best.case.standing), best.case.provider, speed])
            where = ""
    if len(groups) > _SCREEN_ROWS:
        rows.append([f"and {len(groups) - _SCREEN_ROWS:,} more"])
    return grid(["also measured", "fastest", "standing", "provider", "MB/s"], rows, ["MB/s"])
