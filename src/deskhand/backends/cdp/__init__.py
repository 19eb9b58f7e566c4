"""Browsers' tabs, over Chromium's DevTools protocol or Firefox's WebDriver BiDi, on every platform."""
