"""The models that ship trained, one in each folder."""

from pathlib import Path

WEIGHTS_FOLDER = Path(__file__).parent
