import os
from pathlib import Path

import pytest


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def benchmarks():
    return _folder("ZOO_DATA")


@pytest.fixture(scope="session")
def reference():
    return _folder("ZOO_REFERENCE")
