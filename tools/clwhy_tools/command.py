"""What every tool shares: how it refuses, and how it writes."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

REFUSED = 2
INTERRUPTED = 130


class Refusal(Exception):
    """Bad input. The message is one line that names the cause."""


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey or an encoder reject."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def warn(message: str) -> None:
    print(printable(f"warning: {message}"), file=sys.stderr)


def exit_code(tool: Callable[[], int]) -> int:
    try:
        return tool()
    except Refusal as refusal:
        message = str(refusal)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        return INTERRUPTED
    print(printable(f"error: {message}"), file=sys.stderr)
    return REFUSED


def replace_file(path: Path, content: bytes, inputs: Iterable[Path] = ()) -> None:
    """Writes all of the content, or leaves the old file as it was."""
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise Refusal(f"{path}: the output would overwrite an input")
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # a pipe or a device cannot be replaced
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".clwhy-{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(target)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)
