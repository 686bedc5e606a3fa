"""A chain as a directed graph, laid out by the Graphviz inside pygraphviz's wheel."""

from __future__ import annotations

import re
import threading
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, Any

from markovia.chains import excerpts
from markovia.text.markers import END, START
from markovia.views.wording import label, odds

if TYPE_CHECKING:
    from markovia.chains.chain import Chain

_STYLE = """\
  graph [rankdir={direction}, bgcolor=white, pad=0.25, nodesep=0.3, ranksep=0.45, {font}, fontcolor="#59636e"]
  node [shape=box, style="rounded,filled", fillcolor="#e8f0fe", color="#3b6fd4", {font}, fontsize=13, margin="0.16,0.07", height=0.42]
  edge [color="#6b7683", fontcolor="#1f2328", {font}, fontsize=11, arrowsize=0.7]"""  # noqa: E501
_MARKED = {
    START: 'shape=oval, fillcolor="#1a7f37", color="#1a7f37", fontcolor=white',
    END: 'shape=oval, fillcolor="#32383f", color="#32383f", fontcolor=white, peripheries=2',
}
_FOCUSED = 'fillcolor="#ffe9a8", color="#9a6700", penwidth=2'

_graphviz = threading.Lock()  # it keeps global state


def _quoted(text: str) -> str:
    """Graphviz reads entities and backslashes even inside quotes."""
    return '"' + text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"') + '"'


def dot(chain: Chain, around: Any, max_edges: int) -> str:
    excerpt, firsts = excerpts.of_edges(chain, around, max_edges), chain.weights.indptr
    return source(excerpt, chain.states, {n for n in excerpt.states if firsts[n] == firsts[n + 1]})


def source(excerpt: excerpts.Excerpt, names: Sequence[Any], terminal: Container[int] = ()) -> str:
    # Sideways, other edges would run through the loops of a crowded graph.
    is_crowded = len(excerpt.edges) > 3 * len(excerpt.states)
    style = _STYLE.format(font='fontname="Helvetica"', direction="TB" if is_crowded else "LR")
    lines = ["digraph chain {", style]
    if excerpt.note:
        lines.append(f"  graph [label={_quoted(excerpt.note)}, fontsize=11]")
    for number in excerpt.states:
        state = names[number]
        looks = [f"label={_quoted(label(state))}", f'id="state-{number}"']
        if state is START or state is END:
            looks.append(_MARKED[state])
        elif number in excerpt.focus:
            looks.append(_FOCUSED)
        elif number in terminal:
            looks.append("peripheries=2")
        lines.append(f"  s{number} [{', '.join(looks)}]")
    for origin, target, probability in excerpt.edges:
        looks = [f'label=" {odds(probability)} "', f"penwidth={0.7 + 1.8 * probability:.2f}"]
        lines.append(f"  s{origin} -> s{target} [{', '.join(looks)}]")
    return "\n".join([*lines, "}", ""])


def svg(code: str) -> str:
    import pygraphviz

    with _graphviz:
        drawn: str = pygraphviz.AGraph(string=code).draw(format="svg", prog="dot").decode()
    drawn = re.sub(
        r"<!--.*?-->\n?|<title>.*?</title>\n?", "", drawn[drawn.index("<svg") :], flags=re.S
    )
    return re.sub(r">(\s|&#160;)+([^<]*?)(\s|&#160;)+</text>", r">\2</text>", drawn)
