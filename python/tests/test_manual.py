"""The Python code in the manual runs, and prints what the manual says."""

import re
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
PAGES = [TOP / "README.md", TOP / "NEWS.md", *sorted(TOP.glob("doc/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_a_page_prints_what_it_says(page, capsys, monkeypatch, tmp_path):
    text = page.read_text()
    examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", text, re.DOTALL)
    assert examples
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, printed in examples:
        exec(code, names)  # noqa: S102
        assert capsys.readouterr().out == printed
