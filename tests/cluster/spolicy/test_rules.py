"""spolicy rules, as a reader gets it from each format."""

import subprocess
from html.parser import HTMLParser

import pytest
from harness import CHECKOUT, Client, slurm_release
from support.spolicy_tools import spolicy, spolicy_json

HOSTILE = "<script>alert(1)</script> *a* [b](c) `d` | &amp; {{e}} --f ~~g~~"
POLICY = f"""
site.help_url = "javascript:alert(1)"
option.project = {{ value = "CODE", help = "the project", match = {{ file = "users.txt" }} }}

[table.limits]
key = "partition"
columns = {{ time = "time" }}
rows.gpu = {{ time = "2-0" }}
rows."a|<b>" = {{ time = "1-0" }}
rows."*" = {{ time = "7-0" }}

[table.bank]
key = "account"
columns = {{ hours = "count" }}
rows.secretaccount = {{ hours = 4321 }}

[[rule]]
name = "admins"
when.user = "secretadmin"
exempt = true

[[rule]]
name = "by-partition"
limit.time = {{ max = "{{limits.time}}" }}

[[rule]]
name = "gpus"
when.partition = "gpu"
require.gpus = {{ min = 1, max = 4 }}

[[rule]]
name = "budget"
unless.user = "secretfriend"
limit.cpu_hours = {{ max = "{{bank.hours}}" }}

[[rule]]
name = "default-time"
default.--time = "1:00:00"

[[rule]]
name = "known"
require.user = {{ file = "users.txt" }}

[[rule]]
name = "<i>"
forbid.--exclusive = true
help = '{HOSTILE}'
"""
SECRETS = ["secretadmin", "secretfriend", "secretaccount", "secretuser", "users.txt", "4321"]


class Rendered(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.rows: list[list[str]] = []
        self.text = ""
        self.in_cell = False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.in_cell = True
            self.rows[-1].append("")

    def handle_endtag(self, tag: str) -> None:
        self.in_cell = self.in_cell and tag not in ("td", "th")

    def handle_data(self, data: str) -> None:
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data


def page(client: Client, flags: str) -> str:
    client.write_policy(POLICY)
    client.write_etc("users.txt", "secretuser\n")
    result = spolicy(client, f"rules {flags}")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_the_page_has_the_limits_by_partition_and_text_stays_text(
    client: Client, form: str
) -> None:
    text = page(client, f"--format {form}")
    if form == "markdown":
        raw = ["lowdown", "--html-no-skiphtml", "--html-no-escapehtml", "--out-no-smarty"]
        text = subprocess.check_output(raw, input=text, text=True)
    seen = Rendered(text)
    assert seen.rows == [
        ["Partition", "Time", "GPUs"],
        ["gpu", "up to 2-00:00:00", "1 to 4"],
        ["a|<b>", "up to 1-00:00:00", "-"],
        ["any other", "up to 7-00:00:00", "-"],
    ]
    assert f"{HOSTILE} [<i>]" in seen.text
    assert not seen.tags & {"script", "a", "b", "i", "em", "del", "link", "img"}
    assert not seen.attributes & {"href", "src"}
    order = ["Limits", "--time defaults to", "Requirements", "--site-project=CODE"]
    assert sorted(order, key=seen.text.index) == order


@pytest.mark.parametrize("flags", ["", "--format markdown", "--format html", "--json"])
def test_what_is_about_certain_users_stays_out_unless_asked_for(client: Client, flags: str) -> None:
    assert [each for each in SECRETS if each in page(client, flags)] == []
    private = page(client, f"{flags} --private")
    assert [each for each in SECRETS if each not in private] == []


def test_a_snapshot_adds_the_clusters_partitions_and_limits(client: Client) -> None:
    assert spolicy(client, "snapshot --to cluster.snapshot").returncode == 0
    page(client, "")
    table = spolicy_json(client, "rules --snapshot cluster.snapshot", 0)["sections"][0]["table"]
    limits = {row[0]: dict(zip(table[0], row, strict=True)) for row in table[1:]}
    assert limits.keys() == {"cpu", "gpu", "short", "long", "bigmem"}
    assert (limits["short"]["Time"], limits["short"]["Nodes"]) == ("up to 01:00:00", "up to 2")
    assert limits["cpu"]["Time"] == "up to 7-00:00:00"


def test_the_recipes_show_no_template_and_no_lua(client: Client) -> None:
    for recipe in sorted(CHECKOUT.glob("conf/recipes/*.toml")):
        if "--extra" in recipe.read_text() and slurm_release() < (23, 2):
            continue
        result = spolicy(client, f"rules {recipe}")
        assert result.returncode == 0, result
        assert "job." not in result.stdout.replace("job.\n", "").replace("job. ", ""), recipe
        assert max(map(len, result.stdout.splitlines())) <= 100, recipe
