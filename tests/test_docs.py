import json
import re

import pytest

from onehot_lint import Options, __version__, codes, lint_paths
from onehot_lint.report import full
from tests.catalogue import CATALOGUE, ERRORS, README, errors_page, with_rule_table

PAGES = [README, *sorted((README.parent / "docs").glob("*.md"))]


def test_the_rule_table_is_up_to_date():
    text = README.read_text(encoding="utf-8")
    assert with_rule_table(text) == text, "run `make catalogue`"


def test_the_page_of_errors_is_up_to_date():
    assert ERRORS.read_text(encoding="utf-8") == errors_page(), "edit onehot_lint/errors.md, and run `make catalogue`"


def test_the_readme_shows_a_real_finding(monkeypatch):
    monkeypatch.chdir(CATALOGUE / "OH201-categorical-loss-on-integers")
    shown = full.render(lint_paths(["bad.py"], Options(isolated=True))).rstrip()
    assert f"$ onehot-lint bad.py\n{shown}\n```" in README.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_rule_codes_exist(page):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"\bOH\d{3}\b", text)) <= codes.NAMES.keys()


def test_the_version_is_the_same_everywhere():
    def text(name):
        return (README.parent / name).read_text(encoding="utf-8")

    pinned = {version for page in PAGES for version in re.findall(r"(?:rev: |onehot-lint@)(\S+)", text(page))}
    assert pinned == {f"v{__version__}"}
    assert json.loads(text("editors/vscode/package.json"))["version"] == __version__
    assert re.findall(r"^## (\d\S+)", text("CHANGELOG.md"), re.MULTILINE)[0] == __version__
