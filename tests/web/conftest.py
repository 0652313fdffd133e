import contextlib
import json
import shutil
import threading
import time

import numpy as np
import pytest
import waitress

from cloze import ClozeError, Model
from cloze.web.app import create_app
from cloze.web.loaded_model import LoadedModel


class Alphabetical:
    """A scorer that is sure of whichever option comes first in the alphabet. Tests can hold it up, or break it."""

    def __init__(self):
        self.passages = []
        self.turns = threading.Semaphore(10_000)
        self.may_load = threading.Event()
        self.may_load.set()
        self.load_errors = []

    def score(self, passages):
        assert self.turns.acquire(timeout=600)
        self.passages += passages
        blanks = (blank for passage in passages for blank in passage.blanks)
        weights = (
            np.array([1000.0 if text == min(blank.options) else 1 for text in blank.options]) for blank in blanks
        )
        return [weight / weight.sum() for weight in weights]

    def load(self, watcher):
        watcher("Downloading the model", 1, 4)
        assert self.may_load.wait(600)
        if self.load_errors:
            raise ClozeError(self.load_errors.pop())
        return Model(self)


@pytest.fixture
def scorer():
    return Alphabetical()


@pytest.fixture
def model(scorer):
    return LoadedModel("alphabetical", scorer.load)


@pytest.fixture
def address(model):
    """Of the page, on the production server. The model is not yet loading."""
    server = waitress.create_server(create_app(model), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    yield f"http://127.0.0.1:{server.effective_port}/"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(server._map))


@pytest.fixture(scope="session")
def chromium():
    programs = shutil.which("chromium"), shutil.which("chromedriver")
    if not all(programs):
        pytest.skip("needs chromium and chromedriver on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for switch in ("headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "disable-component-update"):
        options.add_argument(f"--{switch}")
    options.add_argument("--window-size=1280,900")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(programs[1])) as driver:
        yield driver


class Page:
    """The page in a real browser. Each call waits for what it asks about."""

    def __init__(self, driver, address, downloads):
        self.driver, self.address, self.downloads = driver, address, downloads

    def until(self, condition):
        from selenium.common import StaleElementReferenceException

        for _ in range(1200):  # tries are counted, not seconds, so that a busy machine fails nothing
            with contextlib.suppress(StaleElementReferenceException):
                if result := condition():
                    return result
            time.sleep(0.05)
        return pytest.fail(f"It never appeared. The page says: {self.run('return document.body.innerText')}")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        """Of the elements that are shown now."""
        shown = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return [" ".join(text.split()) for text in self.run(f"return {shown}.map(e => e.innerText)", selector)]

    def see(self, selector, words=""):
        return self.until(lambda: next((text or True for text in self.texts(selector) if words in text), None))

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self.see(selector)
        self.until(lambda: self.find(selector).click() is None)

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def paste(self, selector, text):
        self.click(selector)
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def drop(self, name, text):
        self.run(
            """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[1]], arguments[0]));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));""",
            name,
            text,
        )

    def download(self, path, name):
        self.click(f"[data-download='{path}']")
        file = self.downloads / name
        return self.until(lambda: file.exists() and file.read_bytes())

    def fits_a_phone(self):
        metrics = {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        fits = self.run("return document.documentElement.scrollWidth <= innerWidth")
        self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        return fits


@pytest.fixture
def page(chromium, address, tmp_path):
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    yield Page(chromium, address, tmp_path)
    chromium.get("about:blank")
    faults = [entry for entry in chromium.get_log("browser") if entry["source"] != "network"]
    assert not faults, json.dumps(faults)
