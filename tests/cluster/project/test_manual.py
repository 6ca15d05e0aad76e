"""The examples of the README and the manual hold. support/examples.py says how they are read."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import CHECKOUT, Client, Cluster, built, plugin_line, slurm_release, wait_for
from harness.build import BUILD, slurm_plugins
from support.accounting import accounted
from support.examples import Reader
from support.installed import installed_prefix
from support.rest_api import post

REFERENCE = ["man/site-policy.toml.5.md", "man/spank-site-policy.8.md", "man/spolicy.1.md"]
GUIDE = (CHECKOUT / "man/spank-site-policy-guide.7.md").read_text()
USERS = "man/spank-site-policy-users.7.md"
# The rules behind the examples of that page. The test reads both outputs from one pipe.
USERS_POLICY = """
site.notices = "always"
option.project = { value = "CODE", help = "project to charge this job to" }
rule = [
  { name = "two-days", cap.--time = "2-0" },
  { name = "default-memory", default.--mem-per-cpu = "2G" },
  { name = "memory", limit.mem = { max = "64G" } },
  { name = "mistakes", lint = true },
]
"""
# These are lists and figures, or introduce the page.
NEEDS_NO_EXAMPLE = {
    *("NAME", "DESCRIPTION", "COMMANDS", "LIMITS", "MEASURED COST"),
    *("FILES", "EXIT STATUS", "ENVIRONMENT", "SEE ALSO"),
}


@pytest.mark.parametrize("page", ["README.md", *REFERENCE])
def test_the_examples_hold(client: Client, page: str) -> None:
    client.write("job.sh", "#!/bin/sh\n")
    assert Reader(client, built("spolicy")).follow((CHECKOUT / page).read_text()) > 0


@pytest.mark.parametrize("page", [*REFERENCE, USERS])
def test_each_section_starts_with_an_example(page: str) -> None:
    """At most one paragraph may come before it."""
    sections = re.findall(r"(?ms)^## ([^\n]*)\n\n(.*?)(?=^## |\Z)", (CHECKOUT / page).read_text())
    starts = {name: re.sub(r"<!--.*\n\n", "", text).split("\n\n")[:2] for name, text in sections}
    lacking = {
        name for name, start in starts.items() if not any(each.startswith("```") for each in start)
    }
    assert len(starts) > 5 and lacking <= NEEDS_NO_EXAMPLE


@pytest.mark.parametrize("source", sorted(CHECKOUT.glob("man/*.md")), ids=lambda path: path.stem)
def test_names_keep_their_underscores_in_roff(source: Path) -> None:
    """Markdown can take those of two names, such as job_submit and cli_filter, for emphasis."""
    roff = (BUILD / "man" / source.stem).read_text()
    assert roff.count("_") >= re.sub("<!--.*-->", "", source.read_text()).count("_") > 0


@pytest.fixture
def new_site() -> Iterator[Cluster]:
    """It has no policy yet. One of its past jobs asked for two days in gpu."""
    slurm_plugins("job_submit_lua.so")
    with accounted(Cluster(), "", "add account physics\nadd user mail Account=physics") as cluster:
        cluster.server.policy.unlink()
        for time in ("2-0", "60"):
            cluster.admin.run(
                f"sbatch -p gpu -t {time} --wrap 'sleep 600'", user="mail", check=True
            )
        recorded = "sacct -anXP -o SubmitLine"
        wait_for(lambda: cluster.admin.run(recorded).stdout.count("sbatch") == 2, "slurmdbd")
        yield cluster


def test_the_users_page_shows_what_they_get(new_site: Cluster) -> None:
    client = new_site.client(plugin_line())
    client.write_policy(USERS_POLICY)
    client.write("job.sh", "#!/bin/sh\n")
    reader = Reader(client, built("spolicy"))
    start, _, end = (CHECKOUT / USERS).read_text().partition("## WHY A JOB WAITS")
    new_site.cancel_jobs()
    assert reader.follow(start) == start.count("\n$ ")
    new_site.cancel_jobs()
    job = client.run("sbatch -p short -t 3-0 job.sh").job_id
    recorded = f"sacct -nXP -j {job} -o SubmitLine"
    wait_for(lambda: "sbatch" in client.run(recorded).stdout, "slurmdbd")
    assert reader.follow(end) == 1


def test_the_guide_can_be_followed(new_site: Cluster) -> None:
    def restart() -> None:
        new_site.stop_controller()
        new_site.start_controller()

    instead = {"systemctl restart slurmctld": restart}
    reader = Reader(new_site.server, installed_prefix() / "bin/spolicy", instead)
    start, _, end = GUIDE.partition("## A LARGE SITE")
    assert reader.follow(start) > 20
    # The guide's request has the form of the API of 23.02 and later.
    if slurm_release() >= (23, 2):
        request = json.loads((new_site.server.work / "job.json").read_text())
        post(new_site, "job/submit", request)
        assert new_site.job(new_site.job_ids()[-1])["TimeLimit"] == "01:00:00"
        request["job"]["time_limit"] = {"set": True, "number": 3 * 24 * 60}
        refused = post(new_site, "job/submit", request)
        assert (
            "Access\\/permission denied" in refused.stdout
            or "Access/permission denied" in refused.stdout
        )
        assert "[gpu-time]" in refused.stdout + refused.stderr
    assert reader.follow(end) > 3
