"""`markovia serve`, which runs the playground."""

import gc

import click

from markovia import OptionError
from markovia.cli.console import print_note
from markovia.cli.flags import allow_private_flag
from markovia.cli.model_inputs import Inputs, takes_inputs
from markovia.common.errors import needing_extra


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--allow-host", multiple=True, help="Another name for this server. Repeatable.")
@allow_private_flag
@takes_inputs()
def serve(inputs: Inputs, host: str, port: int, allow_host: list[str], allow_private: bool) -> None:
    """Open a playground for a MODEL in the browser, with a JSON API."""
    import socket

    with needing_extra("web"):
        import uvicorn

        from markovia.web import app

    name = f"[{host}]" if ":" in host else host
    model = inputs.model()
    hosts = allow_host if name in app.LOOPBACK else (name, *allow_host)
    served = app.create(model, allow_private=allow_private, hosts=hosts)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"Cannot listen on {name}:{port}: {error.strerror}. Try --port."
        raise OptionError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print_note(f"Serving http://{name}:{listener.getsockname()[1]}/ until Ctrl-C.")
    gc.freeze()  # so that the garbage collector does not scan the model during a request
    uvicorn.Server(uvicorn.Config(served, log_level="warning", ws="none")).run([listener])
