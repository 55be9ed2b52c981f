"""Starts `huechain serve` on a free port of this machine, and works its page as a user would."""

import re
import subprocess
from contextlib import contextmanager, suppress

import psutil
from browsers import Page
from running import HUECHAIN
from selenium.webdriver import ActionChains, Keys


@contextmanager
def serving(*arguments, **options):
    """Gives the server's process, with its `address` and `port`."""
    line = [*HUECHAIN, "serve", *map(str, arguments), "--port=0", "--no-browser"]
    with psutil.Popen(line, stderr=subprocess.PIPE, encoding="utf-8", **options) as server:
        try:
            said = ""
            while not (found := re.search(r"http://127\.0\.0\.1:(\d+)/", said)):
                more = server.stderr.readline()
                assert more, said
                said += more
            server.address, server.port = found[0], int(found[1])
            yield server
        finally:
            # A worker that a failed test left busy would not notice that the server had gone.
            with suppress(psutil.NoSuchProcess):
                for process in [*server.children(), server]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


class LivePage(Page):
    """Each action waits for its answer."""

    def __init__(self, driver):
        super().__init__(driver)
        self.settle()

    def settle(self):
        self.wait_until(lambda: self.find("#page").get_attribute("aria-busy") == "false")

    def click(self, selector):
        self.reveal(selector).click()
        self.settle()

    def click_at(self, selector, right, down):
        """Click so many pixels from the middle of an element."""
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(self.reveal(selector), right, down).click().perform()
        self.settle()

    def reveal(self, selector):
        """Open the sections that hold an element, and scroll to it."""
        self.driver.execute_script(
            """for (let part = arguments[0]; part; part = part.parentElement) part.open = true;
            arguments[0].scrollIntoView({block: "center"})""",
            element := self.find(selector),
        )
        return element

    def type(self, selector, text):
        """Replace what a box holds, and press Enter. This does not wait."""
        box = self.reveal(selector)
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(text, Keys.ENTER)

    def pick(self, selector, label):
        self.reveal(selector)
        self.choose(selector, label)
        self.settle()

    def set(self, key, value):
        selector = control(key)
        if self.find(selector).tag_name == "select":
            self.pick(selector, value)
        else:
            self.type(selector, str(value))
            self.settle()

    def value(self, key):
        return self.find(control(key)).get_property("value")

    def problem(self, key):
        return self.text(f"[data-key='{key}'] .problem")

    def step(self, times=1):
        for _ in range(times):
            self.click("#step")

    @property
    def generation(self):
        return int(self.texts("#generation")[0])

    @property
    def measures(self):
        cells = "(row) => [row.dataset.column, row.cells[1].textContent]"
        return dict(self.each("#measures tr", cells))

    def table(self, selector):
        return self.each(
            f"{selector} tbody tr", "(row) => [...row.cells].map((c) => c.textContent)"
        )

    def cell(self, picture, colour):
        return self.find(f"{picture} .cell[data-colour='{colour}']")

    def fills(self, picture):
        return self.each(f"{picture} .cell", "(cell) => cell.getAttribute('fill')")

    def pixels(self, selector, points):
        """The colours on a canvas at some points, as `#rrggbb`."""
        found = self.evaluate(
            "arguments[1].map(([x, y]) => [...arguments[0].getContext('2d')"
            ".getImageData(x, y, 1, 1).data])",
            self.find(selector),
            [[int(x), int(y)] for x, y in points],
        )
        return ["#{:02x}{:02x}{:02x}".format(*pixel[:3]) for pixel in found]

    def download(self, folder, press=None):
        """Press Download config, and give the file that the browser saves."""
        folder.mkdir()
        self.driver.browser.set_download_behavior(allowed=True, destination_folder=str(folder))
        press = press or (lambda button: button.send_keys(Keys.ENTER))
        press(self.reveal("#download"))
        return self.wait_until(
            lambda: next((file for file in folder.glob("*.toml") if file.stat().st_size), None)
        )


def control(key):
    return f"[data-key='{key}'] > label + *"
