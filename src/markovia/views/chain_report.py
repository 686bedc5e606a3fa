"""The analysis of a chain, as a record and as lines of text."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from markovia.common.privacy import need_consent
from markovia.text.markers import END
from markovia.views.wording import counted, label, padded

if TYPE_CHECKING:
    from markovia.chains.chain import Chain

Figures = list[dict[str, Any]]


def _figures(values: dict[Any, float], top: int, sign: int = -1) -> Figures:
    """JSON has no infinity, so that is null."""
    chosen = heapq.nsmallest(top, values.items(), key=lambda item: sign * item[1])
    return [{"state": state, "value": n if math.isfinite(n) else None} for state, n in chosen]


def record(
    chain: Chain, start: Any, target: Any, steps: int | None, top: int, allow_private: bool = False
) -> dict[str, Any]:
    """All that `markovia analyze` reports, with the `top` states of each list."""
    need_consent(chain.is_private, allow_private, "export")
    stationary, classes = chain.stationary_distributions(), len(chain._analysis.classes)
    found = {
        "states": len(chain),
        "transitions": chain.weights.nnz,
        "classes": classes,
        "closed_classes": len(stationary),
        "period": chain.period(),
        "absorbing": chain.absorbing_states()[:top],
        "without_moves": _without_moves(chain)[:top],
        "entropy_rate": chain.entropy_rate() if len(stationary) == 1 else None,
        "stationary": [
            _figures(one, top) for one in sorted(stationary, key=len, reverse=True)[:top]
        ],
    }
    if target is not None:
        times = _from_start(chain.hitting_times(target), chain, start)
        found["hitting_times"] = _figures(times, top, sign=1)
        if math.inf in times.values():
            chances = _from_start(chain.hitting_probabilities(target), chain, start)
            found["hitting_probabilities"] = _figures(chances, top)
    if start is not None and _asks_for_traps(chain, steps):
        found["absorption"] = _figures(_possible(chain.absorption(start)), top)
        if chain.states[-1] is END and (last := _possible(chain._last_states(start))):
            found["last_states"] = _figures(last, top)
    if start is not None and steps is not None:
        found["distribution"] = _figures(chain.distribution(steps, start), top)
    return found


def _without_moves(chain: Chain) -> list[Any]:
    """The states that are absorbing only because no move from them is known."""
    numbers = (chain.weights.sum(axis=1) == 0).nonzero()[0]
    return [state for state in chain._named(numbers) if state is not END]


def _asks_for_traps(chain: Chain, steps: int | None) -> bool:
    """Where `ends` is in doubt, a start that serves `steps` raises no question about them."""
    if chain._unexplained_stops:
        return steps is None
    return len(chain._analysis.classes) > 1


def _from_start(values: dict[Any, float], chain: Chain, start: Any) -> dict[Any, float]:
    if start is None:
        return values
    state = chain.states[chain.states.number(start)]
    return {state: values[state]}


def _possible(chances: dict[Any, float]) -> dict[Any, float]:
    return {state: chance for state, chance in chances.items() if chance}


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
        more = ", …" if closed > len(found["stationary"]) else ""
        yield f"absorbing: {', '.join(map(label, found['absorbing']))}{more}"
    if stuck := found["without_moves"]:
        names = ", ".join(map(label, stuck[:5])) + (", …" if len(stuck) > 5 else "")
        yield f"no move is known from {names}, so walks are taken to end there"
    if closed == 1:
        yield f"entropy rate: {found['entropy_rate']:.4g} bits a step"
        is_whole = sum(one["value"] for one in found["stationary"][0]) > 0.999999
        some = "" if is_whole else " (the likeliest states)"
        yield from _listed(f"Stationary distribution{some}", found["stationary"][0])
    else:
        yield from ("", "The stationary distribution is not unique: each closed class has its own.")
        for number, figures in enumerate(found["stationary"], 1):
            if len(figures) > 1:  # an absorbing state's goes without saying
                yield from _listed(f"Closed class {number}", figures)
    titles = {
        "hitting_times": f"Mean steps to {label(target)}",
        "hitting_probabilities": f"Probability of ever reaching {label(target)}",
        "absorption": f"Where a walk from {label(start)} is trapped",
        "last_states": f"The last state before END of a walk from {label(start)}",
        "distribution": f"After {counted(steps or 0, 'step')} from {label(start)}",
    }
    for key, title in titles.items():
        if key in found:
            yield from _listed(title, found[key])
