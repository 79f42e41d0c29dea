"""Writes the C source of `ashlar._ffi`, whose declarations are those of the public headers.

Usage: build_ffi.py FILE.c
`make python-package` runs this, and leaves the package in python/ of the build folder.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from cffi import FFI

TOP = Path(__file__).resolve().parent.parent
INCLUDE = TOP / "include"
HEADER = INCLUDE / "ashlar" / "formats.h"
PICTURES = TOP / "python" / "pictures.h"

SOURCE = """
#include <CL/cl.h>
#include <ashlar/formats.h>
#include <python/pictures.h>
#include <stdlib.h>

static void python_set_flag(void *flag) { __atomic_store_n((char *)flag, 1, __ATOMIC_RELEASE); }
static bool python_flag_is_set(char *flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
"""

OTHER_DECLARATIONS = """
void free(void *);
int32_t clGetMemObjectInfo(struct _cl_mem *, uint32_t, size_t, void *, size_t *);
void (*const python_set_flag)(void *);
bool python_flag_is_set(char *);
"""


def declarations() -> str:
    """What the preprocessor leaves of the headers, in the C that cffi reads."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-E", "-dD", "-D__attribute__(x)=", f"-I{INCLUDE}"]
    command += ["-include", str(HEADER), str(PICTURES)]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = []
    ours = False
    for line in text.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = marker[1].startswith((str(INCLUDE), str(PICTURES)))
        elif number := re.match(r"#define (ASHLAR_\w+) (\(?-?\d|U?INT\d)", line):
            lines.append(f"#define {number[1]} ...")
        elif ours and not line.startswith("#"):
            lines.append(line)
    # A plugin defines this function; the library does not.
    return re.sub(r"extern\s+ashlar_status\s+ashlar_plugin\([^;]*;", "", "\n".join(lines))


if __name__ == "__main__":
    if not sys.argv[-1].endswith(".c"):
        sys.exit(__doc__)
    ffi = FFI()
    ffi.cdef(declarations() + OTHER_DECLARATIONS)
    ffi.set_source("ashlar._ffi", SOURCE)
    ffi.emit_c_code(sys.argv[1])
