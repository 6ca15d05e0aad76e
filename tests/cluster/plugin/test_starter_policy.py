"""What the starter policy warns of, and what that costs the controller of a large site."""

from collections.abc import Iterator

import pytest
from benchmarks.large_site import LABS, conf_lines
from harness import CHECKOUT, USER, Client, Cluster, built, plugin_line
from support.gated import rules_in
from support.known_cluster import CAN_RUN, requests_sent

STARTER = (CHECKOUT / "conf/site-policy.toml").read_text()
LAB = LABS[0]


def test_it_warns_of_a_mistake_and_of_a_job_that_would_never_start(client: Client) -> None:
    client.write_policy(STARTER)
    for options, rules in [("--mem=16", {"mistakes"}), ("-p short -t 61", {"never-starts"})]:
        result = client.run(f"sbatch -H {options} --wrap true", user=USER)
        assert result.job_id and rules_in(result.stderr) == rules


def test_the_cause_of_a_refusal_is_given_once(client: Client) -> None:
    client.write_policy(STARTER)
    for quiet in ["", "--quiet"]:
        result = client.run(f"sbatch {quiet} --gres=gpu:v100:2 --wrap true", user=USER)
        assert "submission failed" in result.stderr
        assert result.stderr.count("has a v100 GPU") == 1


@pytest.fixture(scope="module")
def large() -> Iterator[Cluster]:
    lines = [
        *conf_lines(),
        f"PartitionName=brief Nodes={conf_lines()[0].split()[0][9:]} MaxTime=60",
    ]
    with Cluster(conf=lines, slurmd=False) as cluster:
        # A command needs none of these lines, and Slurm is slow to parse them.
        cluster.admin.write_etc("slurm.conf", without_labs(cluster.admin))
        yield cluster


def without_labs(client: Client) -> str:
    lines = client.slurm_conf.read_text().splitlines(keepends=True)
    return "".join(each for each in lines if not each.startswith(("NodeName=x", "PartitionName=")))


def submit(cluster: Cluster, policy: str, options: str) -> tuple[bool, str, set[str]]:
    """Whether the job was accepted, what was said, and what the controller was asked."""
    host = cluster.client(plugin_line("on_error=reject"), policy=policy)
    host.write_etc("slurm.conf", without_labs(host))
    with requests_sent(cluster) as sent:
        result = host.run(f"sbatch {options} --wrap true", user=USER)
    return result.returncode == 0, result.stderr, sent


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("", ""),
        (f"-p {LAB} --exclusive --mem=0", ""),
        (f"-p {LAB},{LABS[1]} -n 200 --mem-per-cpu=1G -x x1000c0s0b0n0", ""),
        ("-C ib --gres=gpu:1", ""),
        ("--mem=16", "[mistakes]"),
        ("-p brief -t 61", "hint: Use --time=01:00:00."),
        (f"-H -p {LAB} -N 54", f"the job needs 54 nodes, and the {LAB} partition has 53"),
        ("-H -p brief -n 65", "the job needs 65 CPUs, and the brief partition has 64"),
    ],
)
def test_an_accepted_job_fetches_no_nodes(large: Cluster, options: str, warning: str) -> None:
    accepted, said, sent = submit(large, STARTER, options)
    assert accepted and sent == {"PARTITION_INFO"}
    assert warning in said if warning else not said


def test_a_refusal_is_still_explained_by_the_nodes(large: Cluster) -> None:
    accepted, said, sent = submit(large, STARTER, f"-p {LAB} -c 65")
    assert not accepted and "NODE_INFO" in sent
    assert f"note: no node in the {LAB} partition has 65 CPUs" in said


@pytest.mark.parametrize(
    "rule",
    [CAN_RUN, '[[rule]]\nname = "would-never-start"\nrequire.lua = "job.can_run"\n'],
    ids=["fact", "lua"],
)
def test_a_rule_that_refuses_still_goes_by_the_nodes(large: Cluster, rule: str) -> None:
    accepted, said, _ = submit(large, STARTER + rule, f"-H -p {LAB} -c 65")
    assert not accepted and "would-never-start" in rules_in(said)


@pytest.mark.parametrize("policy", ["", STARTER, CAN_RUN], ids=["empty", "starter", "refuses"])
def test_a_misspelt_partition_is_explained_without_the_nodes(large: Cluster, policy: str) -> None:
    path = large.admin.etc / "cluster.snapshot"
    large.admin.run([built("spolicy"), "snapshot", "--to", path], check=True)
    with_snapshot = f'[site]\nsnapshot = "{path}"\n' + policy.split("[site]")[-1]
    for each in (policy, with_snapshot):
        accepted, said, sent = submit(large, each, "-p breif")
        assert not accepted and "hint: Use --partition=brief." in said
        assert sent == {"PARTITION_INFO"}
