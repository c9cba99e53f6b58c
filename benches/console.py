"""The console's fleet page with 10,000 clusters, in headless Chromium."""

import shutil
import statistics
from functools import partial

from playwright.sync_api import Page, sync_playwright

import api
from rig import fleetwright, table, timed


def show_fleet(page: Page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => document.querySelector('.chart') && document.querySelector('tbody a')")


def run() -> None:
    with fleetwright("--role=api") as service, sync_playwright() as playwright:
        service.editor.apply(api.documents())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        link = f"{service.editor.url}/#token={service.editor.token}"
        # Each page has an empty cache.
        times = [timed(partial(show_fleet, browser.new_page(), link)) for _ in range(5)]
    figure = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
    table(["Task", "Time"], [["from opening the link until counts and table show", figure]])
