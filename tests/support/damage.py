"""The ways in which a stored file gets damaged."""

import random


def half_zeroed(content):
    return content[: len(content) // 2].ljust(len(content), b"\0")


DAMAGE = {
    "emptied": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "junk": lambda content: random.Random(0).randbytes(len(content)),
    "half-zeroed": half_zeroed,
}


def damage(path, how=half_zeroed):
    path.write_bytes(DAMAGE.get(how, how)(path.read_bytes()))


def warnings_of(caplog):
    """Those logged since the last call."""
    messages = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    caplog.clear()
    return messages
