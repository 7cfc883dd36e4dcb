# JSON-RPC 2.0, and the Model Context Protocol on top of it.

- id: jsonrpc
  protocol: jsonrpc
  category: invalid_request
  codes:
    -32700: The message is not valid JSON.
    -32600: The message is not a valid JSON-RPC request.
    -32602: The parameters do not fit the method or tool.

- id: jsonrpc
  protocol: jsonrpc
  category: not_found
  remedy: List what the server offers, and use one of those names.
  codes:
    -32601: The server does not have this method.
    -32002: The server does not have this resource.

- id: jsonrpc
  protocol: jsonrpc
  category: permission
  codes:
    -32042: A person must finish a step in the browser before this call is allowed.

- id: jsonrpc
  protocol: jsonrpc
  category: cancelled
  codes:
    -32800: The caller cancelled the request.

- id: jsonrpc
  protocol: jsonrpc
  category: conflict
  action: RETRY
  codes:
    -32801: The content changed while the server worked on the request.

# Servers give these numbers meanings of their own, so their words come first.
- {id: jsonrpc, protocol: jsonrpc, rank: wrapper, category: timeout, codes: {-32001: The request timed out.}}
- id: jsonrpc
  protocol: jsonrpc
  priority: -308
  category: server
  codes:
    -32000: The server failed, or the connection to it closed.
    -32603: The server hit an internal error.
- {id: jsonrpc, protocol: jsonrpc, priority: -310, category: unknown, codes: {'*': The server answered with an error code of its own.}}

# Servers put these codes on whatever a tool throws. A sentence in which no entry finds a passing fault is the tool's own refusal.
- id: mcp.{code}.tool_threw
  protocol: jsonrpc
  codes: [-32603, -32000]
  priority: -305
  patterns: ['(-32603|-32000|message)\W{1,4}([a-z]\S* ){2}[a-z]']
  unless: ['(unknown|unexpected|internal)( \S+)? error']
  meaning: The tool failed with a message of its own, and will most likely fail the same way again.
  category: server
  action: FALLBACK
  match: ['MCP error -32603: That shelf belongs to another library', 'MCP error -32000: That shelf holds no maps']
  no_match: ['MCP error -32603: Drawing failed: Unknown error', '{"jsonrpc": "2.0", "error": {"code": -32603}}']

- id: mcp.{code}.aborted
  protocol: jsonrpc
  codes: [-32001]
  priority: -60
  patterns: ['AbortError|operation was aborted|request was cancell?ed']
  unless: ['timeout|timed out']
  meaning: The caller cancelled the request.
  category: cancelled
  match: ['MCP error -32001: AbortError: This operation was aborted']
  no_match: ['MCP error -32001: The operation was aborted due to timeout']

- id: mcp.connection_closed
  priority: -55
  patterns: ['(mcp ?error|-32000)\b.{0,20}\b(connection closed|not connected)', 'transport (channel )?(is |was )?closed', '(Closed|Broken)ResourceError']
  meaning: The connection to the MCP server closed.
  category: network
  match: ['MCP error -32000: Connection closed']
  no_match: ['MCP error -32602: the ticket is closed']

- id: mcp.session_lost
  patterns: ['no valid session id', 'missing session id|mcp-session-id header is required', '(mcp|-32\d\d\d)(?s:.*)session (not found|terminated|expired)', 'server not initialized|before initialization was complete']
  meaning: The MCP server does not know this session, so the same request will fail again.
  category: invalid_request
  remedy: Initialize a new session, then repeat the call in it.
  match: ['{"jsonrpc": "2.0", "error": {"code": -32001, "message": "Session not found"}}']
  no_match: ['the session was saved']

- id: mcp.unknown_tool
  priority: -45
  patterns: ['(unknown|no such) tool\b', '\btool\b[^\n:]{0,60}\b(not found|is not available|does not exist)']
  unless: ['(executing|calling|running) tool']
  meaning: The server has no tool of that name.
  category: not_found
  remedy: List the server's tools, and call one of them.
  match: ['MCP error -32603: Unknown tool: fetch_page']
  no_match: ['Error executing tool get_order order not found']

- id: mcp.tool_error
  priority: -330
  patterns: ['\bis_?error\W{1,4}true']
  meaning: The tool ran and reported a failure in its own words.
  category: unknown
  correctable: true
  remedy: Read the tool's message, and change the call to suit it.
  match: ['{"isError": true, "content": [{"type": "text", "text": "The warehouse said no"}]}']
  no_match: ['isError: false']

# The Language Server Protocol, and servers that copy it, use this code for "not started yet".
- id: jsonrpc.{code}.not_ready
  protocol: jsonrpc
  codes: [-32002]
  priority: -60
  patterns: ['not (yet )?ready|still (starting|initiali[sz]ing)']
  meaning: The server is still starting.
  category: overloaded
  base_delay_ms: 2000
  match: ['MCP error -32002: the indexer is not ready']
  no_match: ['MCP error -32002: Resource not found']
