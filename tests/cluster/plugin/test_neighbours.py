"""The plugin beside other plugins, in other commands, and in a Slurm with options it never saw."""

import subprocess

import pytest
from harness import Client, Cluster, built, plugin_line
from support.plugin_tools import COMMANDS, NEEDS_TIME, SCRIPT, job_line, refused_by, script_of

POLICY = NEEDS_TIME + '[[rule]]\nname = "cap"\ncap.--time = 10\n'


@pytest.fixture(params=["before", "after"])
def beside(request: pytest.FixtureRequest, cluster: Cluster) -> Client:
    """A host with another plugin listed before or after ours, where any fault refuses the job."""
    lines = [plugin_line(name="neighbour.so"), plugin_line("on_error=reject")]
    return cluster.client(*(lines if request.param == "before" else lines[::-1]), policy=POLICY)


@pytest.mark.parametrize(
    "options",
    ["--neighbour-image alpine", "--neighbour-i=alpine", "--neighbour-flag", "--neighbour-maybe"],
)
@pytest.mark.parametrize("operand", ["job.sh", ""])
def test_another_plugins_option_is_not_the_script(
    beside: Client, cluster: Cluster, options: str, operand: str
) -> None:
    beside.write("job.sh", SCRIPT)
    line = f"sbatch -H {options} {operand}"
    assert refused_by(beside.run(line, input=SCRIPT)) == ["needs-time"]
    script = "#!/bin/sh\n#SBATCH --neighbour-image --time=1\n#SBATCH --time=60\n"
    beside.write("job.sh", script)
    job_id = beside.run(line, input=script).job_id
    assert cluster.job(job_id)["TimeLimit"] == "00:10:00"
    assert script_of(beside, job_id) == script


@pytest.mark.parametrize("command", ["salloc", "srun"])
def test_another_plugin_gets_its_value_through_a_rewrite(beside: Client, command: str) -> None:
    assert refused_by(beside.run(job_line(command, "--neighbour-image -t5"))) == ["needs-time"]
    program = 'echo "$NEIGHBOUR_IMAGE" "$(squeue -h -o %l -j "$SLURM_JOB_ID")"'
    result = beside.run(job_line(command, "--neighbour-image alpine -t60", program), check=True)
    assert result.stdout == "alpine 10:00\n"


def test_a_rule_may_name_another_plugins_option(beside: Client) -> None:
    beside.write_policy("""
        site.foreign_options = ["--neighbour-image"]
        [[rule]]
        name = "images"
        limit.--neighbour-image = { glob = "site/*" }
    """)
    assert refused_by(beside.run(job_line("sbatch", "--neighbour-image alpine"))) == ["images"]
    assert refused_by(beside.run(job_line("sbatch", "--neighbour-image site/alpine"))) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_an_option_that_only_slurm_knows_breaks_no_job(cluster: Cluster, command: str) -> None:
    client = cluster.client(plugin_line("on_error=reject"), policy=POLICY)
    env = {"LD_PRELOAD": str(built("newer_slurm.so"))}
    refused = client.run(job_line(command, "--from-the-future -t60"), env=env)
    assert refused_by(refused) == ["needs-time"]
    client.run(job_line(command, "--from-the-future x -t60"), env=env, check=True)
    assert cluster.job(cluster.job_ids()[-1])["TimeLimit"] == "00:10:00"


@pytest.mark.program("scrontab")
def test_scrontab_is_left_alone() -> None:
    with Cluster(conf=["ScronParameters=enable"], slurmd=False) as own:
        client = own.client(plugin_line("on_error=reject"), policy="not TOML")
        client.write("table", "0 0 1 1 * true\n")
        assert client.run("scrontab table", check=True).stderr == ""
        assert len(own.job_ids()) == 1


def test_only_the_entry_points_are_exported() -> None:
    listed = subprocess.check_output(["nm", "-Dj", "--defined-only", built("site_policy.so")])
    assert sorted(listed.decode().split()) == [
        "plugin_name",
        "plugin_type",
        "plugin_version",
        "slurm_spank_exit",
        "slurm_spank_init",
        "slurm_spank_init_post_opt",
        "slurm_spank_user_init",
        "spank_plugin_version",
    ]
