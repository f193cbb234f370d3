"""The part of a run that charts and findings show. However large the run, that part stays small."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from cipherbench._present.cases import conditions, varying
from cipherbench._present.cases import named as named
from cipherbench._present.formats import precise
from cipherbench._report.axes import Label
from cipherbench._results.contenders import Series, across_inputs, line_up, remoteness, series_of
from cipherbench._results.doubts import cipher_label
from cipherbench._results.record import CaseRecord
from cipherbench._results.summary import Estimate, Setting, Summary, setting_of
from cipherbench._units import count, rough_size

MAX_ROWS = 26
# Lines, and a table's columns, run out of room sooner than rows do.
MAX_LINES = 13
_ROUNDS_FOR_INTERVAL = 6
_DOING = {"encrypt": "encrypting", "decrypt": "decrypting"}


def label(case: CaseRecord, name: str | None = None) -> Label:
    return Label(name or cipher_label(case), f"{case.provider} · {case.standing}", case.cipher)


def labels(rows: Iterable[Series]) -> list[Label]:
    return [label(series[0].case) for series in rows]


def speed(estimate: Estimate) -> str:
    rate, low, high = precise(estimate.rate, estimate.low, estimate.high)
    if len(estimate.rates) < _ROUNDS_FOR_INTERVAL:
        return f"{rate} MB/s (from only {count(len(estimate.rates), 'sample')})"
    return f"{rate} MB/s (95% interval {low} to {high})"


class View:
    """`estimates`, of which there is at least one, with the setting that matters most among them."""

    def __init__(self, summary: Summary, estimates: Sequence[Estimate]) -> None:
        self.summary, self.estimates = summary, estimates
        self.setting = self.foremost(setting_of(estimate.case) for estimate in estimates)
        self.members = [estimate for estimate in estimates if setting_of(estimate.case) == self.setting]

    def foremost(self, settings: Iterable[Setting]) -> Setting:
        """The plainest on the first host."""
        hosts = {host.name: index for index, host in enumerate(self.summary.run.hosts)}
        inputs = self.summary.inputs
        return min(dict.fromkeys(settings), key=lambda each: (hosts[each.host], remoteness(each, inputs[each.input])))

    @cached_property
    def varying(self) -> list[str]:
        return varying(self.summary)

    @cached_property
    def rows(self) -> tuple[list[Series], str]:
        """The setting's cases, and a sentence on how they were chosen."""
        return line_up(series_of(self.members), MAX_ROWS)

    @cached_property
    def few_rows(self) -> tuple[list[Series], str]:
        return line_up(series_of(self.members), MAX_LINES)

    @cached_property
    def sweeps(self) -> dict[Setting, list[Estimate]]:
        return across_inputs(self.summary, self.estimates)

    @cached_property
    def sweep(self) -> Setting:
        """The setting, over all inputs."""
        holding = (key for key, estimates in self.sweeps.items() if self.members[0] in estimates)
        return max(holding, key=lambda key: key.call_size)

    def both_ways(self, sweep: Setting, room: int = MAX_LINES) -> tuple[list[Series], str]:
        """Series over all inputs and both directions, so that a cipher keeps its provider throughout."""
        ways = (self.sweeps.get(sweep._replace(operation=operation), []) for operation in _DOING)
        return line_up(series_of([each for way in ways for each in way] or self.sweeps[sweep]), room)

    def input_name(self, name: str) -> str:
        source = self.summary.inputs[name]
        if source.measured_bytes < source.bytes:
            return f"the first {rough_size(source.measured_bytes)} of {name}"
        return f"{name}, {rough_size(source.bytes)}" if source.files else name

    def describe(self, setting: Setting, without: Collection[str] = ()) -> str:
        """`Encrypting random 1 MiB: in memory, warm, 1 thread, 64 KiB calls`, less the fields named in `without`."""
        words = conditions(setting)
        what = [_DOING.get(setting.operation, setting.operation)] * ("operation" not in without)
        if setting.input and "input" not in without:
            what.append(self.input_name(setting.input) if what else f"input: {self.input_name(setting.input)}")
        if not setting.input:
            words["calls"] = f"calls of up to {words['calls'].removesuffix(' calls')}"
        parts = {"scope": "scope", "cold": "start", "threads": "threads", "call_size": "calls"}
        how = [words[part] for field, part in parts.items() if field not in without]
        how += [f"on {setting.host}"] * (len(self.summary.run.hosts) > 1)
        text = (
            (", " if setting.input and "input" not in without else " ").join([" ".join(what), ", ".join(how)]).strip()
        )
        return text[0].upper() + text[1:]
