"""Runs the manual's Python sessions, those of each page in one namespace."""

import doctest
import re
from pathlib import Path

import dimexpr
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if "```pycon" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    text = re.sub(r"(?m)^```.*", "", page.read_text())
    if ">>> import torch" in text:
        pytest.importorskip("torch", reason="PyTorch is not installed")
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "python"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert failed == 0 < tried


def test_docstring():
    failed, tried = doctest.testmod(dimexpr)
    assert failed == 0 < tried
