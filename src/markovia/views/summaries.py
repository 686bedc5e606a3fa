"""A model's statistics, for the terminal, as JSON and as a picture."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from markovia.common.privacy import need_consent
from markovia.ngram.statistics import Histogram, Stats
from markovia.text.markers import Token
from markovia.views.templating import render
from markovia.views.wording import counted, label, padded, percent, summary

_BAR = 32  # cells


def _commonest(histogram: Histogram, top: int, allow_private: bool) -> list[tuple[Token, float]]:
    """Every view takes its tokens from here, so that none shows private ones unasked."""
    need_consent(histogram.is_private, allow_private, "show")
    return histogram.pairs[:top]


def _bars(histogram: Histogram, top: int, allow_private: bool) -> list[tuple[str, float, str]]:
    return [
        (label(token, 24), count, percent(count / histogram.total))
        for token, count in _commonest(histogram, max(top, 1), allow_private)
    ]


def histogram_svg(histogram: Histogram, top: int, allow_private: bool) -> str:
    bars = _bars(histogram, top, allow_private)
    width = max(cell_len(name) for name, *_ in bars)
    note = f"{counted(round(histogram.total), 'token')}, {counted(len(histogram), 'key')}"
    if len(bars) < len(histogram):
        note += f"; showing the commonest {len(bars)}"
    return render("histogram.svg", bars=bars, margin=8 * width, note=note)


def stats_lines(stats: Stats, top: int, allow_private: bool) -> Iterator[str]:
    sizes = stats.sizes()
    sizes["splits"] = ", ".join(f"{n:,} by {split}" for split, n in stats.splits.items())
    sizes["parts"] = ", ".join(f"{name} {share:.1%}" for name, share in stats.parts.items())
    for name, value in sizes.items():
        if value:
            yield f"{name:<12}{value:{',' if isinstance(value, int) else ''}}"
    if not stats.tokens:
        return
    yield ""
    bars = _bars(stats.histogram, top, allow_private)
    for name, (_, count, share) in zip(padded([bar[0] for bar in bars]), bars, strict=True):
        bar = "█" * round(_BAR * count / bars[0][1]) or "▏"
        yield f"{name}  {bar:<{_BAR}} {share:>6}  {count:,.0f}"
    if stats.orders:
        yield from ("", "order      states  one follower  copies")
        for one in stats.orders:
            mark = "  recommended" if one.order == stats.recommended_order else ""
            yield "{:>5} {:>11,} {:>13.0%} {:>7.0%}".format(*one) + mark
    yield from ("", f"The corpus is {stats.verdict}.")


def stats_record(stats: Stats, top: int, allow_private: bool) -> dict[str, Any]:
    """With a `top` of 0 it holds no token, and so needs no consent."""
    if not stats.tokens:
        return stats.sizes()
    commonest = _commonest(stats.histogram, top, allow_private) if top else []
    return stats.sizes() | {
        "histogram": [
            {"token": token, "count": count, "share": count / stats.histogram.total}
            for token, count in commonest
        ],
        "orders": [one._asdict() for one in stats.orders],
        "recommended_order": stats.recommended_order,
        "verdict": stats.verdict,
    }


def model_html(stats: Stats, is_private: bool) -> str:
    picture = stats.histogram.to_svg(8) if stats.tokens and not is_private else ""
    return render("stats.html", stats=stats, orders=(), about=summary(stats), picture=picture)
