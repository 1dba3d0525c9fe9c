"""What a release made public keeps working: `released_surface.txt` can only grow."""

from pathlib import Path

import pytest

from public_surface import REQUIRES, surface

RELEASED = set(Path(__file__).with_name("released_surface.txt").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def current():
    return surface()


def test_every_released_name_argument_and_flag_is_still_there(current):
    promised = {line for line in RELEASED if REQUIRES not in line}
    assert sorted(promised - current) == []


def test_no_released_call_requires_more_than_it_did(current):
    new_demands = {line for line in current - RELEASED if REQUIRES in line}
    assert sorted(line for line in new_demands if line.partition(REQUIRES)[0] in RELEASED) == []
