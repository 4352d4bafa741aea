"""The manual's Python, its tutorial and its links."""

import os
import re
import subprocess

import pytest
from daemons import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]


def blocks(name, language):
    (page,) = (page for page in PAGES if page.stem == name and page.parent.name != "example")
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def output_of(folder, *command):
    programs = [str(REPOSITORY / "bazel-bin" / each) for each in ("client", "server")]
    environment = os.environ | {"PATH": ":".join([*programs, os.environ["PATH"]])}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


@pytest.mark.parametrize(
    "page", ["api", "entities", "outbox", "receipts", "relations", "transitions", "values"]
)
def test_a_pages_python_prints_what_it_says(daemon, page):
    assert (
        output_of(daemon.directory, "python", "-c", blocks(page, "python")[0])
        == blocks(page, "text")[0]
    )


def test_the_readmes_python_and_the_grpcurl_example_run(daemon):
    output_of(daemon.directory, "bash", "-ec", blocks("README", "sh")[2])
    assert output_of(daemon.directory, "python", "-c", blocks("README", "python")[0]) == "0.30\n"
    grpcurl = f"{os.environ['INKWELL_TOOLS']}/{blocks('other-languages', 'sh')[0]}"
    assert '"integer": "42"' in output_of(daemon.directory, "bash", "-ec", grpcurl)


def test_the_tutorial_runs_from_an_empty_directory(tmp_path):
    script = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n" + "".join(blocks("tutorial", "sh"))
    assert output_of(tmp_path, "bash", "-ec", script) == "".join(blocks("tutorial", "text"))


def test_each_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
