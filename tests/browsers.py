"""Real browsers for the tests of pages, driven by Selenium.

A test that takes the fixture `browse` runs in Chromium, and again, marked `slow`, in Firefox.
Each browser and its driver must be on the PATH, or its tests are skipped: nothing is downloaded.
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

DESKTOP, PHONE = 1100, 390
"""Widths of the window, in pixels."""
PATIENCE_SECONDS = 180
"""Only a failing test waits this long. A first run has to compile, perhaps on a busy machine."""

# Neither browser is to call its maker, for updates or anything else.
_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)
_FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}


class Page:
    """An open page, whose parts are named by CSS selectors. `driver` is Selenium's own."""

    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition):
        """Call `condition` until it gives something true, and return that."""
        return WebDriverWait(self.driver, PATIENCE_SECONDS, 0.05).until(lambda _: condition())

    def find(self, selector):
        """The first element that matches, once there is one."""
        return self.wait_until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def evaluate(self, expression, *arguments):
        """The value of some JavaScript, which can use `arguments[0]` and so on."""
        return self.driver.execute_script(f"return {expression}", *arguments)

    def each(self, selector, function):
        """The values of a JavaScript function of each element that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll(arguments[0])].map({function})", selector
        )

    def texts(self, selector):
        return self.each(selector, "(element) => element.textContent")

    def text(self, selector):
        """The text that a reader sees in an element."""
        return self.find(selector).text

    def choose(self, selector, label):
        """Pick from a menu."""
        Select(self.find(selector)).select_by_visible_text(label)

    def chosen(self, selector):
        return Select(self.find(selector)).first_selected_option.text

    def press(self, *keys):
        """Type wherever the focus is. `selenium.webdriver.Keys` has the special keys."""
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def tab_to(self, selector):
        """Reach an element by the keyboard alone."""
        for _ in range(200):
            if self.evaluate("document.activeElement.matches(arguments[0])", selector):
                return
            self.press(webdriver.Keys.TAB)
        pytest.fail(f"the Tab key does not reach {selector}")

    def tap(self, element):
        """Touch the middle of an element with a finger."""
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", element)
        actions = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        actions.pointer_action.move_to(element).pointer_down().pointer_up()
        actions.perform()


def _program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"needs `{names[0]}` on the PATH")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in _CHROMIUM_FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        # Chromium does not start as root without it.
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox", "firefox-esr"), True
    options.add_argument("--headless")
    for name, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(chromium, id="chromium"),
        pytest.param(firefox, id="firefox", marks=pytest.mark.slow),
    ],
)
def browser(request):
    """Selenium's driver, with the errors that its pages have thrown or logged in `errors`."""
    with request.param() as driver:
        driver.errors = []

        def note(entry):
            if entry.level == "error":
                driver.errors.append(entry.text)

        driver.script.add_console_message_handler(note)
        driver.script.add_javascript_error_handler(note)
        yield driver


@pytest.fixture
def browse(browser):
    """`with browse(where) as page` opens a file, or an address such as `http://127.0.0.1:8000/`.

    `path` is a page below that address.

    At the end it checks that the page fits its window, shows its images, had no error, and
    fetched nothing from elsewhere.
    """

    @contextmanager
    def browse(where, width=DESKTOP, path=""):
        address = where.as_uri() if isinstance(where, Path) else where
        browser.get("about:blank")
        browser.errors.clear()
        viewport = {"width": width, "height": 800}
        browser.browsing_context.set_viewport(
            context=browser.current_window_handle, viewport=viewport
        )
        browser.get(address + path)
        page = Page(browser)
        yield page
        assert page.evaluate("innerWidth") == width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert all(page.each("img[src]", "(image) => image.naturalWidth > 0"))
        fetched = page.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
        assert [url for url in fetched if not url.startswith((address, "blob:", "data:"))] == []
        assert browser.errors == []

    return browse
