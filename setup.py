"""Has Autotools build the extension, which holds the whole library, for setuptools to pack."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

TOP = Path(__file__).resolve().parent
# Setuptools' default is build/, whose lib/ holds objects once ./bootstrap has run.
BUILD = TOP / "build-python"


def configured_folder() -> Path:
    # Automake builds nowhere else once the source folder is configured.
    if (TOP / "config.status").exists():
        return TOP
    if not (TOP / "configure").exists():
        subprocess.run(["autoreconf", "--install"], cwd=TOP, check=True)
    BUILD.mkdir(exist_ok=True)
    environment = {"CFLAGS": "-O2", **os.environ}
    subprocess.run(["../configure", "--disable-static"], cwd=BUILD, env=environment, check=True)
    return BUILD


class BuildWithAutotools(build_ext):
    def build_extension(self, ext: Extension) -> None:
        folder = configured_folder()
        make = ["make", f"-j{os.cpu_count() or 1}", "python-package", f"PYTHON={sys.executable}"]
        subprocess.run(make, cwd=folder, check=True)
        packed = Path(self.get_ext_fullpath(ext.name))
        packed.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(str(folder / "python/ashlar/_ffi.abi3.so"), str(packed))


class DistWithAutotools(sdist):
    def make_release_tree(self, base_dir: str | os.PathLike[str], files: Iterable[str]) -> None:
        make = ["make", "distdir", f"distdir={os.path.abspath(base_dir)}"]
        subprocess.run(make, cwd=configured_folder(), check=True)
        super().make_release_tree(base_dir, files)


setup(
    version=re.findall(r"AC_INIT\(\[Ashlar\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0],
    ext_modules=[Extension("ashlar._ffi", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithAutotools, "sdist": DistWithAutotools},
    options={
        "build": {"build_base": str(BUILD / "setuptools")},
        "bdist_wheel": {"py_limited_api": "cp311"},
    },
)
