"""The C API, as `build_ffi.py` compiles it."""

from typing import Any

ffi: Any
lib: Any
