"""Builds the extension `ashlar._ffi`, whose declarations are those of the public headers.

`python python/build_ffi.py BUILD_DIR` builds it in place, against the library in BUILD_DIR.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include"


def declarations() -> str:
    """What the preprocessor leaves of `ashlar.h`, in the C that cffi reads."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-E", "-dD", "-D__attribute__(x)=", f"-I{INCLUDE}", f"{INCLUDE}/ashlar.h"]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = []
    ours = False
    for line in text.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = marker[1].startswith(str(INCLUDE))
        elif number := re.match(r"#define (ASHLAR_\w+) (\(?-?\d|U?INT\d)", line):
            lines.append(f"#define {number[1]} ...")
        elif ours and not line.startswith("#"):
            lines.append(line)
    # A plugin defines this function; the library does not.
    text = re.sub(r"extern\s+ashlar_status\s+ashlar_plugin\([^;]*;", "", "\n".join(lines))
    return text + "\nvoid free(void *);\n"


def builder(build: Path) -> FFI:
    """The extension, linked with the library that Autotools built in `build`."""
    libraries = str(build.resolve() / ".libs")
    ffi = FFI()
    ffi.cdef(declarations())
    ffi.set_source(
        "ashlar._ffi",
        "#include <ashlar.h>\n#include <stdlib.h>",
        include_dirs=[str(INCLUDE)],
        libraries=["ashlar"],
        library_dirs=[libraries],
        runtime_library_dirs=[libraries],
        extra_compile_args=["-O1", "-g0"],
        py_limited_api=True,
    )
    return ffi


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = builder(Path(sys.argv[1])).compile(tmpdir=scratch)
        shutil.move(built, ROOT / "python" / "ashlar" / "_ffi.abi3.so")
