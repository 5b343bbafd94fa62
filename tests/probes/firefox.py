"""A minimal WebDriver BiDi client for Firefox. Playwright supports only its own patched Firefox build."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support import skip_or_fail

WAIT_UNTIL_SCRIPT = """async (condition) => {
    for (let attempt = 0; attempt < 1200; attempt++) {
        if (condition()) return true;
        await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return false;
}"""


@contextmanager
def open_firefox():
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        skip_or_fail("needs Firefox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        profile_arguments = ["--no-remote", "--profile", profile_directory]
        command = [executable, "--headless", *profile_arguments, "--remote-debugging-port=0"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                url_match = next(match for line in process.stderr if (match := re.search(r"ws://\S+", line)))
                with connect(f"{url_match.group()}/session", proxy=None, max_size=None) as socket:
                    yield FirefoxTab(socket)
            finally:
                process.kill()


class FirefoxTab:
    def __init__(self, socket):
        self.socket = socket
        self.send_command("session.new", capabilities={})
        self.context = self.send_command("browsingContext.create", type="tab")["context"]

    def send_command(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send_command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, code):
        """Evaluate the JavaScript expression `code`, call the value if it is a function, and return it."""
        expression = f"(async (x) => JSON.stringify(await (x?.call ? x() : x) ?? null))({code})"
        params = {"expression": expression, "target": {"context": self.context}, "awaitPromise": True}
        reply = self.send_command("script.evaluate", **params)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def wait_until(self, condition):
        assert self.evaluate(f"({WAIT_UNTIL_SCRIPT})(() => {condition})"), condition

    def click(self, selector):
        rect = self.evaluate(f"""() => {{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            return element.getBoundingClientRect();
        }}""")
        x, y = round(rect["x"] + rect["width"] / 2), round(rect["y"] + rect["height"] / 2)
        button_actions = [{"type": action_type, "button": 0} for action_type in ("pointerDown", "pointerUp")]
        self.perform_actions("pointer", [{"type": "pointerMove", "x": x, "y": y}, *button_actions])

    def fill(self, selector, text):
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        action_types = ("keyDown", "keyUp")
        key_actions = [{"type": action_type, "value": key} for key in text for action_type in action_types]
        self.perform_actions("key", key_actions)

    def perform_actions(self, source_type, actions):
        input_source = {"type": source_type, "id": source_type, "actions": actions}
        self.send_command("input.performActions", context=self.context, actions=[input_source])
