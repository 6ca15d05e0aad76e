"""The size of a partition's nodes, which the controller's gate reads from slurm.conf."""

from collections.abc import Iterator

import pytest
from harness import USER, Cluster
from support.gated import gated_cluster, refused_by

POLICY = """
[[rule]]
name = "size"
message = "has {partition_info.cpus_per_node} CPUs and {partition_info.mem_per_node}"
"""


def node(index: int) -> str:
    return f"x{1000 + index // 64}c{index // 8 % 8}s{index // 2 % 4}b0n{index % 2}"


def nodes_conf(memory: int) -> str:
    """Partition pN has 50 nodes with N + 2 CPUs."""
    lines = [
        f"NodeName={node(index)} NodeAddr=127.0.3.1 State=CLOUD CPUs={index // 50 + 2} "
        f"RealMemory={memory} Features=f{index // 50} Port={20000 + index}"
        for index in range(500)
    ]
    lines += [
        f"PartitionName=p{number} Nodes={','.join(map(node, range(number * 50, number * 50 + 50)))}"
        for number in range(10)
    ]
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    conf = [
        "Include nodes.conf",
        "NodeName=unsized NodeAddr=127.0.3.2 State=CLOUD CPUs=48",
        "NodeSet=seven Feature=f7",
        "PartitionName=of-set Nodes=seven,c1",
        "PartitionName=whole Nodes=ALL",
    ]
    cluster = gated_cluster(POLICY, conf=conf, files={"nodes.conf": nodes_conf(2048)})
    cluster.admin.write_etc("nodes.conf", nodes_conf(2048))
    with cluster:
        yield cluster


def size_of(gated: Cluster, partition: str) -> str:
    result = gated.admin.run(f"sbatch -H -p {partition} --wrap true", user=USER)
    assert refused_by(result) == {"size"}
    return result.stderr.split("has ")[1].split(" [")[0]


@pytest.mark.parametrize(
    ("partition", "size"),
    [
        ("p0", "2 CPUs and 2G"),
        ("p9", "11 CPUs and 2G"),
        ("of-set", "9 CPUs and 2G"),
        ("whole", "2 CPUs and none"),
    ],
)
def test_finds_the_smallest_node(gated: Cluster, partition: str, size: str) -> None:
    assert size_of(gated, partition) == size


def test_follows_an_edit_to_an_included_file(gated: Cluster) -> None:
    for memory, size in [(1024, "1G"), (2048, "2G")]:
        gated.server.write_etc("nodes.conf", nodes_conf(memory))
        gated.admin.run("scontrol reconfigure", check=True)
        assert size_of(gated, "p3") == f"5 CPUs and {size}"
