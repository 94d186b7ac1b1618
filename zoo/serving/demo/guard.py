"""What stands between the network and Gradio, which by itself also serves files, fetches URLs and stores links."""

import json
import os
import re
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

EVENT = "/gradio_api/queue/join"
_NEEDED = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.+"
    r"|gradio_api/(info|app_id|upload|upload_progress|queue/join|queue/data|heartbeat/\w+))"
)
_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""With any port, since one that is forwarded over SSH may have another number."""
_OWN_CONTENT = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


class Guard:
    """Lets through only what the page itself asks for, and keeps the browser from asking any other host."""

    def __init__(self, app: ASGIApp, uploads: Path) -> None:
        self.app, self.uploads = app, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The ASGI interface."""
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers, held = Headers(scope=scope), list[Message]()
        # Any site that the user visits can send requests to loopback, under its own name or as their origin.
        own = _HOST.fullmatch(host := headers.get("host", "")) and headers.get("origin") in (None, f"http://{host}")
        allowed = bool(own and _NEEDED.fullmatch(scope["path"]))
        if allowed and scope["path"] == EVENT:
            held.append({"type": "http.request", "body": (body := await Request(scope, receive).body())})
            allowed = self._names_only_uploads(body)

        async def replayed() -> Message:
            return held.pop() if held else await receive()

        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = _OWN_CONTENT
            await send(message)

        app = self.app if allowed else PlainTextResponse("The demo does not serve this.", 403)
        return await app(scope, replayed, with_policy)

    def _names_only_uploads(self, body: bytes) -> bool:
        """Gradio opens whatever an event names as a file's path, and downloads it if it is a URL."""
        paths: list[Any] = []
        try:
            json.loads(body, object_hook=lambda record: paths.extend([record["path"]] if "path" in record else []))
        except (ValueError, RecursionError):
            return False
        return all(Path(os.path.normpath(str(path))).parent.parent == self.uploads for path in paths)
