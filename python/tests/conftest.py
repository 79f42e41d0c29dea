"""What every test file shares."""

import gc
import os
import subprocess
import sys

import pytest

import ashlar


@pytest.fixture(autouse=True, scope="session")
def release_everything():
    """The package releases nothing at exit, where the strict layer looks for leaks."""
    yield
    ashlar.set_default_context(None)
    gc.collect()


@pytest.fixture
def run_python():
    """Some OpenCL loaders cut OCL_ICD_FILENAMES short in place; Python's copy of it is whole."""
    return lambda *args: subprocess.run(
        [sys.executable, "-c", *args], capture_output=True, check=False, env=os.environ
    )
