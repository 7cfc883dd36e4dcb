import os

import httpx
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

import recourse

server = MCPServer("shop")


def tell_agent(stop: recourse.Stopped) -> None:
    raise ToolError(str(stop))


@server.tool()
@recourse.guard(side_effects="write", can_modify=True, on_stop=tell_agent)
async def place_order(sku: str, quantity: int = 1) -> str:
    """Order a product."""
    async with httpx.AsyncClient() as http:
        reply = await http.post(os.environ["SHOP_URL"], json={"sku": sku, "quantity": quantity})
    return reply.raise_for_status().text


if __name__ == "__main__":
    with recourse.Session():  # Over stdio, one process serves one agent.
        server.run()
