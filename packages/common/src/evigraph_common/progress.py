"""Progress of long work, on standard error. It is off until a CLI or the caller turns it on."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]
"""Takes the description of some work, the number of its items that are done, and their total."""

_SECONDS_BETWEEN_LOG_LINES = 10
_shown = ContextVar("progress_shown", default=False)
_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Turn progress on, or off, for the work inside the block."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def report_progress(listener: Listener) -> Iterator[None]:
    """Tell `listener`, in place of standard error, of the progress of the work inside the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal and an occasional line elsewhere."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if listener := _listener.get():
        return _with_listener(items, description, total, listener)
    if not _shown.get() or total in (0, 1):
        return iter(items)
    return (_with_bar if sys.stderr.isatty() else _with_lines)(items, description, total)


def track_for_listener(items: Sequence[T], description: str) -> Iterator[T]:
    """As `track`, for work within other tracked work. A terminal shows only the outer."""
    return track(items, description) if _listener.get() else iter(items)


def _with_listener(
    items: Iterable[T], description: str, total: int | None, listener: Listener
) -> Iterator[T]:
    listener(description, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        listener(description, done, total)


def _with_bar(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        yield from bar.track(items, total=total, description=description)


def _with_lines(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            print(f"{description}: {done:,}" + (f"/{total:,}" if total else ""), file=sys.stderr)
