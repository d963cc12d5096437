import re
from itertools import product

import yaml

from support import kept_platform
from support.pages import blocks
from support.project import ROOT


def test_the_readme_sets_up_a_project_that_gives_verdicts(project):
    config = yaml.safe_load(blocks("../README.md", "yaml")[1])
    [query] = blocks("../README.md", "sql")

    kept_platform.set_up(project).config = config
    project.sql("""
        update app.events set amount = 3 * amount from app.assignments
        where events.unit_id = assignments.unit_id and experiment_id = 'recent' and variant = 'B'
            and event_at >= assigned_at and event_at < '2026-04-08'""")
    for name, columns, table in [
        ("experiments", "*", "experiments"),
        ("exposures", "*", "assignments"),
        ("users", "unit_id", "population"),
        ("orders", "unit_id as user_id, event_at as ordered_at, amount", "events"),
    ]:
        project.write(f"models/{name}.sql", f"select {columns} from {{{{ source('app', '{table}') }}}}")

    verdicts = project.build().sql(f"use main_poststrat; {query}")
    tripled = {("recent", "gmv"), ("recent", "order_value")}
    assert dict(verdicts.set_index(["experiment_id", "metric"]).verdict) == {
        key: "win" if key in tripled else "inconclusive"
        for key in product(["old", "recent", "running"], ["gmv", "orders", "order_value"])
    }


def test_every_link_in_the_manual_leads_somewhere_and_every_page_is_listed():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.is_file(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
    assert [page.name for page in pages[1:] if f"(docs/{page.name})" not in pages[0].read_text()] == []
