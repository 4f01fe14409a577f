"""The command line. The arguments are read before anything heavy is imported."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mellinsym.cli.arguments import parser

_ALLOCATIONS = 100_000  # between collections; the default of 700 costs a third of a quick command


def program() -> int:
    """`main`, in a process of its own, which need not look for garbage as it starts or ends."""
    gc.set_threshold(_ALLOCATIONS)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. The exit status is 0, 1 for a failed check, or 2 for a user's mistake."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # A console keeps its code page, which may lack θ. Files and pipes get UTF-8.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    arguments = parser().parse_args(argv)
    try:
        return int(import_module(f"mellinsym.cli.{arguments.module}").run(arguments))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError) as error:
        print(f"mellinsym: error: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
