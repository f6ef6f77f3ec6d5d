"""Directories that tests read."""

from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).resolve().parents[2]
FIXTURE_DIRECTORY = PROJECT_DIRECTORY / "tests" / "data" / "saved_models"
REAL_DATA_DIRECTORY = PROJECT_DIRECTORY.parent / "shared" / "data"
