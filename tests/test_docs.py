"""The manual's examples run, and its generated page and links are current."""

import re
import shlex
from pathlib import Path

import pytest

from scripts import write_features_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks marked python or console are run. Those marked py or sh need files or services that tests lack.
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


# The examples of each release, which must keep working.
RELEASED = sorted((ROOT / "tests" / "released").glob("*/manual/*.md"))


def name(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return EXAMPLE.findall(page.read_text("utf-8"))


# A page whose examples are unchanged since a release runs once.
RUNNABLE = list({tuple(examples(page)): page for page in [*RELEASED, *PAGES] if examples(page)}.values())


@pytest.mark.parametrize("page", RUNNABLE, ids=name)
def test_the_examples_run(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in re.findall(r"^\$ curvesift (.*)", code.replace("\\\n", ""), re.MULTILINE):
            status, _, errors = command(*shlex.split(line, comments=True))
            assert status == 0, errors


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_features_page_is_current():
    assert write_features_page.PAGE.read_text("utf-8") == write_features_page.page()
