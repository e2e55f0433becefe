"""Drives the HTML page in headless Chromium, as a user would."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from harness import need

FLAME_ROW_HEIGHT = 18
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-smooth-scrolling",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
    "--no-first-run",
]

AFTER_PAINT = """
    const done = arguments[0];
    const wait = () => document.body.ariaBusy !== "true"
        ? requestAnimationFrame(() => setTimeout(() => done(performance.now())))
        : setTimeout(wait);
    wait();
"""
READ_ROWS = """
    const text = (cell) => [...cell.querySelectorAll(".amount, .share, .figures, .name, .tag")]
        .map((part) => part.textContent).join(" ") || cell.textContent;
    return [...document.querySelectorAll(`#${arguments[0]} tbody tr:not(.spacer)`)].map((row) =>
        Object.fromEntries([...row.cells].map((cell) => [cell.dataset.key, text(cell)])));
"""
READ_FACTS = """
    return [...document.querySelectorAll(`#${arguments[0]} dt`)].map((term) =>
        [term.textContent, term.nextSibling.firstChild.textContent]);
"""
READ_PIXEL = """
    const [canvas, x, y] = arguments;
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -Math.floor(x), -y);
    return [...copy.getImageData(0, 0, 1, 1).data];
"""


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.visits = 0

    def open(self, path: Path, fragment: str = "") -> float:
        """Returns the milliseconds until the profile was on the screen."""
        self.visits += 1  # in the URL, or a new fragment alone would load nothing
        self.driver.get(f"{path.as_uri()}?{self.visits}#{fragment}")
        assert self.console() == []  # a script that does not parse would be waited for in vain
        return self.settle()

    def settle(self) -> float:
        return self.driver.execute_async_script(AFTER_PAINT)

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        return self.find(selector).get_property("textContent")

    def click(self, selector: str) -> None:
        self.find(selector).click()
        self.settle()

    def press(self, *keys: str) -> None:
        """Types into whatever has the focus. Special keys go by name, such as "ARROW_DOWN"."""
        from selenium.webdriver import ActionChains, Keys

        for key in keys:
            ActionChains(self.driver).send_keys(getattr(Keys, key, key)).perform()
            self.settle()

    def rows(self, pane: str) -> list[dict[str, str]]:
        """The rows in sight, each by column."""
        return self.driver.execute_script(READ_ROWS, pane)

    def names(self, pane: str) -> list[str]:
        return [row["name"] for row in self.rows(pane)]

    def click_row(self, pane: str, name: str, part: str = ".name") -> None:
        place = self.names(pane).index(name) + 2  # CSS counts from 1, and a spacer comes first
        self.click(f"#{pane} tbody tr:nth-child({place}) {part}")

    def facts(self, holder: str) -> dict[str, str]:
        return dict(self.driver.execute_script(READ_FACTS, holder))

    def point(self, pane: str, across: float, down: float, clicks: int = 0) -> None:
        """Moves the mouse to a place on a canvas, given as shares of its size."""
        from selenium.webdriver import ActionChains

        canvas = self.find(f"#{pane} canvas")
        x, y = (across - 0.5) * canvas.size["width"], (down - 0.5) * canvas.size["height"]
        actions = ActionChains(self.driver, duration=0).move_to_element_with_offset(canvas, x, y)
        for _ in range(clicks):
            actions.click()
        actions.perform()
        self.settle()

    def point_at_flame(self, across: float, depth: int, clicks: int = 0) -> None:
        height = self.find("#flame canvas").size["height"]
        self.point("flame", across, (depth + 0.5) * FLAME_ROW_HEIGHT / height, clicks)

    def flame_colour(self, across: float, depth: int) -> list[int]:
        """Red, green, blue and alpha, from just above the label."""
        canvas = self.find("#flame canvas")
        x, y = across * canvas.size["width"], depth * FLAME_ROW_HEIGHT + 2
        return self.driver.execute_script(READ_PIXEL, canvas, x, y)

    def console(self) -> list[str]:
        """What was logged since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """The URLs asked for since the last call."""
        log = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return [event["params"]["request"]["url"] for event in sent]


@contextmanager
def chromium(width: int = 1440, height: int = 900) -> Iterator[Page]:
    """Skips the test or the benchmark where there is no browser."""
    need("chromium", "chromedriver")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.set_script_timeout(120)
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        yield Page(driver)
