"""Halide, under the schedules that its tutorial teaches: tiles, vectors, threads and unrolling."""

import warnings
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

import formulas
from workloads import Cells, Run, Workload, stepping

hl = import_module("halide")

# Halide lists axes from the fastest, which is NumPy's last.
AXES = [hl.Var(name) for name in "xyzw"]
x, y, z, w = AXES
xi, yi, zi, xo, yo, zo, rest = (hl.Var() for _ in range(7))

Schedule = Callable[[Any, int], object]


class Clamped:
    functions = SimpleNamespace(exp=hl.exp, maximum=hl.max, where=hl.select)

    def __init__(self, src: Any, others: list[Any]) -> None:
        self.axes = tuple(AXES[: src.dimensions()])
        self.src = hl.BoundaryConditions.repeat_edge(src)
        self.real = src.type() if src.type().is_float() else hl.Float(32)
        self.others = [other[self.axes] for other in others]

    def near(self, *offset: int) -> Any:
        place = tuple(axis + step for axis, step in zip(self.axes, reversed(offset)))
        return hl.cast(self.real, self.src[place])


def iterate(src: Any) -> Any:
    """As a reduction: in one expression, Halide gathers the factors into one that overflows."""
    state, rounds = hl.Func(), hl.RDom([hl.Range(0, formulas.ROUNDS)])
    state[x, y, z] = (src[x, y, z], 0)
    state[x, y, z] = (formulas.logistic(state[x, y, z][0]), rounds.x)
    state.update().unroll(rounds.x, 10)
    return state[x, y, z][0]


def define(work: Workload, src: Any, others: list[Any]) -> Any:
    out = hl.Func()
    if work.formula is formulas.iterate:
        out[x, y, z] = iterate(src)
    elif work.formula:
        cell = Clamped(src, others)
        out[cell.axes] = hl.cast(src.type(), work.formula(cell))
    elif work.is_lattice:
        wrapped = hl.BoundaryConditions.repeat_image(src)
        moves = enumerate(formulas.VELOCITIES)
        pulled = [wrapped[x - cx, y - cy, z - cz, i] for i, (cz, cy, cx) in moves]
        out[x, y, z, w] = hl.mux(w, formulas.collide(pulled))
        out.reorder(w, x, y, z).unroll(w)
    else:
        out[x, y, z] = src[z, y, x]
    return out


def gpu_tiles(cells: int) -> Schedule:
    """A thread takes so many cells along the third axis, or the second of two."""

    def schedule(out: Any, rank: int) -> None:
        deep = z if rank > 2 else y
        out.split(deep, deep, zi, cells).reorder(zi, x, y).unroll(zi)
        out.gpu_tile(x, y, xi, yi, 64, 4, hl.TailStrategy.GuardWithIf)
        if rank > 2:
            (out.fuse(z, w, z) if rank > 3 else out).gpu_blocks(z)

    return schedule


def gpu_vectors(out: Any, rank: int) -> None:
    out.split(x, x, rest, 4).vectorize(rest)
    gpu_tiles(2)(out, rank)


def cpu_rows(out: Any, rank: int) -> None:
    out.vectorize(x, 16).parallel(AXES[rank - 1], 8)


def cpu_tiles(out: Any, rank: int) -> None:
    """A strip of 16 rows goes through the planes, whose neighbours are then in the cache."""
    out.split(y, yo, yi, 16).vectorize(x, 16).parallel(yo)
    out.reorder(x, yi, *AXES[2:rank], yo)


def cpu_blocks(out: Any, rank: int) -> None:
    out.tile(x, z, xo, zo, xi, zi, 16, 16).reorder(xi, zi, xo, y, zo)
    out.vectorize(xi).unroll(zi).parallel(zo)


class Library:
    def __init__(self, gpu: bool) -> None:
        warnings.filterwarnings("ignore", ".*float32")  # a Python float that is no float32
        self.gpu = gpu
        self.target = hl.get_host_target().with_feature(hl.TargetFeature.LargeBuffers)
        if gpu:
            self.target = hl.Target(f"{self.target}-cuda-cuda_capability_80")
        self.version = import_module("importlib.metadata").version("halide")
        self.device = "CUDA's first" if gpu else "cpu"

    def offers(self, work: Workload) -> bool:
        return True

    def upload(self, work: Workload, cells: Cells) -> Any:
        return hl.Buffer(cells)  # the first run takes it to the device, where it stays

    def schedules(self, work: Workload) -> dict[str, Schedule]:
        if self.gpu and work.is_lattice:
            return {"tiles": gpu_tiles(1)}
        if self.gpu:
            return {"tiles": gpu_tiles(1), "columns": gpu_tiles(8), "vectors": gpu_vectors}
        blocks = {"blocks": cpu_blocks} if work.name == "transpose" else {}
        return {"rows": cpu_rows, "tiles": cpu_tiles, **blocks}

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        src, *others = inputs
        extents = [src.dim(axis).extent() for axis in range(src.dimensions())]
        pair = [hl.Buffer(src.type(), extents) for _ in range(min(work.steps, 2))]

        def running(schedule: Schedule) -> Run:
            given = hl.ImageParam(src.type(), len(extents))
            out = define(work, given, others)
            for array in given, out.output_buffer():
                for axis, extent in enumerate(extents):
                    array.dim(axis).set_bounds(0, extent).set_stride(int(np.prod(extents[:axis])))
            schedule(out, work.size.rank)

            def step(now: Any, then: Any) -> None:
                given.set(now)
                out.realize(then, self.target)

            finish = hl.Buffer.device_sync if self.gpu else None
            return stepping(step, work.steps, src, pair, finish)

        return {name: running(schedule) for name, schedule in self.schedules(work).items()}

    def rows(self, result: Any, picks: list[int]) -> Cells:
        """They are cut out on the device, since Halide downloads only whole buffers."""
        outer = AXES[2 : result.dimensions()]
        cut = hl.Func()
        cut[(x, *outer, y)] = result[(x, hl.mux(y, [hl.Expr(pick) for pick in picks]), *outer)]
        if self.gpu:
            cut.gpu_tile(x, xi, 64, hl.TailStrategy.GuardWithIf)
            for axis in outer:
                cut.gpu_blocks(axis)
        extents = [result.dim(axis).extent() for axis in range(result.dimensions()) if axis != 1]
        cells = cut.realize([*extents, len(picks)], self.target)
        cells.copy_to_host()
        return np.array(cells)
