import re
from pathlib import Path

import pytest
import typer

from hanim_live.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors_in(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text_of(page))
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target), target


def test_the_readme_links_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in text_of(PAGES[0])] == []


def test_every_option_is_documented():
    own_pages = {"calibrate": "calibration.md", "new": "editing.md", "edit": "editing.md"}
    for name, command in typer.main.get_command(app).commands.items():
        page = text_of(ROOT / "docs" / own_pages.get(name, "command-line.md"))
        options = [each.opts for one in (command, *getattr(command, "commands", {}).values()) for each in one.params]
        assert [names for names in options if names[0][0] == "-" and not any(one in page for one in names)] == []
