"""A run's raw samples as tidy rows."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from cipherbench._results.record import CaseRecord, RunRecord, Sample

# What names a case.
CASE_FIELDS = (
    *("provider", "cipher", "mode", "key_bits", "padding", "standing", "operation", "input"),
    *("host", "scope", "cold", "threads", "call_size"),
)
SAMPLE_COLUMNS = [*CASE_FIELDS, "status", "round", *Sample._fields, "mb_per_s"]
case_key: Callable[[CaseRecord], tuple[object, ...]] = attrgetter(*CASE_FIELDS)


def sample_rows(run: RunRecord, cell: Callable[[object], object] = lambda value: value) -> Iterator[list[object]]:
    """A row for each sample, with its case's names passed through `cell`."""
    for case in run.cases:
        names = [cell(getattr(case, name)) for name in (*CASE_FIELDS, "status")]
        for number, sample in enumerate(case.samples, 1):
            yield [*names, number, *sample, sample.bytes * 1000 / sample.ns]
