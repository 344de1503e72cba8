"""crawl4ai_many.py URL_FILE CONCURRENCY: Crawl4AI's arun_many, scrolling each page, as JSON lines."""

import asyncio
import json
import os
import sys
from pathlib import Path


async def main(urls: list[str], concurrency: int) -> None:
    # Crawl4AI reads these as it is imported.
    os.environ.update(CRAWL4_AI_BASE_DIRECTORY=str(Path.cwd()), LITELLM_LOCAL_MODEL_COST_MAP="True")
    import crawl4ai
    from playwright.async_api import BrowserType

    # It offers no way to name the browser, and the comparison needs the same one for all.
    original = BrowserType.launch

    def launch_ours(browser_type, **settings):
        settings["executable_path"] = os.environ["CHROME"]
        return original(browser_type, **settings)

    BrowserType.launch = launch_ours
    results_out, sys.stdout = sys.stdout, sys.stderr
    run = crawl4ai.CrawlerRunConfig(cache_mode=crawl4ai.CacheMode.BYPASS, scan_full_page=True, verbose=False)
    # A dispatcher of our own has no rate limiter, whose pauses would count against it.
    dispatcher = crawl4ai.MemoryAdaptiveDispatcher(max_session_permit=concurrency)
    async with crawl4ai.AsyncWebCrawler(config=crawl4ai.BrowserConfig(verbose=False)) as crawler:
        for result in await crawler.arun_many(urls, config=run, dispatcher=dispatcher):
            print(json.dumps({"url": result.url, "html": result.html}), file=results_out)


asyncio.run(main(Path(sys.argv[1]).read_text().split(), int(sys.argv[2])))
