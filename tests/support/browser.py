"""Headless Chromium that can reach no host."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-dev-shm-usage"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
]


@contextmanager
def running_browser(profile):
    driver = shutil.which("chromedriver")  # given a driver, Selenium downloads and reports nothing
    assert driver, "chromedriver is not installed: run `make test`"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*FLAGS, *as_root, f"--user-data-dir={profile}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser
