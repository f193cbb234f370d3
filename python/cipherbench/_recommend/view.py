"""A recommendation in words, a table and a figure."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cipherbench._analysis.result import Part, Row
from cipherbench._catalog import CIPHERS
from cipherbench._present.formats import Table
from cipherbench._recommend.libraries import GCM, XCHACHA
from cipherbench._units import figure

if TYPE_CHECKING:
    from cipherbench._report.document import Block


def parts(rows: Sequence[Row], *, fips: bool, aes_hardware: bool) -> list[Part]:
    best = rows[0]
    title = f"Use {CIPHERS[best['cipher']].title} with a {best['key_bits']}-bit key, from {best['library']}"
    columns = ["rank", "cipher", "bits", "provider", "standing", "MB/s", "95% interval"]
    lines = [
        [
            *(str(row[field]) for field in ("rank", "cipher", "key_bits", "provider", "standing")),
            figure(row["mb_per_s"]),
            f"{figure(row['mb_per_s_low'])} to {figure(row['mb_per_s_high'])}",
        ]
        for row in rows
    ]
    note = "Encryption and decryption together. The intervals describe this run only."
    note += " The ranks are provisional." * best["provisional"]
    table = Table(columns, lines, ["rank", "bits", "MB/s", "95% interval"])
    return [
        Part(title, reasons=dict(_reasons(rows, fips, aes_hardware))),
        Part("The candidates", table, [note], partial(_chart, rows)),
        Part(f"In {best['language'].title().replace('script', 'Script')}", code=best["snippet"]),
    ]


def _reasons(rows: Sequence[Row], fips: bool, aes_hardware: bool) -> Iterator[tuple[str, str]]:
    best, *others = rows
    cipher = CIPHERS[best["cipher"]]
    yield "Safety", f"It detects tampering ({cipher.source}), and comes from an established library."
    speed = f"{figure(best['mb_per_s'])} MB/s"
    if ties := [_name(row) for row in others if row["rank"] == best["rank"]]:
        yield "Speed", f"At {speed}, no safe choice is faster here. It ties with {'; '.join(ties)}."
    elif others:
        lead = best["mb_per_s"] / others[0]["mb_per_s"]
        yield (
            "Speed",
            f"At {speed}, it is the fastest safe choice here: {lead:.2f} times as fast as {_name(others[0])}.",
        )
    else:
        yield "Speed", f"It is the only candidate here, at {speed}."
    if best["slowdown"] == 1:
        yield "Price", "Safety costs nothing: no cipher that was measured is faster."
    else:
        name = best["fastest_cipher"] + "-ctr" * (best["fastest_mode"] == "ctr")
        flaw = "does not meet the constraints" if best["fastest_mode"] == "aead" else "does not detect tampering"
        flaw += ", and is our own unaudited code" * (best["fastest_provider"] == "native")
        price = (
            f"Safety has a price: it takes {best['slowdown']:.2f} times as long as the fastest measured, {name} from "
            f"{best['fastest_provider']} at {figure(best['fastest_mb_per_s'])} MB/s, which {flaw}."
        )
        yield "Price", price
    if best["cipher"] == XCHACHA:
        yield (
            "Nonces",
            "Its nonce is long enough to be chosen at random for any number of messages. Store it with each.",
        )
    else:
        yield "Nonces", "Never repeat a nonce under one key. With random nonces, change the key before 2^32 messages."
    if fips:
        yield "FIPS", "The algorithm is approved (FIPS 197, SP 800-38D). That does not vouch for the module."
    if not aes_hardware:
        yield "Masking", "Only the AES instructions were masked; AES was left out of libraries that cannot mask them."
        if best["cipher"] == GCM:
            yield (
                "Timing",
                "Without those instructions, AES may leak its key through timing. Ask whether this library's does.",
            )


def _name(row: Row) -> str:
    return f"{row['cipher']} from {row['provider']}"


def _chart(rows: Sequence[Row]) -> Iterator["Block"]:
    import altair as alt

    from cipherbench._report.document import Figure
    from cipherbench._report.theme import WIDTH, by_cipher, data

    fields = ("cipher", "mb_per_s", "mb_per_s_low", "mb_per_s_high")
    points = [{"name": _name(row)} | {field: row[field] for field in fields} for row in rows]
    base = alt.Chart(data(points), width=WIDTH - 180, height=alt.Step(16))
    base = base.encode(y=alt.Y("name:N", title=None, sort=None, axis=alt.Axis(grid=True)))
    intervals = base.mark_rule().encode(x=alt.X("mb_per_s_low:Q", title="MB/s"), x2="mb_per_s_high:Q")
    medians = base.mark_point().encode(x="mb_per_s:Q", **by_cipher(row["cipher"] for row in rows))
    yield Figure(
        "candidates", "The candidates", intervals + medians, "Medians with 95% intervals. All are recommended."
    )
