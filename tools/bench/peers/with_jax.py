"""jax.jit, on slices of a padded array and on gathers, into a donated output."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import formulas
from workloads import Cells, Run, Workload

jax = import_module("jax")
jnp = import_module("jax.numpy")


class Gathers:
    def __init__(self, src: Any, reach: tuple[int, ...], others: Any) -> None:
        self.functions = jnp
        self.others = list(others)
        self.src = src.astype(jnp.promote_types(src.dtype, jnp.float32))

    def near(self, *offset: int) -> Any:
        cells = self.src
        for axis, step in enumerate(offset):
            if step:
                places = jnp.arange(cells.shape[axis], dtype=jnp.int32) + step
                cells = jnp.take(cells, places, axis, mode="clip")
        return cells


class Slices(Gathers):
    def __init__(self, src: Any, reach: tuple[int, ...], others: Any) -> None:
        super().__init__(src, reach, others)
        self.reach = reach
        self.padded = jnp.pad(self.src, [(radius, radius) for radius in reach], "edge")

    def near(self, *offset: int) -> Any:
        axes = zip(self.reach, offset, self.src.shape)
        return self.padded[tuple(slice(r + step, r + step + extent) for r, step, extent in axes)]


def lattice(src: Any) -> Any:
    pulled = [jnp.roll(src[i], c, (0, 1, 2)) for i, c in enumerate(formulas.VELOCITIES)]
    return jnp.stack(formulas.collide(pulled))


def stencil(work: Workload, cell: type[Gathers]) -> Callable[..., Any]:
    def whole(src: Any, *others: Any) -> Any:
        def step(_: int, now: Any) -> Any:
            assert work.formula
            return work.formula(cell(now, work.reach, others)).astype(src.dtype)

        # Unrolled, each step writes the other of two buffers, with no copy back.
        return jax.lax.fori_loop(0, work.steps, step, src, unroll=2)

    return whole


def compiled(function: Callable[..., Any], inputs: list[Any], output: list[Any]) -> Run:
    donating = jax.jit(lambda _, *given: function(*given), donate_argnums=0, keep_unused=True)

    def run() -> Any:
        output[0] = donating(output[0], *inputs).block_until_ready()
        return output[0]

    return run


class Library:
    def __init__(self, gpu: bool) -> None:
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_platforms", "cuda" if gpu else "cpu")
        self.version = jax.__version__
        self.device = jax.devices()[0].device_kind

    def offers(self, work: Workload) -> bool:
        return True

    def upload(self, work: Workload, cells: Cells) -> Any:
        return jnp.array(cells)

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        if work.formula:
            functions = {"pad": stencil(work, Slices), "take": stencil(work, Gathers)}
        else:
            functions = {"roll": lattice} if work.is_lattice else {"transpose": jnp.transpose}
        output = [jnp.empty_like(inputs[0])]
        return {name: compiled(function, inputs, output) for name, function in functions.items()}

    def rows(self, result: Any, picks: list[int]) -> Cells:
        return np.stack([np.asarray(result[..., y, :]) for y in picks])
