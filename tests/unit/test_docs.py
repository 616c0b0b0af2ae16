"""What can be checked of the docs without a cluster."""

import re

import pytest
import yaml

from moorline.cli.main import COMMANDS
from tests.support.cli import moorline
from tests.support.pages import PAGES, ROOT, blocks, text

EVERYTHING = "\n".join(map(text, PAGES))


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags_of(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", moorline(command, "--help").ok().out, re.MULTILINE))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_yaml_parses(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    assert all(list(yaml.safe_load_all(block)) for block in blocks(page, "yaml"))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_docs_and_the_command_have_the_same_flags(command):
    real = flags_of(command) - {"--help"}
    assert {flag for flag in real if flag not in EVERYTHING and flag != "--webhook"} == set()
    used = re.findall(rf"\bmoorline {command} ([^|`#\n]*)", EVERYTHING)
    assert {flag for line in used for flag in re.findall(r"--[\w-]+", line)} <= real


def test_the_readme_lists_every_page_and_shows_the_example_file():
    assert [
        page
        for page in PAGES
        if page.startswith("docs") and "/upstream/" not in page and f"({page})" not in text("README.md")
    ] == []
    assert blocks("README.md", "yaml") == [text("examples/override.yaml")]


def test_a_page_that_shows_an_example_file_shows_it_as_it_is():
    shown = re.findall(r"^```yaml\n# (examples/\S+)\n(.*?)^```", EVERYTHING, re.DOTALL | re.MULTILINE)
    assert shown
    for name, body in shown:
        assert body == text(name), name


def test_troubleshooting_has_every_reason_that_the_reference_lists():
    reference = text("docs/reference/managed-services.md") + text("docs/reference/overrides.md")
    rows = re.findall(r"^\| (`.*?) \| (?:Ready|not Ready|Reconciling|Stalled)", reference, re.MULTILINE)
    reasons = {reason for row in rows for reason in re.findall(r"`\w+`", row)}
    assert len(reasons) > 20
    assert {reason for reason in reasons if reason not in text("docs/how-to/troubleshoot.md")} == set()
