"""spolicy explain, with a cluster and without."""

import pytest
from harness import USER, Client, Cluster, free_port, plugin_line
from support.spolicy_tools import spolicy, spolicy_json

CPU_ONLY = """
    [[rule]]
    name = "cpu-nodes"
    when.nodes = { min = 2 }
    forbid.partition = "cpu"
"""


def test_the_json_has_its_promised_shape(client: Client) -> None:
    client.write_policy("""
        [[rule]]
        name = "old-os"
        add.--constraint = "centos79"
        unset = ["--nice"]
        set.--no-requeue = true
        [[rule]]
        name = "max-time"
        limit.time = { max = 60 }
        message = "Too long."
        hint = "Less."
    """)
    client.write("job.sh", "#!/bin/sh\n\n#SBATCH -t 20:0:0 --mem=0\n")
    line = "explain -- sbatch -H --nice=5 job.sh"
    result = spolicy_json(client, line, 1, env={"SBATCH_CONSTRAINT": "intel"})
    facts = result["components"][0].pop("facts")
    assert (facts["time"], facts["gpus"], facts["mem"]) == (1200, 0, "unlimited")
    assert "array_size" not in facts
    rewrite = {"rule": "old-os", "component": 0}
    given = {
        "--time": {"text": "20:0:0", "from": "job.sh:3"},
        "--mem": {"text": "0", "from": "job.sh:3"},
        "--constraint": {"text": "intel", "from": "$SBATCH_CONSTRAINT"},
        "--hold": {"from": "command line"},
        "--nice": {"text": "5", "from": "command line"},
    }
    finding = {"rule": "max-time", "level": "reject", "message": "Too long.", "hint": "Less."}
    assert result == {
        "verdict": "reject",
        "components": [{"given": given}],
        "findings": [
            {**finding, "component": 0, "fix": [{"option": "--time", "value": "01:00:00"}]}
        ],
        "rewrites": [
            {**rewrite, "option": "--nice", "value": None},
            {**rewrite, "option": "--no-requeue"},
            {**rewrite, "option": "--constraint", "value": "intel&centos79"},
        ],
    }


@pytest.mark.parametrize(
    ("line", "verdict", "status"),
    [("sbatch -t soon --wrap true", "invalid", 1), ("sbatch --help", "accept", 0)],
)
def test_a_line_that_reaches_no_rule(client: Client, line: str, verdict: str, status: int) -> None:
    empty = {"verdict": verdict, "components": [], "findings": [], "rewrites": []}
    said = spolicy_json(client, f"explain -- {line}", status)
    assert (said.pop("refusal", None) is not None, said) == (verdict == "invalid", empty)


def test_needs_no_slurm_conf_and_no_policy(client: Client) -> None:
    client.slurm_conf.unlink()
    client.policy.unlink()
    client.write_plugstack()
    result = spolicy_json(
        client, "explain --all-facts -- sbatch", 0, input="#!/bin/sh\n#SBATCH -n4"
    )
    assert result["components"][0]["given"] == {"--ntasks": {"text": "4", "from": "stdin:2"}}
    assert "partition" not in result["components"][0]["facts"]


def test_asks_the_controller_and_agrees_with_the_plugin(client: Client) -> None:
    client.write_policy(CPU_ONLY)
    refusal = client.run("sbatch -H -N2 --wrap true").stderr
    assert "[cpu-nodes]" in refusal
    assert refusal.splitlines()[0] in spolicy(client, "explain -- sbatch -H -N2 --wrap true").stdout
    assert spolicy(client, "explain --offline -- sbatch -N2 --wrap true").returncode == 0
    result = spolicy_json(client, "explain --all-facts -- srun -p short true", 0)
    assert result["components"][0]["facts"]["partition_info.max_time"] == 60


def test_a_controller_that_is_down_matters_only_where_it_is_needed(cluster: Cluster) -> None:
    down = [f"SlurmctldPort={free_port()}", "MessageTimeout=1"]
    client = cluster.client(plugin_line("on_error=reject"), conf=down, policy=CPU_ONLY)
    assert spolicy(client, "explain --json -- srun true").stderr == ""
    assert spolicy(client, "explain --json --fact partition=gpu -- srun -N2 true").stderr == ""
    result = spolicy(client, "explain --json -- srun -N2 true")
    assert result.returncode == 1
    assert "fault: " in result.stderr


def test_a_slip_in_slurm_conf_is_a_fault_and_no_verdict(client: Client) -> None:
    client.write_policy(CPU_ONLY)
    client.write_etc("slurm.conf", client.slurm_conf.read_text() + "NoSuchKey=1\n")
    assert spolicy_json(client, "explain -- srun -N2 true", 0)["verdict"] == "accept"
    assert spolicy_json(client, "explain --on-error reject -- srun -N2 true", 1)["findings"] == []


def test_judges_for_another_user_and_stated_facts(client: Client) -> None:
    client.write_policy(f'[[rule]]\nname = "u"\nforbid.user = "{USER}"\nforbid.groups = "guests"\n')
    for flags, status in [("", 0), (f"--user {USER}", 1), ("--fact groups=a,guests", 1)]:
        assert spolicy(client, f"explain {flags} -- srun true").returncode == status


def test_takes_the_options_of_other_plugins(client: Client) -> None:
    line = "-- srun --image x --writable -t 5 true"
    assert spolicy_json(client, f"explain {line}", 1)["verdict"] == "invalid"
    result = spolicy_json(
        client, f"explain --plugin-option image= --plugin-option writable {line}", 0
    )
    assert set(result["components"][0]["given"]) == {"--image", "--writable", "--time"}
