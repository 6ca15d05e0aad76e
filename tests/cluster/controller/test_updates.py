"""`scontrol update` cannot move a job into breaking a rule, and gets in nobody's way."""

from collections.abc import Iterator

import pytest
from harness import USER, Cluster
from support.gated import THREE_RULES, gated_cluster, update

POLICY = (
    THREE_RULES
    + """
[[rule]]
name = "long-time"
when.partition = "long"
require.time = { min = "1-0" }

[[rule]]
name = "short-size"
when.partition = "short"
limit.cpus = { max = 8 }
limit.array_size = { max = 10 }
limit.mem = { max = "32G" }

[[rule]]
name = "nodes"
limit.nodes = { max = 2 }

[[rule]]
name = "fixed-comment"
when.command = "update"
forbid.changed = "comment"
"""
)


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster() as cluster:
        yield cluster


def submit(cluster: Cluster, options: str, policy: str = POLICY) -> int:
    """A held job of an ordinary user, accepted under `policy`. POLICY is in force afterwards."""
    cluster.server.write_policy(policy)
    job_id = cluster.admin.run(f"sbatch -H {options} --wrap true", user=USER).job_id
    cluster.server.write_policy(POLICY)
    return job_id


@pytest.mark.parametrize(
    ("options", "change", "rules"),
    [
        ("", "Partition=gpu", {"gpu-partition"}),
        ("", "Partition=cpu,gpu", {"gpu-partition"}),
        ("", "Partition=gpu Gres=gpu:a100:2", set()),
        ("", "Partition=gpu TresPerNode=gpu:a100:2", {"gpu-partition"}),
        ("-p gpu --gres=gpu:a100:1", "Gres=gpu:a100:5", {"gpu-partition"}),
        ("-p gpu --gres=gpu:a100:1", "Gres=gpu:2", {"typed-gpus"}),
        ("-p gpu --gres=gpu:a100:1", "Gres=gpu:a100:0", {"gpu-partition"}),
        ("-p gpu --gres=gpu:a100:1", "Gres=gpu:a100:4", set()),
        ("-p gpu -N2 --gpus=a100:8", "NumNodes=1-1", {"gpu-partition"}),
        ("-N1 -n6 -c2 --gpus-per-task=a100:1", "Partition=gpu", {"gpu-partition"}),
        ("-N1 -n4 -c2 --gpus-per-task=a100:1", "Partition=gpu", set()),
        ("-p gpu -N1 -n2 --gpus-per-task=a100:1", "NumTasks=6", {"gpu-partition"}),
        ("-p long -t 2-0", "TimeLimit=10", {"long-time"}),
        ("-p long -t 2-0", "TimeLimit=1-0", set()),
        ("", "Partition=long", {"long-time"}),
        ("-n 16", "Partition=short", {"short-size"}),
        ("-n 2", "Partition=short", set()),
        ("--mem=64G", "Partition=short", {"short-size"}),
        ("-p short", "NumCPUs=16", {"short-size"}),
        ("-p short -n 4", "CPUsPerTask=4", {"short-size"}),
        ("-p short", "MinMemoryNode=64000", {"short-size"}),
        ("", "NumNodes=3", {"nodes"}),
        ("", "NumNodes=1-3", {"nodes"}),
        ("", "NumNodes=2", set()),
        ("--array=1-20", "Partition=short", {"short-size"}),
        ("", "Comment=new", {"fixed-comment"}),
    ],
)
def test_judges_the_job_as_it_would_be(
    gated: Cluster, options: str, change: str, rules: set[str]
) -> None:
    assert update(gated, submit(gated, f"-t 5 -q normal {options}"), change) == rules


@pytest.mark.parametrize("change", ["JobName=other", "TimeLimit=3", "Features=el9", "Nice=5"])
def test_a_change_that_touches_no_broken_rule_works_on_an_older_job(
    gated: Cluster, change: str
) -> None:
    job_id = submit(gated, "-t 5 -p gpu --gres=gpu:8", policy="")
    assert update(gated, job_id, change) == set()


def test_release_and_hold_work_on_a_job_that_breaks_every_rule(gated: Cluster) -> None:
    job_id = submit(gated, "-p gpu --gres=gpu:8 --begin=now+1day", policy="")
    gated.server.write_policy('[[rule]]\nname = "frozen"\nforbid.changed = true')
    assert update(gated, job_id, "Comment=x") == {"frozen"}
    gated.admin.run(f"scontrol release {job_id}", user=USER, check=True)
    assert gated.job(job_id)["Priority"] != "0"
    gated.admin.run(f"scontrol hold {job_id}", user=USER, check=True)
    assert gated.job(job_id)["Priority"] == "0"


def test_an_administrator_is_not_checked(gated: Cluster) -> None:
    assert update(gated, submit(gated, "-t 5 -q normal"), "Partition=gpu", user=None) == set()
