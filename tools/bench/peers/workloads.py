"""The kernels of `ashlar bench kernels` and `steps`, and what a library must offer to run them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

import formulas as f

Cells = NDArray[Any]
Machine = Literal["gpu", "cpu", "small"]
Run = Callable[[], Any]
Step = Callable[[Any, Any], object]  # from the first array to the second


@dataclass(frozen=True)
class Size:
    rank: int
    gpu: int
    cpu: int
    small: int


VOLUME = Size(3, 1024, 384, 32)


@dataclass(frozen=True)
class Workload:
    name: str
    kernel: str
    formula: f.Formula | None = None  # `transpose` and `lbm` have none
    reach: tuple[int, ...] = (1, 1, 1)
    linear: bool = True  # a weighted sum of neighbours, which a library of filters can run
    dtype: str = "float32"
    size: Size = VOLUME
    others: tuple[str, ...] = ()  # further inputs, which are read cell by cell
    radius: int = 0  # an argument, unless 0
    steps: int = 1
    file: str = "kernels.cl"

    @property
    def is_lattice(self) -> bool:
        return self.name == "lbm"

    def shape(self, machine: Machine) -> tuple[int, ...]:
        """A lattice has an array for each velocity."""
        items = (len(f.VELOCITIES),) if self.is_lattice else ()
        return items + (int(getattr(self.size, machine)),) * self.size.rank

    def source(self) -> str:
        return f"#define WITH_{self.kernel}\n{(Path(__file__).parents[1] / self.file).read_text()}"

    def weights(self) -> Cells:
        """Of a linear formula, which gives them when each neighbour is an impulse."""
        assert self.formula
        return np.asarray(self.formula(_Impulses(self.reach)), np.float32)


class _Impulses:
    def __init__(self, reach: tuple[int, ...]) -> None:
        self.functions: Any = np
        self.reach = np.array(reach)
        self.others: list[Any] = []

    def near(self, *offset: int) -> Cells:
        window = np.zeros(2 * self.reach + 1)
        window[tuple(self.reach + offset)] = 1
        return window


# Those that share their input stand together, so that it is uploaded once.
WORKLOADS = [
    Workload("star7", "star7", f.star7),
    Workload("box27", "box27", f.box27),
    Workload("star25", "star25", f.star25, (4, 4, 4)),
    Workload("blur17-z", "blur17_z", f.blur17(0), (8, 0, 0)),
    Workload("blur17-y", "blur17_y", f.blur17(1), (0, 8, 0)),
    Workload("blur17-x", "blur17_x", f.blur17(2), (0, 0, 8)),
    Workload("transpose", "transpose", linear=False),
    Workload("more-while", "loop_while", f.mean9, (0, 4, 0)),
    Workload("more-argument", "loop_argument", f.mean9, (0, 4, 0), radius=4),
    Workload("more-do", "loop_do", f.maximum7, (3, 0, 0), linear=False),
    Workload("more-down", "loop_down", f.decay, (0, 0, 6)),
    Workload("more-macro", "loop_macro", f.mean25, (0, 2, 2)),
    Workload("more-flat", "loop_flat", f.rank27, linear=False),
    Workload("more-helper", "helper", f.box27),
    Workload("more-bilateral", "bilateral", f.bilateral, linear=False),
    Workload("more-iterate", "iterate", f.iterate, (0, 0, 0), linear=False),
    Workload("more-inputs", "wave", f.wave, (2, 2, 2), linear=False, others=("old", "speed")),
    Workload("more-2d", "gauss_2d", f.gauss_2d, (2, 2), size=Size(2, 32768, 7680, 128)),
    Workload("more-4d", "star_4d", f.star_4d, (1, 1, 1, 1), size=Size(4, 192, 80, 12)),
    Workload("star7-odd", "star7", f.star7, size=Size(3, 1021, 383, 29)),
    Workload("star7-f64", "star7", f.star7, dtype="float64", size=Size(3, 768, 288, 24)),
    Workload("star7-u16", "star7", f.star7, dtype="uint16"),
    Workload("star7-u8", "star7", f.star7, dtype="uint8"),
    Workload(
        "lbm", "lbm_near_item", linear=False, size=Size(3, 384, 144, 16), file="kernels_lbm.cl"
    ),
    Workload("star7-steps", "star7", f.star7, steps=24),
    Workload(
        "star5-steps", "star5", f.star5, (1, 1), size=Size(2, 16384, 8192, 128), steps=24,
        file="steps.cl",
    ),
]  # fmt: skip


class Noise:
    """Random inputs. All of one type lie in one array, each from another place on."""

    BLOCK = 1_000_003  # it repeats after so many cells, which no extent divides
    APART = 4096

    def __init__(self, works: list[Workload], machine: Machine) -> None:
        self.machine = machine
        self.cells: dict[str, Cells] = {}
        block = np.random.default_rng(0).random(self.BLOCK, np.float32)
        for dtype in {work.dtype for work in works}:
            most = max(math.prod(work.shape(machine)) for work in works if work.dtype == dtype)
            scale = np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else 1
            self.cells[dtype] = np.resize((block * scale).astype(dtype), most + 2 * self.APART)

    def inputs(self, work: Workload) -> list[Cells]:
        shape = work.shape(self.machine)
        starts = range(0, (1 + len(work.others)) * self.APART, self.APART)
        return [self.cells[work.dtype][at : at + math.prod(shape)].reshape(shape) for at in starts]


class Peer(Protocol):
    """A library on one device. Each is the class `Library` of a module `with_NAME`."""

    version: str
    device: str

    def offers(self, work: Workload) -> bool: ...

    def upload(self, work: Workload, cells: Cells) -> Any: ...

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        """Ways to write it. Each gives the result once the device has finished."""

    def rows(self, result: Any, picks: list[int]) -> Cells:
        """Downloads `result[..., y, :]` for each `y`, and stacks them."""


def stepping(
    step: Step, count: int, src: Any, pair: list[Any], finish: Callable[[Any], object] | None = None
) -> Run:
    """Steps back and forth between a pair of arrays. `finish` waits for the last one written."""

    def run() -> Any:
        now = src
        for number in range(count):
            step(now, pair[number % 2])
            now = pair[number % 2]
        if finish:
            finish(now)
        return now

    return run
