"""The command line. The arguments are read before anything heavy is imported."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mellinsym.cli.arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The exit status is 0, 1 for a failed check, or 2 for a user's mistake."""
    arguments = parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # not every console has θ
    try:
        return int(import_module(f"mellinsym.cli.{arguments.command}").run(arguments))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError) as error:
        print(f"mellinsym: error: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
