"""How a kernel uses an array: access, boundary, reach and combining."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack

from ._errors import ArgumentError
from ._ffi import ffi, lib
from ._native import CData, new


class Along(NamedTuple):
    """The reach along one axis of an array.

    The launch's coordinate `c` on the axis `follows` touches `c * scale // divisor`, with so many
    cells `below` and `above` it.
    """

    follows: int
    below: int = 0
    above: int = 0
    scale: int = 1
    divisor: int = 1


AxisReach: TypeAlias = int | tuple[int, int] | Literal["whole"] | Along


class Use(TypedDict, total=False):
    """The keywords of `bind`."""

    access: Literal["read", "write", "update"]
    boundary: Literal["clamp", "wrap", "mirror", "constant"]
    constant: Any
    reach: int | Literal["auto"] | Sequence[AxisReach]
    combine: Literal["add", "min", "max", "disjoint"]
    texture: bool


class Binding:
    """An array with its use, as `bind` gives it."""

    __slots__ = ("_array", "_use")
    _array: Any
    _use: Use

    def __repr__(self) -> str:
        given = [] if self._array is None else [repr(self._array)]
        given += [f"{key}={value!r}" for key, value in self._use.items()]
        return f"ashlar.bind({', '.join(given)})"


def bind(array: Any = None, /, **use: Unpack[Use]) -> Binding:
    """Says how a kernel uses `array`. With no array, it is for `Kernel` to say once.

    `access` is by default what the kernel's text shows. `boundary` is what lies outside the array:
    "clamp" by default, or a `constant`. `reach` is the cells that one cell touches on each side:
    "auto" by default, a number, or for each axis a number, `(below, above)`, "whole" or an
    `Along`. `combine` is the operator of `_COMBINE`, or "disjoint" for plain scattered writes.
    `texture` lets `_SAMPLE` use the texture hardware.
    """
    binding = Binding()
    binding._array, binding._use = array, use
    return binding


def overridden(stated: Use, given: Use) -> Use:
    """What a kernel states, with what a launch gives in its place."""
    use = stated | given
    if "boundary" in given and "constant" not in given:
        use.pop("constant", None)
    elif "constant" in given and "boundary" not in given:
        use.pop("boundary", None)
    return use


_CHOICES = {
    "access": {"update": lib.ASHLAR_UPDATE, "read": lib.ASHLAR_READ, "write": lib.ASHLAR_WRITE},
    "boundary": {
        "clamp": lib.ASHLAR_CLAMP,
        "wrap": lib.ASHLAR_WRAP,
        "mirror": lib.ASHLAR_MIRROR,
        "constant": lib.ASHLAR_CONSTANT,
    },
    "combine": {
        "add": lib.ASHLAR_COMBINE_ADD,
        "min": lib.ASHLAR_COMBINE_MIN,
        "max": lib.ASHLAR_COMBINE_MAX,
        "disjoint": lib.ASHLAR_COMBINE_DISJOINT,
    },
}


def _axis(axis: int, reach: Any) -> tuple[int, ...]:
    if isinstance(reach, Along):
        return tuple(reach)
    if isinstance(reach, str) and reach == "whole":
        return (lib.ASHLAR_WHOLE_AXIS,)
    below, above = reach if isinstance(reach, Sequence) else (reach, reach)
    return axis, operator.index(below), operator.index(above)


def _reach(reach: Any) -> CData:
    try:
        if isinstance(reach, str):
            return ffi.new("ashlar_reach *", [{"auto": lib.ASHLAR_AUTO}[reach]])
        if not hasattr(reach, "__len__"):
            return ffi.new("ashlar_reach *", [operator.index(reach)])
        axes = [_axis(axis, along) for axis, along in enumerate(reach)]
        return ffi.new("ashlar_reach *", {"rank": len(axes), "axes": axes})
    except (KeyError, TypeError, ValueError, OverflowError, IndexError):
        raise ArgumentError(f"{reach!r} is not a reach; see help(ashlar.bind)") from None


@functools.lru_cache(maxsize=256, typed=True)
def _template(driven: bool, /, **use: Any) -> tuple[CData, CData]:
    # The library finds a reach by itself only with `infer`, which would replace an "update".
    use = {key: value for key, value in use.items() if value is not None}
    reach = _reach(use.pop("reach", "auto")) if driven or "reach" in use else ffi.NULL
    infer = "access" not in use
    arg = new("ashlar_arg", reach=reach, texture=bool(use.pop("texture", False)), infer=infer)
    for key, word in use.items():
        if key not in _CHOICES:
            raise ArgumentError(f"bind() has no keyword {key!r}")
        if not isinstance(word, str) or word not in _CHOICES[key]:
            raise ArgumentError(f"{key} is one of {', '.join(_CHOICES[key])}, not {word!r}")
        setattr(arg, key, _CHOICES[key][word])
    return arg[0], reach


def template(use: Use, driven: bool) -> tuple[CData, CData]:
    """An `ashlar_arg` with no name, array or constant; and the reach that it points to.

    `driven` is whether the kernel has a `_FOREACH`.
    """
    plain: Any = use
    if "constant" in use:
        if use.get("boundary", "constant") != "constant":
            raise ArgumentError(f"the boundary {use['boundary']!r} takes no constant")
        plain = {**use, "boundary": "constant"}
        del plain["constant"]
    try:
        return _template(driven, **plain)
    except ArgumentError:
        raise
    except TypeError:  # a list cannot be a key
        return _template.__wrapped__(driven, **plain)
