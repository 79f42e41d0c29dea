"""What a streamed command holds in memory must not grow with its files.

Usage: memory.py ASHLAR SMOOTH.cl, in a scratch folder. It samples anonymous memory, so Linux only.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

PLANE = 512 * 512
# Planes of f32, each 1 MiB. The smaller file already fills a copy's box and keeps 16 threads busy.
SMALL, LARGE = 64, 256
ALLOWED_GROWTH_MIB = 80


def peak_mib(words: list[str]) -> float:
    peak = 0
    with subprocess.Popen([sys.argv[1], *words], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) if found else 0)
            time.sleep(0.005)
    assert process.returncode == 0, words
    return peak / 1024


def settled_peak_mib(words: list[str]) -> float:
    """A first run may compile kernels, and the compiler's memory would hide the cells'."""
    first = peak_mib(words)
    return first if first < ALLOWED_GROWTH_MIB else peak_mib(words)


def peaks(planes: int) -> dict[str, float]:
    with open("in.raw", "wb") as file:
        file.truncate(4 * planes * PLANE)
    commands = [
        f"convert in.raw in.npy --shape {planes}x512x512 --type f32",
        "convert in.npy in.nii",
        "query --in a=in.nii --aggregate max --budget 8M",
        "query --in a=in.npy --select it+1 -o out.npy --budget 8M",
        "query --in a=in.nii --where it==0 -o out.raw --budget 8M",
        "run SMOOTH --in src=in.nii --out dst=out.nii --arg k=f32:0.1 --reach 1 --budget 8M",
    ]
    found = {
        command.partition(" --shape")[0]: settled_peak_mib(
            [word.replace("SMOOTH", sys.argv[2]) for word in command.split()]
        )
        for command in commands
    }
    assert Path("out.raw").stat().st_size == 4 * planes * PLANE
    return found


if __name__ == "__main__":
    small, large = peaks(SMALL), peaks(LARGE)
    for name, before in small.items():
        print(f"{before:.0f} MiB, then {large[name]:.0f} MiB: {name}")
    sys.exit(any(large[name] > before + ALLOWED_GROWTH_MIB for name, before in small.items()))
