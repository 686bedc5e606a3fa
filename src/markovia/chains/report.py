"""Gather what `Chain.analyze` reports, as plain data."""

from __future__ import annotations

import heapq
import math
from typing import TYPE_CHECKING, Any

from markovia.chains.states import State
from markovia.text.markers import END
from markovia.views.records import finite

if TYPE_CHECKING:
    from markovia.chains.chain import Chain


def gather(
    chain: Chain, start: State, target: State, steps: int | None, top: int
) -> dict[str, Any]:
    """Analyse a chain. `Chain.analyze` explains the parameters."""

    def listed(values: dict[State, float], pick: Any = heapq.nlargest) -> list[dict[str, Any]]:
        chosen = pick(top, values, key=values.get)
        return [{"state": state, "value": finite(values[state])} for state in chosen]

    def from_start(values: dict[State, float]) -> dict[State, float]:
        if start is None:
            return values
        state = chain.states[chain.states.number(start)]
        return {state: values[state]}

    stationary, classes = chain.stationary_distributions(), len(chain._analysis.classes)
    terminal = chain._named((chain.weights.sum(axis=1) == 0).nonzero()[0])
    report = {
        "states": len(chain),
        "transitions": chain.weights.nnz,
        "classes": classes,
        "closed_classes": len(stationary),
        "period": chain.period(),
        "absorbing": chain.absorbing_states()[:top],
        "without_moves": [state for state in terminal if state is not END][:top],
        "entropy_rate": chain.entropy_rate() if len(stationary) == 1 else None,
        "stationary": list(map(listed, sorted(stationary, key=len, reverse=True)[:top])),
    }
    if target is not None:
        times = from_start(chain.hitting_times(target))
        report["hitting_times"] = listed(times, heapq.nsmallest)
        if math.inf in times.values():
            probabilities = from_start(chain.hitting_probabilities(target))
            report["hitting_probabilities"] = listed(probabilities)
    # `absorption` raises if the chain needed `ends`, so skip it then if the user asked for `steps`.
    wants_absorption = steps is None if chain._unexplained_stops else classes > 1
    if start is not None and wants_absorption:
        report["absorption"] = listed(_nonzero(chain.absorption(start)))
        if chain.states[-1] is END and (last := _nonzero(_last_states(chain, start))):
            report["last_states"] = listed(last)
    if start is not None and steps is not None:
        report["distribution"] = listed(chain.distribution(steps, start))
    return report


def _last_states(chain: Chain, start: State) -> dict[State, float]:
    """For each state, the probability that it is the last before END on a walk from `start`."""
    to_end = chain._probabilities @ chain._targets(END).astype(float)
    return chain._by_state(chain._analysis.visits(chain._start_vector(start)) * to_end)


def _nonzero(probabilities: dict[State, float]) -> dict[State, float]:
    return {state: probability for state, probability in probabilities.items() if probability}
