"""playwright_pool.py URL_FILE CONCURRENCY: a pool of reused Playwright tabs, as JSON lines.

Each tab waits for the network to rest, then scrolls and presses "Load more" until the page stops growing.
"""

import asyncio
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.async_api import Browser, Error, Page, async_playwright


async def gather_page(tab: Page, url: str) -> str:
    await tab.goto(url, wait_until="networkidle")
    html = await tab.content()
    while True:
        button = tab.get_by_role("button", name="Load more")
        if await button.count():
            await button.click()
        await tab.evaluate("scrollTo(0, document.body.scrollHeight)")
        await tab.wait_for_timeout(300)
        before, html = html, await tab.content()
        if html == before:
            return html


async def work(browser: Browser, urls: Iterator[str]) -> None:
    tab = await browser.new_page()
    for url in urls:
        try:
            html = await gather_page(tab, url)
        except Error:
            html = ""
        print(json.dumps({"url": url, "html": html}))


async def main(urls: Iterator[str], concurrency: int) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=os.environ["CHROME"])
        await asyncio.gather(*(work(browser, urls) for _ in range(concurrency)))


asyncio.run(main(iter(Path(sys.argv[1]).read_text().split()), int(sys.argv[2])))
