"""The HTTP routes, and the server that listens on the loopback interface."""

import asyncio
import errno
import json
import socket
import uuid
from collections.abc import Awaitable, Callable
from mimetypes import guess_file_type
from pathlib import Path
from threading import Event

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from probes.base.errors import InputError, TrainingCanceledError
from probes.playground import json_responses, limits
from probes.playground.json_responses import Reply
from probes.playground.origin_guard import require_same_origin
from probes.playground.pattern_check_process import check_pattern_in_subprocess
from probes.playground.settings import RequestSettings
from probes.playground.tokenizer_cache import TokenizerCache, cancel_event_var, raise_if_canceled
from probes.views.html import render_template

HOST = "127.0.0.1"
SERVER_ID = uuid.uuid4().hex  # Lets the page detect a restart, after which the corpora may differ.
STATIC_DIRECTORY = Path(__file__).with_name("static")
VIEW_ASSETS = ("show.css", "show.js", "report.css")
# Catastrophic backtracking blocks the server while requests and their disconnects queue in the sockets.
# This delay lets the event loop read the disconnects, so that canceled requests are skipped.
DISCONNECT_DELAY_SECONDS = 0.005

type Endpoint = Callable[[Request], Awaitable[Response]]


def create_server_socket(port: int) -> socket.socket:
    """Return a TCP socket that listens on `port` of the loopback interface."""
    try:
        server_socket = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"Port {port} {cause}. Choose another with --port (0 selects one).") from None
    # Without TCP_NODELAY, a reply's body waits about 40 ms for its headers to be acknowledged.
    server_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return server_socket


def run_server(tokenizer_cache: TokenizerCache, server_socket: socket.socket) -> None:
    app = create_app(tokenizer_cache)
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
    uvicorn.Server(config).run([server_socket])


def create_app(tokenizer_cache: TokenizerCache) -> ASGIApp:
    store, store_lock, check_lock = tokenizer_cache.store, asyncio.Lock(), asyncio.Lock()

    def create_endpoint(build_reply: Callable[[RequestSettings], Reply | bytes]) -> Endpoint:
        """Wrap `build_reply` in an endpoint that runs requests one at a time and cancels on disconnect."""
        lock = asyncio.Lock()

        async def handle_request(request: Request) -> Response:
            settings = RequestSettings.from_json(tokenizer_cache, await request.body())
            disconnect_event = Event()
            cancel_event_var.set(disconnect_event)
            watcher_task = watch_disconnect(request, disconnect_event.set)
            try:
                async with lock:
                    await asyncio.sleep(DISCONNECT_DELAY_SECONDS)
                    raise_if_canceled()
                    return build_response(await asyncio.to_thread(build_reply, settings))
            finally:
                watcher_task.cancel()

        return handle_request

    async def check_pattern(request: Request) -> Response:
        settings = RequestSettings.from_json(tokenizer_cache, await request.body())

        async def run_pattern_check() -> Reply:
            async with check_lock:
                choice = await asyncio.to_thread(settings.get_variant_choice, settings.variant_id)
                return await check_pattern_in_subprocess(choice.source)

        check_task = asyncio.create_task(run_pattern_check())
        watcher_task = watch_disconnect(request, check_task.cancel)
        await asyncio.wait([check_task])
        watcher_task.cancel()
        if check_task.cancelled():
            raise TrainingCanceledError
        return build_response(check_task.result())

    async def get_setup(_: Request) -> Response:
        return build_response(await asyncio.to_thread(json_responses.build_setup_reply, tokenizer_cache))

    async def update_store(store_method: Callable[..., str | None], *arguments: str | bytes) -> Response:
        async with store_lock:
            corpus_key = await asyncio.to_thread(store_method, *arguments)
            return build_response({"key": corpus_key, "corpora": json_responses.describe_corpora(store)})

    async def add_file(request: Request) -> Response:
        file_name, field_name, encoding = get_query_parameters(request, "name", "field", "encoding")
        return await update_store(store.add_file, file_name, await request.body(), field_name, encoding)

    async def select_field(request: Request) -> Response:
        return await update_store(store.select_field, *get_query_parameters(request, "key", "field"))

    async def remove_file(request: Request) -> Response:
        return await update_store(store.remove_file, *get_query_parameters(request, "key"))

    post_endpoints = {
        "train": create_endpoint(json_responses.train_variants),
        "tokens": create_endpoint(json_responses.render_tokens),
        "compare": create_endpoint(json_responses.render_comparison),
        "chart": create_endpoint(json_responses.render_chart),
        "download": create_endpoint(json_responses.serialize_tokenizer),
        "check": check_pattern,
        "select-field": select_field,
        "remove": remove_file,
    }
    routes = [
        Route("/", get_index_page),
        Route("/api/setup", get_setup),
        Route("/api/drop", add_file, methods=["POST"], max_body_size=limits.MAX_UPLOAD_BYTES),
        *(
            Route(f"/api/{route_name}", endpoint, methods=["POST"], max_body_size=limits.MAX_REQUEST_BYTES)
            for route_name, endpoint in post_endpoints.items()
        ),
        Route("/views/{name}", get_view_asset),
        Mount("/static", StaticFiles(directory=STATIC_DIRECTORY)),
    ]
    error_types = (*json_responses.INPUT_ERRORS, TrainingCanceledError, ClientDisconnect)
    exception_handlers = dict.fromkeys(error_types, handle_error)
    return require_same_origin(Starlette(routes=routes, exception_handlers=exception_handlers))


def get_query_parameters(request: Request, *parameter_names: str) -> list[str]:
    return [request.query_params.get(name, "") for name in parameter_names]


def watch_disconnect(request: Request, on_disconnect: Callable[[], object]) -> asyncio.Task[None]:
    async def wait_for_disconnect() -> None:
        await request.receive()  # The body has been read, so the only possible message is a disconnect.
        on_disconnect()

    return asyncio.create_task(wait_for_disconnect())


async def get_index_page(_: Request) -> Response:
    page_html = (STATIC_DIRECTORY / "index.html").read_text("utf-8")
    return HTMLResponse(page_html.replace("<!-- show-key.html -->", render_template("show-key.html")))


async def get_view_asset(request: Request) -> Response:
    asset_name = request.path_params["name"]
    if asset_name not in VIEW_ASSETS:
        return Response(status_code=404)
    return Response(render_template(asset_name), media_type=guess_file_type(asset_name)[0])


def build_response(reply: Reply | bytes, status_code: int = 200) -> Response:
    body = reply if isinstance(reply, bytes) else json.dumps(reply)
    return Response(body, status_code, {"X-Server-Id": SERVER_ID}, "application/json")


async def handle_error(_: Request, error: Exception) -> Response:
    return build_response(json_responses.build_error_reply(error), 400)
