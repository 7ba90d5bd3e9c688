"""Using a page as a person does, with the mouse or by the keyboard alone."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def serving(folder):
    """Yield the address of `clustrum app`, and its process."""
    command = [sys.executable, "-m", "clustrum", "app", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server
        finally:
            server.kill()


def tab_to(page, target, key="Tab"):
    element = target.element_handle()
    for _ in range(400):
        page.keyboard.press(key)
        if element.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"{key} never reaches {target}")


def go_back(page):
    """Playwright's own returns at any write to the history, such as the page's record of its scroll position."""
    page.evaluate("new Promise(done => { addEventListener('popstate', () => done(), {once: true}); history.back() })")


def wait_until_drawn(page):
    """A map draws in the frame after the one in which it learns its size."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")


class Reader:
    def __init__(self, page, by_keys=False):
        self.page, self.by_keys = page, by_keys

    def reach(self, target):
        if not self.by_keys:
            return target.click()
        # Bit 4 says that the keyboard is further down.
        if position := target.evaluate("element => element.compareDocumentPosition(document.activeElement)"):
            tab_to(self.page, target, "Shift+Tab" if position & 4 else "Tab")
        return None

    def use(self, target, key="Enter"):
        self.reach(target)
        if self.by_keys:
            self.page.keyboard.press(key)

    def press(self, name, role="button"):
        self.use(self.page.get_by_role(role, name=name, exact=isinstance(name, str)).first)

    def unfold(self, summary):
        self.use(self.page.locator("summary", has_text=summary))

    def write(self, label, text):
        self.reach(self.page.get_by_label(label, exact=True))
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def choose(self, label, start):
        """Pick the option that starts with these letters."""
        field = self.page.get_by_role("combobox", name=label)
        if self.by_keys:
            self.reach(field)
            self.page.keyboard.type(start)
        else:
            labels = field.locator("option").all_inner_texts()
            field.select_option(label=next(label for label in labels if label.startswith(start)))

    def open_theme(self, start):
        self.write("Search", start)
        self.page.keyboard.press("Enter")

    def decide_on_theme(self, start, label, value, verb):
        self.open_theme(start)
        self.unfold("Rename, merge or drop")
        (self.choose if verb == "Merge" else self.write)(label, value)
        self.press(verb)

    def download(self, name, role="link"):
        with self.page.expect_download() as coming:
            self.press(name, role)
        return coming.value
