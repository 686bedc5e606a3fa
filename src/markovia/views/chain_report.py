"""Write the result of `Chain.analyze` as lines of text."""

from collections.abc import Iterator
from typing import Any

from markovia.views.wording import counted, label, padded


def _listed(title: str, figures: list[dict[str, Any]]) -> Iterator[str]:
    names = padded([label(one["state"]) for one in figures])
    yield from ("", title)
    for name, one in zip(names, figures, strict=True):
        value = "infinite" if one["value"] is None else f"{one['value']:.6g}"
        yield f"  {name}  {value}"


def lines(report: dict[str, Any], start: Any, target: Any, steps: int | None) -> Iterator[str]:
    """Yield the report's lines. `start`, `target` and `steps` are `Chain.analyze`'s arguments."""
    yield f"{counted(report['states'], 'state')}, {counted(report['transitions'], 'transition')}"
    closed = report["closed_classes"]
    reducible = f"reducible: {report['classes']:,} communicating classes, {closed:,} closed"
    periodic = "aperiodic" if report["period"] == 1 else f"period {report['period']}"
    yield f"{'irreducible' if report['classes'] == 1 else reducible}; {periodic}"
    if report["absorbing"]:
        more = ", …" if closed > len(report["stationary"]) else ""
        yield f"absorbing: {', '.join(map(label, report['absorbing']))}{more}"
    if terminal := report["without_moves"]:
        names = ", ".join(map(label, terminal[:5])) + (", …" if len(terminal) > 5 else "")
        yield f"no move is known from {names}, so walks are taken to end there"
    if closed == 1:
        yield f"entropy rate: {report['entropy_rate']:.4g} bits a step"
        is_whole = sum(one["value"] for one in report["stationary"][0]) > 0.999999
        some = "" if is_whole else " (the likeliest states)"
        yield from _listed(f"Stationary distribution{some}", report["stationary"][0])
    else:
        yield from ("", "The stationary distribution is not unique: each closed class has its own.")
        for number, figures in enumerate(report["stationary"], 1):
            if len(figures) > 1:  # a class of one state is listed above as absorbing
                yield from _listed(f"Closed class {number}", figures)
    titles = {
        "hitting_times": f"Mean steps to {label(target)}",
        "hitting_probabilities": f"Probability of ever reaching {label(target)}",
        "absorption": f"Where a walk from {label(start)} is trapped",
        "last_states": f"The last state before END of a walk from {label(start)}",
        "distribution": f"After {counted(steps or 0, 'step')} from {label(start)}",
    }
    for key, title in titles.items():
        if key in report:
            yield from _listed(title, report[key])
