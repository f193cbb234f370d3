"""How charts look, and each cipher's colour and marker.

Charts are drawn once, for white paper. The page swaps the colours named here for their `DARK` twins, so a chart that
is to work in the dark takes its colours from this module.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt

from cipherbench._present.formats import printable

# A figure this wide, printed in a 3.5-inch column, has 7-point labels. It also fits a phone without shrinking.
WIDTH = 360
FONT_SIZE = 10

PAPER, INK, MUTED, RULE, GRID = "#ffffff", "#1c2330", "#586174", "#aab1be", "#e4e7ec"
ACCENT = "#1f5fa8"
# Text on a heat map's cells, which keep their colours in the dark.
ON_PALE, ON_DEEP = "#10141c", "#fefefe"
# Its lightness falls steadily, so it reads the same in grey and with any colour blindness.
HEAT = ["#f6f4d2", "#bfe0b5", "#6dbfb8", "#2f8bb5", "#27539b", "#1b2565"]

# Hues from Okabe and Ito's and Paul Tol's schemes for colour blindness, each with a lighter twin.
_HUES = {
    "blue": ("#0072b2", "#4aa8e8"),
    "sky": ("#3fa5dc", "#9ad6f7"),
    "indigo": ("#332288", "#9d90f2"),
    "teal": ("#009e73", "#2fcfa2"),
    "green": ("#0d5c28", "#7cc47f"),
    "olive": ("#8f8f22", "#d2d25a"),
    "orange": ("#dd9500", "#f5b93c"),
    "vermilion": ("#d55e00", "#ff8a3d"),
    "rose": ("#d577a7", "#f2a7cd"),
    "wine": ("#882255", "#e06495"),
    "purple": ("#aa4499", "#d886d6"),
    "brown": ("#6b4320", "#c79b6d"),
    "grey": ("#777c85", "#b3b8c2"),
}
DARK = {PAPER: "#171c26", INK: "#e6e9ef", MUTED: "#a3acbd", RULE: "#5b6577", GRID: "#2b3342", ACCENT: "#7db4f5"} | dict(
    _HUES.values()
)

# No palette keeps two dozen colours apart, least of all in grey. So ciphers of like lightness or hue differ in their
# markers, no two share both, and charts name the cipher beside its marks.
_LOOKS = {
    "aes": ("blue", "circle"),
    "aes-gcm": ("indigo", "square"),
    "chacha20": ("vermilion", "triangle-up"),
    "chacha20-poly1305": ("wine", "diamond"),
    "salsa20": ("orange", "triangle-down"),
    "blowfish": ("teal", "square"),
    "blowfish-compat": ("teal", "circle"),
    "twofish": ("green", "triangle-down"),
    "des": ("sky", "diamond"),
    "3des": ("purple", "cross"),
    "rc2": ("olive", "triangle-left"),
    "rc4": ("rose", "circle"),
    "cast5": ("brown", "triangle-right"),
    "skipjack": ("grey", "triangle-right"),
    "xchacha20-poly1305": ("rose", "triangle-up"),
    "ascon": ("green", "cross"),
    "idea": ("orange", "square"),
    "rc5": ("olive", "circle"),
    "rc6": ("sky", "triangle-left"),
    "camellia": ("purple", "triangle-down"),
    "serpent": ("teal", "diamond"),
    "sm4": ("vermilion", "cross"),
    "cast6": ("brown", "circle"),
    "skipjack-sp800-17": ("grey", "square"),
}
_STAR = "M0,-1.2L.32,-.42L1.14,-.37L.5,.16L.7,.97L0,.53L-.7,.97L-.5,.16L-1.14,-.37L-.32,-.42Z"

CONFIG: dict[str, Any] = {
    "background": PAPER,
    "padding": 4,
    # The renderer carries Liberation Sans and measures labels in it. The others have the same widths.
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None, "continuousWidth": WIDTH - 60, "continuousHeight": 200},
    "mark": {"color": ACCENT},
    "text": {"color": INK, "fontSize": FONT_SIZE},
    "point": {"filled": True, "size": 44, "opacity": 1},
    "line": {"strokeWidth": 1.4},
    "rule": {"color": MUTED},
    "title": {"color": INK, "fontSize": FONT_SIZE + 1, "anchor": "start"},
    "axis": {
        "labelColor": INK,
        "labelFontSize": FONT_SIZE,
        "labelLimit": 0,
        "titleColor": MUTED,
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
        "domainColor": RULE,
        "tickColor": RULE,
        "tickSize": 3,
        "gridColor": GRID,
    },
    "axisDiscrete": {"ticks": False, "domain": False, "labelPadding": 5},
    "legend": {
        "orient": "top",
        "labelColor": INK,
        "labelFontSize": FONT_SIZE,
        "labelLimit": 0,
        "titleColor": MUTED,
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
        "symbolBaseFillColor": MUTED,
        "symbolBaseStrokeColor": MUTED,
        "offset": 6,
    },
    "header": {"labelColor": INK, "labelFontSize": FONT_SIZE, "titleColor": MUTED, "titleFontSize": FONT_SIZE},
    "range": {"category": [light for light, _ in _HUES.values()], "heatmap": HEAT, "ramp": HEAT},
}


def _look(cipher: str) -> tuple[str, str]:
    # A name outside the catalogue gets a star, in a hue that depends on the name alone.
    return _LOOKS.get(cipher) or (list(_HUES)[zlib.crc32(ascii(cipher).encode()) % len(_HUES)], _STAR)


def colour(cipher: str) -> str:
    return _HUES[_look(cipher)[0]][0]


def marker(cipher: str) -> str:
    return _look(cipher)[1]


def by_cipher(ciphers: Iterable[str], *, legend: bool = False, markers: bool = True) -> dict[str, Any]:
    """Encodings that give the field `cipher` its colours, and its markers unless the marks are not points."""
    names = list(dict.fromkeys(ciphers))
    domain = [printable(name) for name in names]
    shown = alt.Legend(title=None, columns=3) if legend else None
    colours = alt.Color("cipher:N", scale=alt.Scale(domain=domain, range=list(map(colour, names))), legend=shown)
    shapes = alt.Shape("cipher:N", scale=alt.Scale(domain=domain, range=list(map(marker, names))), legend=shown)
    return {"color": colours, "shape": shapes} if markers else {"color": colours}


def data(rows: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Rows for `alt.Chart`, without the control characters that SVG cannot hold."""
    return {"values": [{key: printable(x) if isinstance(x, str) else x for key, x in row.items()} for row in rows]}


def literal(values: Iterable[str | float]) -> str:
    """An array in Vega's expression language, in which text can only be text."""
    return json.dumps(list(values))


def themed(chart: Any) -> Any:
    """A copy of `chart` in this theme, which leaves the user's own Altair theme alone."""
    copy = chart.copy(deep=False)
    copy.config = CONFIG
    return copy
