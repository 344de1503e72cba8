"""Rows into pandas, and the tools of an assistant through the official MCP client."""

import io
import re

import pandas
import pytest
from conftest import COMMAND
from mcp import Client, StdioServerParameters

import domloader


async def test_rows_go_into_a_data_frame_and_csv_reads_alike(site):
    async with domloader.create_fetcher("waterfall") as fetcher:
        result = await fetcher.fetch(f"{site}/shared/catalogue.html", rows=True, content="csv")
    frame = pandas.DataFrame(result.rows)
    assert len(frame) == 30
    assert frame.equals(pandas.read_csv(io.BytesIO(result.html.encode())))


@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_an_assistant_reads_a_long_page_in_parts(site, serve, transport):
    command = StdioServerParameters(
        command=str(COMMAND), args=["mcp", f"--allow-address={site.removeprefix('http://')}"]
    )
    async with Client(command if transport == "stdio" else f"{serve([site])}/mcp") as client:
        assert {tool.name for tool in (await client.list_tools()).tools} == {"fetch_page", "fetch_rows", "read_more"}

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        parts = [await call("fetch_page", url=f"{site}/shared/list.html?rows=2000")]
        while cursor := re.search(r"^next_cursor: (\S+)", parts[-1], re.MULTILINE):
            parts.append(await call("read_more", cursor=cursor[1]))
        assert len(parts) > 2
        assert all("complete: true" in part for part in parts)
        assert [int(number) for number in re.findall(r"No\. (\d+)", "".join(parts))] == list(range(1, 2001))
        assert (await call("fetch_rows", url=f"{site}/shared/list.html")).count("No. ") == 10
        assert (await client.call_tool("read_more", {"cursor": "guess.0"})).is_error


async def test_an_assistant_reaches_no_private_address_by_default(echo):
    async with Client(StdioServerParameters(command=str(COMMAND), args=["mcp"])) as client:
        assert (await client.call_tool("fetch_page", {"url": echo.origin})).is_error
    assert not echo.asked
