"""The analysis of a chain, as a record and as lines of text."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from markovia.views.plain import counted, label, padded

if TYPE_CHECKING:
    from markovia.chain.chain import Chain

Figures = list[dict[str, Any]]


def _figures(values: dict[Any, float], top: int, sign: int = -1) -> Figures:
    """JSON has no infinity, so that is null."""
    chosen = heapq.nsmallest(top, values.items(), key=lambda item: sign * item[1])
    return [{"state": state, "value": n if math.isfinite(n) else None} for state, n in chosen]


def record(chain: Chain, start: Any, target: Any, steps: int | None, top: int) -> dict[str, Any]:
    stationary, classes = chain.stationary_distributions(), len(chain._analysis.classes)
    found = {
        "states": len(chain),
        "transitions": chain.weights.nnz,
        "classes": classes,
        "closed_classes": len(stationary),
        "period": chain.period(),
        "absorbing": chain.absorbing_states()[:top],
        "entropy_rate": chain.entropy_rate() if len(stationary) == 1 else None,
        "stationary": [
            _figures(one, top) for one in sorted(stationary, key=len, reverse=True)[:top]
        ],
    }
    if target is not None:
        times = chain.hitting_times(target)
        if start is not None:
            own = chain.states[chain.states.number(start)]
            times = {own: times[own]}
        found["hitting_times"] = _figures(times, top, sign=1)
    if start is not None and classes > 1:
        found["absorption"] = _figures({s: p for s, p in chain.absorption(start).items() if p}, top)
    if start is not None and steps is not None:
        found["distribution"] = _figures(chain.distribution(steps, start), top)
    return found


def _listed(title: str, figures: Figures) -> Iterator[str]:
    names = padded([label(one["state"]) for one in figures])
    yield from ("", title)
    for name, one in zip(names, figures, strict=True):
        value = "infinite" if one["value"] is None else f"{one['value']:.6g}"
        yield f"  {name}  {value}"


def lines(found: dict[str, Any], start: Any, target: Any, steps: int | None) -> Iterator[str]:
    yield f"{counted(found['states'], 'state')}, {counted(found['transitions'], 'transition')}"
    closed = found["closed_classes"]
    reducible = f"reducible: {found['classes']:,} communicating classes, {closed:,} closed"
    periodic = "aperiodic" if found["period"] == 1 else f"period {found['period']}"
    yield f"{'irreducible' if found['classes'] == 1 else reducible}; {periodic}"
    if found["absorbing"]:
        more = ", …" * (closed > len(found["stationary"]))
        yield f"absorbing: {', '.join(map(label, found['absorbing']))}{more}"
    if closed == 1:
        yield f"entropy rate: {found['entropy_rate']:.4g} bits a step"
        some = " (the likeliest states)" * (
            sum(f["value"] for f in found["stationary"][0]) < 0.999999
        )
        yield from _listed(f"Stationary distribution{some}", found["stationary"][0])
    else:
        yield from ("", "The stationary distribution is not unique: each closed class has its own.")
        for number, figures in enumerate(found["stationary"], 1):
            if len(figures) > 1:  # an absorbing state's goes without saying
                yield from _listed(f"Closed class {number}", figures)
    titles = {
        "hitting_times": f"Mean steps to {label(target)}",
        "absorption": f"Where a walk from {label(start)} is trapped",
        "distribution": f"After {counted(steps or 0, 'step')} from {label(start)}",
    }
    for key, title in titles.items():
        if key in found:
            yield from _listed(title, found[key])
