import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from ratchet.notebook import records

from support.model import finish, shell
from support.project import MEND, PROVE

HOSTILE = "<script>document.title='hacked'</script><img src=x>"


def many_runs(number):
    task = {"source": "roadmap", "title": "Upkeep"}
    common = {"version": 1, "time": "2027-01-01T00:00:00Z", "reason": "Because.", "task": task}
    runs = (
        common | {"run": n, "outcome": ["landed", "rejected"][n % 2], "title": f"Work w{n}x"}
        for n in range(1, number + 1)
    )
    return "".join(json.dumps(run) + "\n" for run in runs)


def test_the_site_shows_runs_and_diffs_as_text(project):
    project.evolve(MEND & PROVE & shell(f'echo "# {HOSTILE}" >> calc.py') & finish(title=HOSTILE, summary=HOSTILE))
    project.put({"ROADMAP.md": f"- [ ] {HOSTILE}\n", "scripts/issues.md": f"### Issue #1: {HOSTILE}\n\n{HOSTILE}\n"})
    assert project.cli("site", "build").code == 0
    index, diff = project["build/index.html"], project["build/runs/1.html"]
    assert (
        "test_odd" in index and "runs/1.html" in index and index.count("<polyline") == 3 and "+    return n / 2" in diff
    )
    assert "<img" not in index + diff and "JOURNAL" not in diff and "//" not in re.sub(r"n // 2", "", index + diff)
    assert HOSTILE in "".join(ElementTree.fromstring(project["build/feed.xml"]).itertext())
    assert "1 of 1 landed" in "".join(ElementTree.fromstring(project["build/badge.svg"]).itertext())


def test_damage_is_named_and_the_rest_is_shown(project):
    project.put({records.PATH: "{oops\n" + many_runs(2), "JOURNAL.md": "## Run 9 — By hand\n\nTyped.\n\n## Notes\n"})
    ran = project.cli("site", "build")
    assert "runs.jsonl, line 1" in ran.err and "JOURNAL.md, line 5" in ran.err and "3 runs" in ran.out
    assert len(project.cli("status", "--json").result["warnings"]) == 2


def test_an_empty_notebook_and_a_folder_that_is_not_ours(project):
    assert project.cli("site", "build").code == project.cli("site", "build").code == 0
    assert "No cycle has run yet" in project["build/index.html"] and "did not write" in project.cli("site", "tests").err


@pytest.mark.slow
def test_search_filter_and_paging_in_a_browser(project):
    project.put({records.PATH: many_runs(5000)})
    project.cli("site", "build")
    actions = """
    const seen = [], look = () => seen.push(runs.filter((run) => run.offsetParent).length);
    const set = (field, value) => { field.value = value; form.dispatchEvent(new Event("input")); look(); };
    look(); more.click(); look(); set(query, "W17X work"); set(outcome, "landed"); set(query, "");
    document.title = `${seen} ${found.value}`;
    """
    project.put({"build/site.js": project["build/site.js"] + actions})
    quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags = [
        *quiet.split(),
        "--disable-sync",
        "--disable-component-update",
        f"--user-data-dir={project.home}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    browser, page = shutil.which("google-chrome") or "chromium", (project.root / "build/index.html").as_uri()
    shown = subprocess.run([browser, *flags, "--dump-dom", page], capture_output=True, text=True, timeout=120).stdout
    assert "<title>50,250,1,0,50 2,500 of 5,000</title>" in shown
