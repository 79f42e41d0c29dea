"""The script that compares Ashlar with its peers, at a tiny size."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ashlar

BENCH = Path(__file__).parents[2] / "tools/bench"


def peers(folder, *arguments):
    kind = ashlar.default_context().devices[0].kind
    pytest.importorskip("cupy" if kind == "gpu" else "scipy")
    command = [sys.executable, "-B", folder / "peers", "--device", kind, "--small", "--turns", "1"]
    command += ["--peers", "ndimage", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ)


def test_a_peer_is_timed_and_drawn_where_it_has_the_kernel(tmp_path):
    pytest.importorskip("matplotlib")
    saved, chart = tmp_path / "run.json", tmp_path / "chart.svg"
    done = peers(BENCH, "--kernels", "^star7$|iterate", "--json", saved, "--chart", chart)
    assert done.returncode == 0, done.stdout + done.stderr
    libraries = json.loads(saved.read_text())
    timed = {name: list(library["seconds"]) for name, library in libraries.items()}
    assert timed == {"Ashlar": ["star7", "more-iterate"], "ndimage": ["star7"]}
    labels = set(ElementTree.parse(chart).getroot().itertext())
    assert {"star7", "more-iterate", libraries["Ashlar"]["device"]} <= labels


def test_a_peer_that_disagrees_gets_no_figure(tmp_path):
    shutil.copytree(BENCH / "peers", tmp_path / "peers", copy_function=shutil.copyfile)
    shutil.copy(BENCH / "kernels.cl", tmp_path)
    formulas = tmp_path / "peers/formulas.py"
    formulas.write_text(formulas.read_text().replace("0.25 *", "0.2501 *"))
    done = peers(tmp_path, "--kernels", "^star7$", "--json", tmp_path / "run.json")
    assert done.returncode == 1 and "FAILED: it differs by" in done.stdout
    assert json.loads((tmp_path / "run.json").read_text())["ndimage"]["seconds"] == {}
