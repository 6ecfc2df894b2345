"""The `graphshot` command. The engine is imported after the arguments parse, so help is quick."""

import sys
from argparse import Namespace

from app import environment
from app.cli.arguments import parse


def main(argv: list[str] | None = None) -> int:
    """Run the command line `argv`, by default the process's own, and return its exit status."""
    try:
        arguments = parse(argv)
        if arguments.command is None:
            return _serve()
        return _run(arguments)
    except KeyboardInterrupt:
        return environment.INTERRUPTED


def _serve() -> int:
    with environment.exit_on_interrupt():
        from app import server

        demo = server.build()
    server.launch(demo)
    return 0


def _run(arguments: Namespace) -> int:
    with environment.exit_on_interrupt():
        environment.prepare()
        from app.cli import commands
        from engine.core.errors import InputError, explain_failure

    try:
        getattr(commands, arguments.command.replace("-", "_"))(arguments)
    except (InputError, OSError, MemoryError) as error:
        print(f"graphshot: {explain_failure(error)}", file=sys.stderr)
        return 1
    return 0
