"""The number of nodes follows from a job's tasks, CPUs and GPUs, in either gate."""

from collections.abc import Iterator

import pytest
from harness import USER, Client, Cluster, plugin_line
from support.gated import gated_cluster, refused_by
from support.known_cluster import requests_sent
from support.spolicy_tools import spolicy

LIMIT = '[[rule]]\nname = "few"\nlimit.nodes = { max = 2 }\nmessage = "has {nodes} nodes"\n'
SNAPSHOT = 'site.snapshot = "cluster.snapshot"\n'


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    cloud = "State=CLOUD RealMemory=9000"
    conf = [
        "MaxNodeCount=60",
        f"NodeName=w[1-8] NodeAddr=127.0.3.[1-8] {cloud} CPUs=16 Gres=gpu:a100:4",
        f"NodeName=s[1-8] NodeAddr=127.0.3.[11-18] {cloud} CoresPerSocket=8 CoreSpecCount=2",
        "NodeSet=joined Feature=joined",
        "PartitionName=wide Nodes=w[1-8]",
        "PartitionName=spec Nodes=s[1-8]",
        "PartitionName=dynamic Nodes=joined",
    ]
    with gated_cluster(conf=conf) as cluster:
        nodes = f"NodeName=d[1-4] NodeAddr=127.0.3.[21-24] {cloud} CPUs=8 Features=joined"
        cluster.admin.run(f"scontrol create {nodes}", check=True)
        yield cluster


def nodes_refused(host: Client, options: str) -> int | None:
    result = host.run(f"sbatch -H {options} --wrap true", user=USER)
    return int(result.stderr.split("has ")[1].split()[0]) if refused_by(result) else None


@pytest.mark.parametrize("setting", ["", SNAPSHOT])
@pytest.mark.parametrize("gate", ["plugin", "controller"])
def test_it_is_the_same_everywhere(gated: Cluster, gate: str, setting: str) -> None:
    gated.server.write_policy("")
    holder = gated.client(plugin_line()) if gate == "plugin" else gated.server
    holder.write_policy(setting + LIMIT)
    if setting:
        assert spolicy(holder, "snapshot").returncode == 0
    host = holder if gate == "plugin" else gated.admin
    cases = {
        "-p wide -n 32": None,
        "-p wide -n 33": 3,
        "-p wide -n 4 -c 9": 4,
        "-p wide -n 100 -O": None,
        "-p wide --gpus=8": None,
        "-p wide --gpus=9": 3,
        "-p wide -n 5 --gpus-per-task=3": 5,
        "-p spec -n 12": None,
        "-p spec -n 13": 3,
    }
    assert {options: nodes_refused(host, options) for options in cases} == cases


@pytest.mark.parametrize(
    ("rule", "options", "asks"),
    [
        ("limit.nodes = { max = 2 }", "-n 3", True),
        ("limit.nodes = { max = 2 }", "-n 2", False),
        ("limit.nodes = { max = 2 }", "-n 20 -N 2", False),
        ("limit.cpus = { max = 64 }", "-n 40", False),
        ("require.gpus = true", "-n 40 --gres=gpu:1", False),
        ("limit.gpus = { max = 4 }", "-n 40 --gres=gpu:1", True),
        ("when.nodes = { min = 50 }\nforbid.--hold = true", "-n 40", False),
    ],
)
def test_a_command_asks_for_the_nodes_only_if_they_can_decide(
    gated: Cluster, rule: str, options: str, asks: bool
) -> None:
    gated.server.write_policy("")
    client = gated.client(plugin_line(), policy=f'[[rule]]\nname = "r"\n{rule}')
    with requests_sent(gated) as sent:
        client.run(f"sbatch -H -p wide {options} --wrap true", check=True)
    assert ("NODE_INFO" in sent) == asks


def test_the_gate_has_dynamic_nodes_from_the_snapshot(gated: Cluster) -> None:
    whole = '[[rule]]\nname = "whole"\nwhen.--exclusive = true\nlimit.cpus = { max = 4 }\n'
    gated.server.write_policy(LIMIT + whole)
    assert nodes_refused(gated.admin, "-p dynamic -n 17") is None
    gated.server.write_policy(SNAPSHOT + LIMIT + whole)
    assert spolicy(gated.server, "snapshot").returncode == 0
    assert nodes_refused(gated.admin, "-p dynamic -n 16") is None
    assert nodes_refused(gated.admin, "-p dynamic -n 17") == 3
    assert refused_by(gated.admin.run("sbatch -H -p dynamic --exclusive --wrap true")) == {"whole"}

    larger = "NodeName=d5 NodeAddr=127.0.3.25 State=CLOUD CPUs=64 RealMemory=9000 Features=joined"
    gated.admin.run(f"scontrol create {larger}", check=True)
    assert nodes_refused(gated.admin, "-p dynamic -n 17") is None
