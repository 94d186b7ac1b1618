"""Serving the page on loopback, and deleting every upload when that ends."""

import os
import signal
import socket
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import uvicorn
from fastapi import FastAPI

from zoo.errors import ConfigError, TerminatedError
from zoo.progress import Display, display
from zoo.serving.demo.guard import Guard

LOOPBACK = "127.0.0.1"


def listening(port: int) -> socket.socket:
    """Taken before any model is loaded, so that a port in use shows at once."""
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "No port has that number"
        raise ConfigError(f"The demo cannot use the port {port}: {cause}. Give another --port.") from error


def serve(models: Mapping[str, Any], listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Until a signal stops it. `ready` gets the page's address."""
    port = listener.getsockname()[1]
    for name in ("SIGTERM", "SIGHUP"):  # By default they would end the process before it has deleted anything.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _terminate)
    display.set(Display())
    with TemporaryDirectory(prefix="zoo-demo-", ignore_cleanup_errors=True) as scratch:
        uploads, visits = (Path(scratch).resolve() / name for name in ("uploads", "visits"))
        visits.mkdir()
        app = Guard(_application(models, uploads, visits), uploads)
        # An open page never ends its stream, so the server does not wait for that.
        config = uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=1)
        ready(f"http://{LOOPBACK}:{port}")
        uvicorn.Server(config).run([listener])


def _terminate(*_: Any) -> NoReturn:
    raise TerminatedError


def _application(models: Mapping[str, Any], uploads: Path, visits: Path) -> FastAPI:
    """Gradio takes many settings from the environment, some of them on import. None of the user's may hold here."""
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    os.environ.update(GRADIO_TEMP_DIR=str(uploads), GRADIO_ANALYTICS_ENABLED="False")
    import gradio

    from zoo.serving.demo.page import build_page

    return gradio.mount_gradio_app(
        FastAPI(openapi_url=None),
        build_page(models, visits),
        "",
        css_paths=Path(__file__).with_name("page.css"),
        theme=gradio.themes.Default(font=["Arial", "sans-serif"]),  # Its own bold font lacks most letters.
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
    )
