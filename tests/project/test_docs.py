"""The manual's examples run, its links lead somewhere, and its catalogue is current."""

import contextlib
import re
import runpy
import shlex
from pathlib import Path

import pytest

from codegen.cli import main

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
FENCE = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return path.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", read(page))


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target.partition("#")[::2] for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_command(line):
    """In this process, which has torch loaded already. `> file` is the only shell syntax."""
    words = shlex.split(line, comments=True)[1:]
    with contextlib.ExitStack() as stack:
        if words[-2:-1] == [">"]:
            file = stack.enter_context(Path(words[-1]).open("w", encoding="utf-8"))
            stack.enter_context(contextlib.redirect_stdout(file))
            words = words[:-2]
        assert main(words) == int(line.endswith("# exit 1")), line


@pytest.mark.parametrize("page", [page for page in PAGES if FENCE.search(read(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """The blocks of a page run in order, in one namespace and one empty folder. A titled block is that file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NULLBASIS_TRACEBACK", "1")
    namespace = {"__name__": "__main__"}
    for block in FENCE.finditer(read(page)):
        language, title, code = block.groups()
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "python":
            lines_above = block.string.count("\n", 0, block.start(3))
            exec(compile("\n" * lines_above + code, page, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^nullbasis .*", code.replace("\\\n", ""), re.MULTILINE):
                run_command(line)


@each_page
def test_no_block_escapes_being_run(page):
    assert "```" not in prose(page)
    assert {language for language, _, _ in FENCE.findall(read(page))} <= {"python", "sh", "toml", "csv", "text", "math"}


@each_page
def test_links_resolve(page):
    for name, anchor in links(page):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_readme_lists_every_page_and_notebook():
    listed = {ROOT / name for name, _ in links(ROOT / "README.md")}
    assert {*MANUAL, *ROOT.glob("notebooks/*.ipynb")} <= listed


def test_catalogue_is_what_the_product_gives():
    catalogue = runpy.run_path(str(ROOT / "docs/catalogue.py"))["catalogue"]
    assert read(ROOT / "docs/catalogue.md") == catalogue(), "run python docs/catalogue.py"
