"""`make book` goes on when more data sets overturn a sentence, and flags it. This test does not."""

import os
import re
from pathlib import Path

import pytest

from helpers import _display, expect


def flags(text):
    return re.findall(r"The stored run no longer shows that [^<*]*", text)


def test_a_statement_is_flagged_only_if_it_fails(monkeypatch):
    said = []
    monkeypatch.setattr(_display, "say", said.append)
    expect(True, "grass is green")
    expect(False, "snow is black")
    assert flags("".join(said)) == ["The stored run no longer shows that snow is black."]


@pytest.mark.skipif("IRBL_SITE" not in os.environ, reason="run by `make test`, after the build")
def test_the_stored_runs_bear_out_the_text():
    pages = list(Path(os.environ["IRBL_SITE"], "notebooks").glob("*.html"))
    assert pages
    assert [(page.stem, flag) for page in pages for flag in flags(page.read_text("utf-8"))] == []
