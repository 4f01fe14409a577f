"""The manual as GitHub shows it: its mathematics renders, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")

# A bar ends a table's cell, angle brackets are escaped twice, and GitHub forbids the macro.
UNSAFE = re.compile(r"[|<>]|\\operatorname")
INLINE = re.compile(r"(?<![^\s(*])\$`([^`\n]+)`\$(?!\w)")


def faults_in_mathematics(page):
    for token in MARKDOWN.parse(page):
        formulas = []
        if token.type == "fence" and token.info == "math":
            formulas = [token.content]
            if token.level:
                yield f"a displayed formula inside a list: {token.content}"
        elif token.type == "inline":
            formulas = INLINE.findall(token.content)
            if "$" in re.sub(r"`[^`]*`", "", INLINE.sub("", token.content)):
                yield f"a dollar sign outside the protected form: {token.content}"
        for formula in formulas:
            if UNSAFE.search(formula) or formula.count("{") != formula.count("}"):
                yield f"a formula that will not render: {formula}"


def anchors(path):
    tokens = MARKDOWN.parse(path.read_text("utf-8"))
    headings = (tokens[i + 1].content for i, x in enumerate(tokens) if x.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(path):
    for token in MARKDOWN.parse(path.read_text("utf-8")):
        for child in token.children or ():
            link = MARKDOWN.normalizeLinkText(child.attrs.get("href") or child.attrs.get("src", ""))
            name, _, anchor = link.partition("#")
            target = path.parent / name if name else path
            if "://" not in link and (
                not target.exists() or (anchor and anchor not in anchors(target))
            ):
                yield link


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_a_page_renders_and_its_links_are_alive(path):
    assert not list(faults_in_mathematics(path.read_text("utf-8")))
    assert not list(dead_links(path))


@pytest.mark.parametrize(
    "page",
    [
        "$a_1$ and $b_1$",
        "$`a <b`$",
        "$`a +\nb`$",
        "the $`n`$th",
        "| a |\n|---|\n| $`|x|`$ |",
        "```math\n\\operatorname{Var} X\n```",
    ],
)
def test_a_pitfall_is_found(page):
    assert list(faults_in_mathematics(page))


def test_a_dead_link_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text("# A b\n[x](#a-b) [x](a.md#c) [x](b.md) [x](a.md)")
    assert list(dead_links(page)) == ["a.md#c", "b.md"]
