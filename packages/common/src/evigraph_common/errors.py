"""The errors that users can act on. The CLIs print them as one line, without a traceback."""

from collections.abc import Iterable
from os import PathLike


class EvigraphError(Exception):
    """A failure whose message names its cause."""


class InputError(EvigraphError, ValueError):
    """A file, argument or id that cannot be used as it is.

    Args:
        cause: What is wrong, worded to follow the file's name.
        path: The file at fault, if there is one.
        line: The line at fault, counted from 1.
    """

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        self.cause = cause
        self.path = path
        self.line = line
        place = [str(path)] if path is not None else []
        if line is not None:
            place.append(f"line {line}")
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


class DamagedError(InputError):
    """A file of ours that is no longer as it was written."""

    def __init__(self, sign: str, path: str | PathLike[str] | None = None) -> None:
        super().__init__(f"is damaged ({sign}); restore it from a copy, or make it again", path)
        self._sign = sign

    def __reduce__(self) -> tuple[type["DamagedError"], tuple[object, ...]]:
        """A worker process sends it back, and its message must not be worded twice."""
        return DamagedError, (self._sign, self.path)


class ServiceError(EvigraphError):
    """A database, an LLM server or the model hub did not do its part."""


def preview(values: Iterable[object], most: int = 5) -> str:
    """The first few values, quoted, and a count of the rest: for use in a message."""
    shown = [repr(value)[:80] for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
