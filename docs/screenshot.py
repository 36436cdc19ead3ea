"""Retakes the README's picture of the studio: python docs/screenshot.py. Needs Chromium on PATH."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    command = [sys.executable, "-m", "radargest", "studio", "--port", "0", "--no-browser", "--folder", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1360, "height": 860}, color_scheme="light")
            page.goto(server.stdout.readline().split()[-1])
            page.locator("#events li").nth(2).wait_for(timeout=120_000)
            page.screenshot(path=Path(__file__).with_name("images") / "studio.png")
        finally:
            server.terminate()
