"""Show a model's statistics in a terminal, as HTML and as a bar chart."""

from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from markovia.views.templating import render
from markovia.views.wording import counted, label, padded, percent, summary

_BAR = 32  # cells
_SIZES = ("order", "tokenizer", "documents", "sentences", "tokens", "keys", "states", "transitions")


def _bars(commonest: list[dict[str, Any]]) -> list[tuple[str, float, str]]:
    return [(label(one["token"], 24), one["count"], percent(one["share"])) for one in commonest]


def histogram_svg(commonest: list[dict[str, Any]], total: float, keys: int) -> str:
    """Draw an SVG bar chart of the `commonest` tokens.

    `total` and `keys`, for the caption, are the corpus's numbers of tokens and of distinct tokens.
    """
    bars = _bars(commonest)
    width = max(cell_len(name) for name, *_ in bars)
    note = f"{counted(round(total), 'token')}, {counted(keys, 'key')}"
    if len(bars) < keys:
        note += f"; showing the commonest {len(bars)}"
    return render("histogram.svg", bars=bars, margin=8 * width, note=note)


def stats_lines(stats: dict[str, Any]) -> Iterator[str]:
    """Write the data of `Stats.to_dict` for a terminal."""
    sizes = {name: stats[name] for name in _SIZES}
    sizes["splits"] = ", ".join(f"{n:,} by {split}" for split, n in stats["splits"].items())
    sizes["parts"] = ", ".join(f"{name} {share:.1%}" for name, share in stats["parts"].items())
    for name, value in sizes.items():
        if value:
            yield f"{name:<12}{value:{',' if isinstance(value, int) else ''}}"
    if not stats["tokens"]:
        return
    yield ""
    names, counts, shares = zip(*_bars(stats["histogram"]), strict=True)
    for name, count, share in zip(padded(list(names)), counts, shares, strict=True):
        bar = "█" * round(_BAR * count / counts[0]) or "▏"
        yield f"{name}  {bar:<{_BAR}} {share:>6}  {count:,.0f}"
    if stats["orders"]:
        yield from ("", "order      states  one follower  copies")
    for one in stats["orders"]:
        mark = "  recommended" if one["order"] == stats["recommended_order"] else ""
        yield (
            "{order:>5} {states:>11,} {single_follower:>13.0%} {copies:>7.0%}".format(**one) + mark
        )
    yield from ("", f"The corpus is {stats['verdict']}.")


def stats_html(stats: dict[str, Any], picture: str) -> str:
    """Render `Stats.to_dict` as HTML, above the SVG `picture`. The key "orders" is optional."""
    orders = stats.get("orders")
    return render("stats.html", stats=stats, orders=orders, about=summary(stats), picture=picture)
