"""Requests that only a program on libslurm can send are judged by what Slurm then allocates."""

from collections.abc import Iterator

import pytest
from harness import Cluster, built, wait_for
from support.gated import gated_cluster, refused_by

INFINITE = 2**32 - 1
FACTS = {"nodes": "NumNodes", "cpus": "NumCPUs"}


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(slurmd=True) as cluster:
        yield cluster


def refusals(cluster: Cluster, fields: str, limit: str) -> set[str]:
    cluster.server.write_policy(f'[[rule]]\nname = "limit"\nlimit.{limit}')
    result = cluster.admin.run([built("submit_counts"), "held", "priority=0", *fields.split()])
    return refused_by(result)


def allocated(cluster: Cluster, fields: str, fact: str) -> int:
    cluster.server.write_policy("")
    cluster.admin.run([built("submit_counts"), fields, *fields.split()], check=True)
    job_id = int(cluster.admin.run(["squeue", "-h", "-o", "%i", "-n", fields]).stdout)
    wait_for(lambda: cluster.job(job_id)["JobState"] != "PENDING", "an allocation")
    return int(cluster.job(job_id)[FACTS[fact]])


@pytest.mark.parametrize(
    ("fields", "fact"),
    [
        # First, since Slurm spreads this one over several nodes if none has 20 CPUs free.
        ("min_cpus=20 cpus_per_task=2 overcommit=1", "cpus"),
        ("max_nodes=3", "nodes"),
        ("min_nodes=0 max_nodes=3", "nodes"),
        ("max_nodes=3 num_tasks=2", "nodes"),
        (f"min_nodes=1 max_nodes={INFINITE} num_tasks=4", "nodes"),
        ("min_cpus=50", "cpus"),
        ("min_cpus=20 num_tasks=1", "cpus"),
        ("min_cpus=20 cpus_per_task=3", "cpus"),
        ("min_cpus=20 cpus_per_task=3 num_tasks=2", "cpus"),
        ("min_cpus=20 min_nodes=2 max_nodes=2", "cpus"),
    ],
)
def test_a_limit_holds_at_just_what_slurm_gives(gated: Cluster, fields: str, fact: str) -> None:
    count = allocated(gated, fields, fact)
    assert refusals(gated, fields, f"{fact} = {{ max = {count} }}") == set()
    assert refusals(gated, fields, f"{fact} = {{ below = {count} }}") == {"limit"}, count


def test_a_time_that_sbatch_cannot_send_does_not_wrap_around(gated: Cluster) -> None:
    assert refusals(gated, "time_limit=60", "time = { max = 60 }") == set()
    assert refusals(gated, f"time_limit={2**32 // 60 + 2}", "time = { max = 60 }") == {"limit"}
