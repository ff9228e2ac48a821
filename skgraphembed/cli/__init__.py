"""The command line: from a file of edges to vectors, suggestions or predictions."""

import sys
import warnings
from collections.abc import Sequence

from .._utils.errors import NamesOptions
from .classify import classify
from .embed import embed
from .options import UsageError, in_shell, parse
from .outputs import Progress
from .recommend import recommend

_COMMANDS = {"embed": embed, "recommend": recommend, "classify": classify}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            options = parse(arguments)
            command = _COMMANDS[options.pop("command")]
            command(options, options.pop("output"), Progress(options.pop("quiet")))
    except KeyboardInterrupt:
        if sys.stderr.isatty():  # Start below any unfinished progress bar or "^C".
            print(file=sys.stderr)
        _say("error", "interrupted.")
        return 130
    except MemoryError:
        _say("error", "out of memory. Lower --n-components or choose another --method.")
        return 1
    except Exception as error:
        _say("error", error)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _say(kind: str, message: object) -> None:
    text = message.spelled(in_shell) if isinstance(message, NamesOptions) else message
    # Cells of a file are quoted here, and must not control the terminal.
    shown = (c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))
    print(f"skgraphembed: {kind}: {''.join(shown)}", file=sys.stderr)
