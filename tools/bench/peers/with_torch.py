"""torch.compile, on slices of a padded tensor, which it fuses into one kernel."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import formulas
from workloads import Cells, Run, Workload, stepping

torch = import_module("torch")


def pad(cells: Any, reach: tuple[int, ...]) -> Any:
    """PyTorch pads at most the last three axes, of a tensor with one more."""
    widths = [side for radius in reversed(reach[-3:]) for side in (radius, radius)]
    if len(reach) < 4:
        return torch.nn.functional.pad(cells[None], widths, "replicate")[0]
    inner = torch.nn.functional.pad(cells, widths, "replicate").transpose(0, 1)
    return torch.nn.functional.pad(inner, [0] * 4 + [reach[0]] * 2, "replicate").transpose(0, 1)


class Slices:
    def __init__(self, src: Any, reach: tuple[int, ...], others: Any) -> None:
        self.functions = torch
        self.others = list(others)
        self.reach, self.shape = reach, src.shape
        self.padded = pad(src if src.is_floating_point() else src.float(), reach)

    def near(self, *offset: int) -> Any:
        axes = zip(self.reach, offset, self.shape)
        return self.padded[tuple(slice(r + step, r + step + extent) for r, step, extent in axes)]


def step_of(work: Workload) -> Callable[..., Any]:
    formula, reach = work.formula, work.reach

    def lattice(src: Any, dst: Any) -> None:
        pulled = [src[i].roll(c, (0, 1, 2)) for i, c in enumerate(formulas.VELOCITIES)]
        dst.copy_(torch.stack(formulas.collide(pulled)))

    if formula:
        return lambda src, dst, *others: dst.copy_(formula(Slices(src, reach, others)))
    return lattice if work.is_lattice else lambda src, dst: dst.copy_(src.permute(2, 1, 0))


class Library:
    def __init__(self, gpu: bool) -> None:
        self.gpu = gpu
        self.version = torch.__version__
        self.device = torch.cuda.get_device_name() if gpu else "cpu"

    def offers(self, work: Workload) -> bool:
        return True

    def upload(self, work: Workload, cells: Cells) -> Any:
        return torch.from_numpy(cells).to("cuda" if self.gpu else "cpu", copy=True)

    def forms(self, work: Workload, inputs: list[Any]) -> dict[str, Run]:
        torch.compiler.reset()
        mode = "max-autotune-no-cudagraphs" if self.gpu else "default"
        compiled = torch.compile(step_of(work), fullgraph=True, dynamic=False, mode=mode)
        src, *others = inputs
        pair = [torch.empty_like(src) for _ in range(min(work.steps, 2))]
        finish = (lambda _: torch.cuda.synchronize()) if self.gpu else None
        return {mode: stepping(lambda a, b: compiled(a, b, *others), work.steps, src, pair, finish)}

    def rows(self, result: Any, picks: list[int]) -> Cells:
        return np.stack([result[..., y, :].cpu().numpy() for y in picks])
