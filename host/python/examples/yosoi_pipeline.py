"""Yosoi's own pipeline, with its pages from domloader: python yosoi_pipeline.py URL

The contract has its selectors written in, so no LLM is needed. For one whose selectors Yosoi must discover, give the
pipeline a model; the page that the model sees comes from the same fetcher.
"""

import asyncio
import json
import sys

import yosoi as ys

import domloader


class Item(ys.Contract):
    root = ys.css(".item")
    name: str = ys.css("a").text()
    note: str = ys.css("p").text()


async def main(url: str) -> None:
    pipeline = ys.Pipeline(contract=Item, quiet=True)
    async with pipeline, domloader.create_fetcher("waterfall", experimental_a3node=True) as fetcher:
        async for item in pipeline.scrape(url, fetcher=fetcher):
            print(json.dumps(item))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
