"""`cipherbench serve`."""

from typing import Annotated

import typer

from cipherbench._cli.options import option


def command(
    folder: Annotated[str, typer.Argument(metavar="[FOLDER]", help="The only folder that the page can read.")] = ".",
    port: Annotated[int, option("--port", metavar="N", help="Default: any that is free.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the lab in a browser, for this machine only."""
    from cipherbench._web.server import serve

    serve(folder, port=port, browser=not no_browser)
