"""What hosts cost, and so what a terabyte does."""

import math
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from cipherbench._errors import UsageError, unknown

Prices = Mapping[str, float]


def matching(pattern: str, hosts: Collection[str]) -> list[str]:
    """The host of this name or, failing that, those that fit it as a pattern in any letter case."""
    if pattern in hosts:
        return [pattern]
    if found := [host for host in hosts if fnmatchcase(host.lower(), pattern.lower())]:
        return found
    raise unknown("host", pattern, list(hosts)[:50] if "*" in pattern else hosts)


def parse_prices(given: Iterable[str] | Mapping[str, object]) -> dict[str, float]:
    """From `HOST=PRICE` texts, or a mapping."""
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else (part.rpartition("=")[::2] for text in given for part in text.split(",") if part.strip())
    )
    prices = {}
    for host, value in pairs:
        try:
            price = float(str(value))
        except ValueError:
            price = math.nan
        if not (host.strip() and 0 < price < 1e12):
            text = f"{host}={value}".removeprefix("=")[:100]
            raise UsageError(f"a price cannot be {text!r}", "give a host and its price for an hour, such as web-1=0.35")
        prices[host.strip()] = price
    return prices


def by_host(prices: Prices, hosts: Collection[str]) -> dict[str, float]:
    """A name outranks a pattern, and a later pattern an earlier one."""
    ordered = sorted(prices, key=lambda pattern: pattern in hosts)
    return {host: prices[pattern] for pattern in ordered for host in matching(pattern, hosts)}


def with_costs(rows: Iterable[dict[str, Any]], prices: Prices) -> list[dict[str, Any]]:
    """`prices` are by host."""
    return [
        row | {"cost_per_tb": cost_per_tb(prices[row["host"]], row["mb_per_s"])}
        if row["host"] in prices and "mb_per_s" in row
        else row
        for row in rows
    ]


def cost_per_tb(price: float, mb_per_s: float) -> float:
    return price * 1e6 / mb_per_s / 3600
