"""Has Autotools build the extension, which holds the whole library, for setuptools to pack."""

import os
import re
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

TOP = Path(__file__).resolve().parent
# Setuptools' default is build/, whose lib/ holds objects once ./bootstrap has run.
BUILD = TOP / "build-python"


def make_configure() -> None:
    if not (TOP / "configure").exists():
        subprocess.run(["autoreconf", "--install"], cwd=TOP, check=True)


class BuildWithAutotools(build_ext):
    def build_extension(self, ext: Extension) -> None:
        make_configure()
        BUILD.mkdir(exist_ok=True)
        environment = {"CFLAGS": "-O2", **os.environ}
        for command in (
            ["../configure", "--disable-static"],
            ["make", f"-j{os.cpu_count() or 1}", "python-package", f"PYTHON={sys.executable}"],
        ):
            subprocess.run(command, cwd=BUILD, env=environment, check=True)
        packed = Path(self.get_ext_fullpath(ext.name))
        packed.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(str(BUILD / "python/ashlar/_ffi.abi3.so"), str(packed))


class SourcesWithConfigure(sdist):
    def run(self) -> None:
        make_configure()
        super().run()


setup(
    version=re.findall(r"AC_INIT\(\[Ashlar\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0],
    ext_modules=[Extension("ashlar._ffi", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithAutotools, "sdist": SourcesWithConfigure},
    options={
        "build": {"build_base": str(BUILD / "setuptools")},
        "bdist_wheel": {"py_limited_api": "cp311"},
    },
)
