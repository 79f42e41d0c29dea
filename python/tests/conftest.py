"""What every test file shares."""

import gc

import pytest

import ashlar


@pytest.fixture(autouse=True, scope="session")
def release_everything():
    """The package releases nothing at exit, where the strict layer looks for leaks."""
    yield
    ashlar.set_default_context(None)
    gc.collect()
