"""Draw a chain as a directed graph. The Graphviz inside pygraphviz's wheel lays it out."""

from __future__ import annotations

import re
import threading
from collections.abc import Container
from typing import Any, NamedTuple

from markovia.text.markers import END, START
from markovia.views.wording import label, odds

_STYLE = """\
  graph [rankdir={direction}, bgcolor=white, pad=0.25, nodesep=0.3, ranksep=0.45, {font}, fontcolor="#59636e"]
  node [shape=box, style="rounded,filled", fillcolor="#e8f0fe", color="#3b6fd4", {font}, fontsize=13, margin="0.16,0.07", height=0.42]
  edge [color="#6b7683", fontcolor="#1f2328", {font}, fontsize=11, arrowsize=0.7]"""  # noqa: E501
_MARKED = {
    START: 'shape=oval, fillcolor="#1a7f37", color="#1a7f37", fontcolor=white',
    END: 'shape=oval, fillcolor="#32383f", color="#32383f", fontcolor=white, peripheries=2',
}
_FOCUSED = 'fillcolor="#ffe9a8", color="#9a6700", penwidth=2'

_graphviz = threading.Lock()  # Graphviz keeps global state


class Excerpt(NamedTuple):
    """The part of a chain that is drawn. States are referred to by their numbers."""

    states: dict[int, Any]  # each state, by its number
    edges: list[tuple[int, int, float]]  # from, to and probability
    focus: Container[int] = ()  # the states to highlight
    terminal: Container[int] = ()  # the states that have no moves
    note: str = ""  # says what is left out


def _quoted(text: str) -> str:
    """Quote a text for Graphviz, which reads entities and backslashes even inside quotes."""
    return '"' + text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'


def dot(excerpt: Excerpt) -> str:
    """Describe a graph in Graphviz's DOT language."""
    # Sideways, other edges would run through the loops of a crowded graph.
    is_crowded = len(excerpt.edges) > 3 * len(excerpt.states)
    style = _STYLE.format(font='fontname="Helvetica"', direction="TB" if is_crowded else "LR")
    lines = ["digraph chain {", style]
    if excerpt.note:
        lines.append(f"  graph [label={_quoted(excerpt.note)}, fontsize=11]")
    for number, state in excerpt.states.items():
        looks = [f"label={_quoted(label(state))}", f'id="state-{number}"']
        if state is START or state is END:
            looks.append(_MARKED[state])
        elif number in excerpt.focus:
            looks.append(_FOCUSED)
        elif number in excerpt.terminal:
            looks.append("peripheries=2")
        lines.append(f"  s{number} [{', '.join(looks)}]")
    for origin, target, probability in excerpt.edges:
        looks = [f'label=" {odds(probability)} "', f"penwidth={0.7 + 1.8 * probability:.2f}"]
        lines.append(f"  s{origin} -> s{target} [{', '.join(looks)}]")
    return "\n".join([*lines, "}", ""])


def svg(code: str) -> str:
    """Lay out DOT code as SVG, without Graphviz's comments, tooltips and padding of labels."""
    import pygraphviz

    with _graphviz:
        drawn: str = pygraphviz.AGraph(string=code).draw(format="svg", prog="dot").decode()
    drawn = re.sub(
        r"<!--.*?-->\n?|<title>.*?</title>\n?", "", drawn[drawn.index("<svg") :], flags=re.S
    )
    return re.sub(r">(\s|&#160;)+([^<]*?)(\s|&#160;)+</text>", r">\2</text>", drawn)
