import argparse
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from ratchet.core.text import count, one_line
from ratchet.core.tool import Tool
from ratchet.tools import mcp_servers
from ratchet.ui import flags, output


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["list"])
    parser.add_argument(
        "--mcp", metavar="FILE", type=Path, action="append", default=[], help="one more mcpServers file"
    )
    flags.project(parser)


def run(args: argparse.Namespace) -> int:
    from ratchet.tools.mcp import Connections

    config = flags.configuration(args)
    servers = mcp_servers.configured(config, args.mcp, output.warn)
    with closing(Connections(servers, config.root, output.warn)) as connections:
        output.say("\n".join(listing(connections.tools, connections.failures)))
        return int(bool(connections.failures))


def listing(tools: Mapping[str, Sequence[Tool]], failures: Mapping[str, str]) -> Iterator[str]:
    for server, offered in tools.items():
        yield f"{server}: {count(len(offered), 'tool')}"
        yield from (f"  {one.name}: {one_line(one.description, 70)}" for one in offered)
    yield from (f"{server}: did not start" for server in failures)
    if not tools and not failures:
        yield "No MCP servers. Name them in ~/.ratchet/mcp.json or .mcp.json, or pass --mcp FILE."
