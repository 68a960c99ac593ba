import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        _missing("needs the third-party test data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def program():
    """Looks up a system program by name."""
    return lambda name: shutil.which(name) or _missing(f"needs the program {name}")
