"""The examples run, and the manual shows them as they are."""

import asyncio
import json
import runpy
import subprocess
import sys
from pathlib import Path

import mcp
import pytest
from servers import Reply, busy

import recourse

EXAMPLES = Path(__file__).parents[1] / "examples"
TOO_LONG = Reply(400, {"error": {"code": "context_length_exceeded"}})


def test_shop(agent_env):
    run = subprocess.run(
        [sys.executable, EXAMPLES / "shop.py"], env=agent_env, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert 'list_orders returned ["A-1", "A-2"]' in run.stdout
    assert run.stdout.count("took an order") == 1
    assert "Incident" in run.stdout


def test_langchain(client, peer, monkeypatch):
    shop = peer(busy(), Reply(200, "A-1"), TOO_LONG)
    monkeypatch.setenv("SHOP_URL", shop.url)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    tool = runpy.run_path(str(EXAMPLES / "langchain_tool.py"))["search_orders"]
    assert (tool.name, tool.description) == ("search_orders", "Search the shop's orders.")
    assert (tool.args["query"]["type"], tool.args["limit"]["default"]) == ("string", 10)

    call = {"type": "tool_call", "id": "1", "name": tool.name, "args": {"query": "socks"}}
    with recourse.Session(client=client):
        assert tool.invoke(call).content == "A-1"
        assert "Change the call" in asyncio.run(tool.ainvoke(call)).content


def test_mcp(agent_env, peer):
    shop = peer(busy(429), Reply(200, "A-1"), Reply(500, "oops"), Reply(200, "sold out"))
    env = {**agent_env, "SHOP_URL": shop.url}
    program = mcp.StdioServerParameters(
        command=sys.executable, args=[str(EXAMPLES / "mcp_server.py")], env=env
    )

    async def agent():
        async with mcp.stdio_client(program, sys.__stderr__) as pipes, mcp.ClientSession(*pipes) as session:
            await session.initialize()
            (tool,) = (await session.list_tools()).tools
            skus = ["socks", "a red hat"] + ["gloves, size nine"] * 4
            return tool, [await session.call_tool(tool.name, {"sku": sku}) for sku in skus]

    tool, (placed, unsure, *_, looping) = asyncio.run(agent())
    assert (tool.description, tool.input_schema["required"]) == ("Order a product.", ["sku"])
    assert (placed.is_error, placed.content[0].text) == (False, "A-1")
    assert unsure.is_error
    assert "Do not repeat the call" in unsure.content[0].text
    assert "You are in a loop" in looping.content[0].text
    assert [json.loads(request.body)["sku"] for request in shop.requests].count("a red hat") == 1


@pytest.mark.parametrize("name", ["langchain_tool.py", "mcp_server.py"])
def test_the_manual_shows_what_was_run(name):
    assert (EXAMPLES / name).read_text() in (EXAMPLES.parents[2] / "docs/frameworks.md").read_text()
