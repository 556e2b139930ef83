"""Drives headless Chromium through its DevTools pipe, so that no port and no package is needed."""

import fcntl
import json
import os
import select
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Chromium takes commands on the first of these descriptors, and answers on the second.
PIPE_FDS = (3, 4)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}

# The visible texts whose contrast with what lies behind them is below WCAG's 4.5:1.
FAINT_TEXTS = """{
const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((value) => value / 255)
        .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
};
const background = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? background(node.parentElement) : colour;
};
const contrast = (node) => {
    const [a, b] = [getComputedStyle(node).color, background(node)].map((c) => luminance(c) + 0.05);
    return Math.max(a / b, b / a);
};
[...document.body.querySelectorAll("*")]
    .filter((n) => n.checkVisibility() && [...n.childNodes].some((child) => child.data?.trim()))
    .filter((n) => contrast(n) < 4.5).map((n) => n.outerHTML)
}"""


class Browser:
    """One tab. `events` has what it reported since the last page was opened."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self._unread = b""
        self._last_id = 0
        self._session: dict[str, str] = {}
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        commands, self._to_browser = os.pipe()
        self._from_browser, answers = os.pipe()

        def place_pipes() -> None:
            copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 10) for fd in (commands, answers)]
            for copy, place in zip(copies, PIPE_FDS):
                os.dup2(copy, place)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        process = subprocess.Popen(
            ["chromium", *FLAGS, *as_root, f"--user-data-dir={self._folder.name}", "about:blank"],
            preexec_fn=place_pipes,
            close_fds=False,
            start_new_session=True,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(answers)
        return process

    def __enter__(self) -> "Browser":
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._to_browser)  # That tells it to quit.
        try:
            self._process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        os.close(self._from_browser)
        self._folder.cleanup()

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            if not select.select([self._from_browser], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (chunk := os.read(self._from_browser, 1 << 16)):
                raise EOFError("Chromium has quit")
            self._unread += chunk
        text, self._unread = self._unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method: str, **params: Any) -> Any:
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": params, **self._session}
        os.write(self._to_browser, json.dumps(command).encode() + b"\0")
        while (answer := self._receive()).get("id") != self._last_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def reported(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path, scheme: str = "light", width: int = 1280, address: str = "") -> None:
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send("Emulation.setEmulatedMedia", features=features)
        self._load("Page.navigate", url="about:blank")
        self._load("Page.navigate", url=page.resolve().as_uri() + address)

    def _load(self, method: str, **params: str) -> None:
        self.events.clear()
        self.send(method, **params)
        while not self.reported("Page.loadEventFired"):
            self._receive()

    def evaluate(self, script: str) -> Any:
        answer = self.send(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """The visible text of each element that matches."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        visible = f"{nodes}.filter(n => n.checkVisibility())"
        return list(self.evaluate(f"{visible}.map(n => n.innerText)"))

    def point_at(self, selector: str, text: str = "") -> dict[str, float]:
        """Moves the mouse to the top left of the first match whose text starts so."""
        point: dict[str, float] = self.evaluate(
            f"""{{
            const node = [...document.querySelectorAll({json.dumps(selector)})]
                .find(n => n.textContent.startsWith({json.dumps(text)}));
            node.scrollIntoView({{block: "center"}});
            const box = node.getBoundingClientRect();
            ({{x: box.x + 6, y: box.y + 6}})
            }}"""
        )
        self.send("Input.dispatchMouseEvent", type="mouseMoved", **point)
        return point

    def click(self, selector: str, text: str = "") -> None:
        point = self.point_at(selector, text)
        for step in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **point)

    def fill(self, selector: str, text: str) -> None:
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def press(self, key: str) -> None:
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        codes = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
        self.send("Input.dispatchKeyEvent", type="keyDown", text=text, **codes)
        self.send("Input.dispatchKeyEvent", type="keyUp", **codes)

    def travel(self, steps: int) -> None:
        """Goes back or forward in the history."""
        self.evaluate(
            f"new Promise(done => {{ addEventListener('popstate', done); history.go({steps}); }})"
        )

    def reload(self) -> None:
        self._load("Page.reload")

    def wait_for(self, selector: str) -> None:
        self.evaluate(
            f"""new Promise(done => {{
            const look = () => document.querySelector({json.dumps(selector)}) ? done() : setTimeout(look, 10);
            look();
            }})"""
        )


class PageTest(unittest.TestCase):
    """One browser for all tests of a class. After each, the page must have done no harm."""

    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(Browser())

    def tearDown(self) -> None:
        self.assertIsNone(self.browser.evaluate("window.hacked"))
        self.assertEqual(self.browser.reported("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.reported("Log.entryAdded"), [])
        for sent in self.browser.reported("Network.requestWillBeSent"):
            self.assertTrue(sent["request"]["url"].startswith(Path.cwd().as_uri()))

    def expect(self, selector: str, *texts: str) -> None:
        self.assertEqual(self.browser.texts(selector), list(texts))

    def expect_readable(self) -> None:
        """All text has a contrast of 4.5:1, and the page is no wider than its window."""
        self.assertEqual(self.browser.evaluate(FAINT_TEXTS), [])
        page = "document.documentElement"
        self.assertEqual(self.browser.evaluate(f"{page}.scrollWidth > {page}.clientWidth"), False)
