"""Runs the kernels of `ashlar bench kernels` and `steps` in Ashlar and in each installed peer.

A peer's figure is that of its fastest form whose result agrees with Ashlar's. The script fails if
any result differs, or a library fails.
"""

import argparse
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import chart
from trials import Trial, difference, measure
from workloads import WORKLOADS, Cells, Noise, Workload

TOLERANCE = 1e-5  # which leaves none to integers of up to 16 bits


def libraries(gpu: bool) -> dict[str, tuple[str, str]]:
    """The package that each needs, and its module here. The first gives the expected results."""
    return {
        "Ashlar": ("ashlar", "with_ashlar"),
        "torch.compile": ("torch", "with_torch"),
        "JAX": ("jax", "with_jax"),
        "ndimage": ("cupy" if gpu else "scipy", "with_ndimage"),
        "pyclesperanto": ("pyclesperanto", "with_cle"),
        "Halide": ("halide", "with_halide"),
    }


class Comparison:
    def __init__(self, works: list[Workload], options: argparse.Namespace) -> None:
        self.works, self.turns, self.gpu = works, options.turns, options.device == "gpu"
        self.noise = Noise(works, "small" if options.small else options.device)
        self.expected: dict[str, Cells] = {}
        self.libraries: dict[str, dict[str, Any]] = {}
        self.failed = False

    def complain(self, what: str, why: object) -> None:
        print(f"  {what} FAILED: {why}", flush=True)
        self.failed = True

    def judge(self, trial: Trial, record: dict[str, Any]) -> None:
        name = trial.workload
        if trial.sample is None:
            return self.complain(f"{name}, {trial.form}", trial.failure)
        if record is self.libraries["Ashlar"]:
            self.expected[name] = trial.sample
        if name not in self.expected:
            return self.complain(f"{name}, {trial.form}", "Ashlar has no result to compare")
        apart = difference(trial.sample, self.expected[name])
        if not apart <= TOLERANCE:
            return self.complain(f"{name}, {trial.form}", f"it differs by {apart:.1e}")
        record["seconds"][name] = min(trial.seconds, record["seconds"].get(name, trial.seconds))
        ratio = trial.seconds / self.libraries["Ashlar"]["seconds"][name]
        figures = f"{trial.seconds * 1e3:10.2f} ms {ratio:7.2f} x   within {apart:.0e}"
        print(f"  {name:15} {trial.form:27} {figures}", flush=True)

    def add(self, name: str, package: str, module: str) -> None:
        messages = measure(module, self.gpu, self.works, self.noise, self.turns)
        try:
            version, device = next(messages)
            print(f"{name} {version}, on {device}", flush=True)
            record = {"package": package, "version": version, "device": device, "seconds": {}}
            self.libraries[name] = record
            for trials in messages:
                for trial in trials:
                    self.judge(trial, record)
        except ChildProcessError as error:
            self.complain(name, error)


def compare(options: argparse.Namespace) -> Comparison:
    works = [work for work in WORKLOADS if re.search(options.kernels, work.name)]
    if not works:
        sys.exit(f"no kernel matches; they are {', '.join(work.name for work in WORKLOADS)}")
    comparison = Comparison(works, options)
    for name, (package, module) in libraries(comparison.gpu).items():
        if name == "Ashlar" or re.search(options.peers, name, re.IGNORECASE):
            if find_spec(package):
                comparison.add(name, package, module)
                if options.json:  # at once, since a run is long
                    options.json.write_text(json.dumps(comparison.libraries, indent=1))
            else:
                print(f"{name}: left out, since {package} is not installed", flush=True)
        if not comparison.expected:
            sys.exit("Ashlar gave no result; install it with `pip install .`, and check --device")
    return comparison


def main() -> None:
    parser = argparse.ArgumentParser(prog="peers", description=__doc__)
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--kernels", default="", metavar="REGEX", help="runs only those")
    parser.add_argument("--peers", default="", metavar="REGEX", help="runs only those")
    parser.add_argument("--turns", type=int, default=7, help="runs, of which the median counts")
    parser.add_argument("--small", action="store_true", help="tiny arrays, to check results")
    parser.add_argument("--json", type=Path, metavar="FILE", help="saves the run")
    parser.add_argument("--chart", metavar="FILE", help="draws it, with matplotlib")
    parser.add_argument("saved", nargs="*", type=Path, help="runs to draw, in place of a new one")
    options = parser.parse_args()
    if options.turns < 1 or options.saved and not options.chart:
        parser.error("--turns is at least 1, and saved runs need --chart")
    if options.chart and not find_spec("matplotlib"):
        parser.error("--chart needs matplotlib")
    if options.saved:
        return chart.draw([json.loads(path.read_text()) for path in options.saved], options.chart)
    comparison = compare(options)
    if options.chart:
        chart.draw([comparison.libraries], options.chart)
    sys.exit(comparison.failed)


if __name__ == "__main__":
    main()
