"""Times the live page at the defaults, in each browser: `python benchmarks/live.py`.

Times are by the page's own clock, from the event to the frame after the one that shows its result.
"""

import os
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from browsers import chromium, firefox
from live_page import LivePage, control, serving

CHANGES, PLAYS = range(20, 40), 3
_UNTIL_PAINTED = """
const done = arguments[arguments.length - 1];
const began = performance.now();
const finish = (...more) => requestAnimationFrame(() =>
  requestAnimationFrame(() => done([(performance.now() - began) / 1000, ...more])));
const generation = document.getElementById("generation");
"""
_CHANGE = """
const [box, value] = arguments;
const page = document.getElementById("page");
new MutationObserver((_, observer) => {
  if (page.ariaBusy === "true") return;
  observer.disconnect();
  finish(Number(generation.textContent));
}).observe(page, { attributes: true });
box.value = value;
box.dispatchEvent(new Event("change"));
"""
_PLAY = """
const frames = {};
const look = () => {
  frames[generation.textContent] ??= (performance.now() - began) / 1000;
  if (frames[50]) finish(frames);
  else requestAnimationFrame(look);
};
document.getElementById("play").click();
look();
"""


def measure(page):
    for _ in range(PLAYS):
        page.click("#reset")
        seconds, frames = page.driver.execute_async_script(_UNTIL_PAINTED + _PLAY)
        first, *later = sorted(map(int, frames.keys() - {"0"}))
        rate = (50 - first) / (frames["50"] - frames[str(first)])
        print(f"  Play: {rate:.1f} a second, {1 + len(later)} of 50 drawn, {seconds:.2f} s in all")
    box, times = page.find(control("transmission.bottleneck")), []
    for value in CHANGES:
        seconds, reached = page.driver.execute_async_script(_UNTIL_PAINTED + _CHANGE, box, value)
        assert reached == 50
        times.append(seconds)
    print(f"  A change: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    with serving() as server:
        for start in (chromium, firefox):
            with start() as driver:
                driver.set_window_size(1300, 900)
                driver.get(server.address)
                print(driver.name, driver.capabilities["browserVersion"])
                measure(LivePage(driver))
                print(f"  Load on {os.cpu_count()} cores: {os.getloadavg()[0]:.1f}")
