"""`markovia serve`."""

from __future__ import annotations

from typing import Any

import click

from markovia import OptionError
from markovia.cli import model_inputs
from markovia.cli.console import print_note
from markovia.common.errors import needing_extra


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, required=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--allow-host", multiple=True, help="Another name for this server. Repeatable.")
@model_inputs.allow_private_option
@model_inputs.learning_options
def serve(
    paths: tuple[str, ...],
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    allow_private: bool,
    learning: dict[str, Any],
) -> None:
    """Open a playground for a MODEL in the browser, with a JSON API."""
    import gc
    import socket

    with needing_extra("web"):
        import uvicorn

        from markovia.web import app

    name = f"[{host}]" if ":" in host else host
    model = model_inputs.open_model(paths, learning)
    hosts = allow_host if name in app.LOOPBACK else (name, *allow_host)
    served = app.create(model, allow_private=allow_private, hosts=hosts)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise OptionError(
            f"Cannot listen on {name}:{port}: {error.strerror}. Try --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print_note(f"Serving http://{name}:{listener.getsockname()[1]}/ until Ctrl-C.")
    gc.freeze()
    uvicorn.Server(uvicorn.Config(served, log_level="warning", ws="none")).run([listener])


COMMANDS = (serve,)
