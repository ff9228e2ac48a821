"""The command line: from a file of edges to a file of vectors or of suggestions."""

import sys
import warnings
from collections.abc import Sequence

from .._utils.errors import NamesOptions
from .commands import COMMANDS
from .options import UsageError, in_shell, parse

_REFUSALS = (
    *(ArithmeticError, ImportError, LookupError, OSError),
    *(RuntimeError, TypeError, ValueError),
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            options = parse(arguments)
            COMMANDS[options.pop("command")](options)
    except KeyboardInterrupt:
        if sys.stderr.isatty():  # start below any unfinished progress bar or "^C"
            print(file=sys.stderr)
        _say("error", "interrupted.")
        return 130
    except MemoryError:
        _say("error", "out of memory. Lower --n-components or choose another --method.")
        return 1
    except UsageError as error:
        _say("error", error)
        return 2
    except _REFUSALS as error:
        _say("error", error)
        return 1
    return 0


def _say(kind: str, message: object) -> None:
    text = message.spelled(in_shell) if isinstance(message, NamesOptions) else message
    print(f"skgraphembed: {kind}:", *str(text).splitlines(), file=sys.stderr)
