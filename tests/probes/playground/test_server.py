"""The server's validation of requests."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from probes.playground import limits
from probes.playground.server import create_server_socket
from probes.playground.settings import DEFAULT_VARIANTS

VALID_SETTINGS = {"variants": DEFAULT_VARIANTS, "corpora": ["hi"], "size": 512, "text": "a", "side": "A"}


def send_request(server_url, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(server_url).netloc)
    request_body = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, request_body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_server_listens_on_loopback_only():
    with create_server_socket(0) as server_socket:
        assert server_socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "example.com"}, 403),
        ({"Host": "localhost.example.com"}, 403),
        ({"Host": "example.com", "Origin": "http://example.com"}, 403),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_server_accepts_only_loopback_host_and_same_origin(server_url, headers, expected_status):
    assert send_request(server_url, "/", **headers)[0] == expected_status
    assert send_request(server_url, "/api/tokens", VALID_SETTINGS, **headers)[0] == expected_status


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"variants": {"A": {"tokenizer": "private.json"}}}, "private.json"),
        ({"corpora": ["private.json"]}, "private.json"),
        ({"size": 1 << 20}, "1048576"),
        ({"size": "512"}, "'size'"),
        ({"variants": {"A": {"pattern": ["a"], "marks": False}}}, "'pattern'"),
        ({"side": "C"}, "'C'"),
    ],
)
def test_invalid_settings_are_rejected(server_url, overrides, expected_message):
    status, response_body = send_request(server_url, "/api/download", VALID_SETTINGS | overrides)
    assert status == 400 and expected_message in json.loads(response_body)["error"]


def test_only_page_assets_are_served(server_url):
    for path in ("/private.json", "/static/../server.py", "/views/page.html"):
        assert send_request(server_url, path)[0] == 404


def test_malformed_and_oversized_bodies_are_rejected(server_url):
    assert send_request(server_url, "/api/train", "{")[0] == 400
    for path, max_bytes in [
        ("train", limits.MAX_REQUEST_BYTES),
        ("drop?name=a.txt", limits.MAX_UPLOAD_BYTES),
    ]:
        headers = {"Content-Length": str(max_bytes + 1)}
        assert send_request(server_url, f"/api/{path}", "", **headers)[0] == 413


def test_lone_surrogate_is_reported(server_url):
    _, response_body = send_request(server_url, "/api/tokens", VALID_SETTINGS | {"text": "a\ud83d"})
    assert "U+D83D" in json.loads(response_body)["A"]["error"]
