"""What the controller hides from an ordinary user, and what else a command cannot learn."""

import re
from collections.abc import Iterator

import pytest
from harness import USER, Client, Cluster, plugin_line, slurm_release
from support.gated import gated_cluster
from support.plugin_tools import job_line, refused_by
from support.spolicy_tools import spolicy, spolicy_json

UNJUDGED = "cannot be judged here"

MEM_PER_CPU = '[[rule]]\nname = "share"\nlimit.mem_per_cpu = { max = "8G" }\n'
ON_CPU = '[[rule]]\nname = "on-cpu"\nwhen.partition = "cpu"\nforbid.--comment = true\n'
ON_NODE = '[[rule]]\nname = "on-node"\nforbid.submit_node.features = "ib"\n'


def outcomes(client: Client, options: str, env: dict[str, str] | None = None) -> dict[str, str]:
    """What --site-check tells an ordinary user of each rule. `spolicy explain` must agree."""
    line = job_line("sbatch", options)
    checked = client.run(job_line("sbatch", f"--site-check -v {options}"), user=USER, env=env)
    explained = spolicy(client, f"explain --user {USER} -- {line}", env=env)
    rules, same_rules = (
        each.stdout.partition("Rules:\n")[2].partition("\n\n")[0].rstrip()
        for each in (checked, explained)
    )
    assert (rules, checked.returncode) == (same_rules, explained.returncode)
    return dict(re.findall(r"^  (\S+) +(.*)$", rules, re.MULTILINE))


def assert_accepted_in_silence(client: Client, options: str, user: str = USER) -> None:
    result = client.run(job_line("sbatch", options), user=user)
    assert (result.returncode, result.stderr) == (0, "")


def doctor(client: Client, status: int) -> list[str]:
    """What root's doctor finds, each as "LEVEL CHECK: MESSAGE HINT"."""
    return [
        "{level} {check}: {message} {hint}".format(**each)
        for each in spolicy_json(client, "doctor", status)["findings"]
        if each["level"] != "ok"
    ]


@pytest.fixture(scope="module")
def cloudy() -> Iterator[Cluster]:
    big = "CPUs=128 RealMemory=600000"
    conf = [
        "PrivateData=events",  # In place of the usual "cloud".
        "MaxNodeCount=40",
        f"NodeName=cloud[1-2] NodeAddr=127.0.3.[1-2] State=CLOUD {big}",
        f"NodeName=later NodeAddr=127.0.3.3 State=FUTURE {big}",
        "NodeName=small NodeAddr=127.0.3.4 State=DOWN CPUs=4 RealMemory=600000",
        "NodeSet=joined Feature=joined",
        "PartitionName=cloud Nodes=cloud[1-2]",
        "PartitionName=part-cloud Nodes=small,cloud1",
        "PartitionName=future Nodes=later",
        "PartitionName=part-future Nodes=small,later",
        "PartitionName=dynamic Nodes=small,joined",
        'PartitionName=empty Nodes=""',
        "PartitionName=hidden Nodes=small Hidden=YES AllowGroups=root",
    ]
    with Cluster(conf=conf, slurmd=False) as cluster:
        node = f"NodeName=new NodeAddr=127.0.3.5 State=CLOUD {big} Features=joined"
        cluster.admin.run(f"scontrol create {node}", check=True)
        yield cluster


@pytest.mark.parametrize("partition", ["future", "part-future", "dynamic", "empty", "nowhere"])
def test_the_size_of_a_node_that_is_not_shown_is_unknown(cloudy: Cluster, partition: str) -> None:
    client = cloudy.client(plugin_line(), policy=MEM_PER_CPU)
    for options in ("--exclusive --mem=500G", "-c 1"):
        assert outcomes(client, f"-p {partition} {options}") == {"share": UNJUDGED}
    assert outcomes(client, f"-p {partition} --mem=500G") == {"share": "fails"}


def test_cloud_nodes_that_are_powered_down(cloudy: Cluster) -> None:
    client = cloudy.client(plugin_line("on_error=reject"), policy=MEM_PER_CPU)
    assert_accepted_in_silence(client, "-p cloud --exclusive --mem=500G")
    is_hidden = slurm_release() < (23, 2)
    for partition, shown in [("cloud", "passes"), ("part-cloud", "fails")]:
        outcome = outcomes(client, f"-p {partition} --exclusive --mem=500G")["share"]
        assert outcome == (UNJUDGED if is_hidden else shown)


def test_a_hidden_partition_is_judged(cloudy: Cluster) -> None:
    client = cloudy.client(plugin_line(), policy=MEM_PER_CPU)
    assert outcomes(client, "-p hidden --exclusive --mem=32G") == {"share": "passes"}
    assert outcomes(client, "-p hidden --exclusive --mem=33G") == {"share": "fails"}


def test_hosts_in_a_file_are_not_counted_as_one(client: Client) -> None:
    client.write_policy("""
        [[rule]]
        name = "wide"
        require.nodes = { min = 2 }
        [[rule]]
        name = "mem"
        limit.mem = { max = "8G" }
    """)
    client.write("hosts", "c1\nc2\n")
    for options, env in [("-F hosts", {}), ("-w ./hosts", {}), ("", {"SLURM_HOSTFILE": "hosts"})]:
        assert outcomes(client, f"--mem=1G {options}", env) == {"wide": UNJUDGED, "mem": "passes"}
    assert outcomes(client, "--mem=9G -N2 -F hosts") == {"wide": "passes", "mem": "fails"}
    assert_accepted_in_silence(client, "--mem=1G -F hosts")


def test_another_clusters_defaults_are_unknown(client: Client) -> None:
    client.write_policy('[[rule]]\nname = "r"\nrequire.partition = "cpu"')
    assert outcomes(client, "-M private") == {"r": "passes"}
    assert outcomes(client, "-M elsewhere") == {"r": UNJUDGED}
    assert outcomes(client, "-M elsewhere -p gpu") == {"r": "fails"}


def test_explain_without_a_controller(client: Client) -> None:
    client.write_policy(MEM_PER_CPU + '[[rule]]\nname = "time"\nrequire.time = { max = 60 }')
    line = "-- sbatch --exclusive --mem=500G --wrap true"
    assert spolicy_json(client, f"explain --offline {line}", 0)["unjudged"] == ["share", "time"]
    verdict = spolicy(client, f"explain --offline {line}").stdout.splitlines()[-1]
    assert verdict == "Verdict: accept, but 2 rules cannot be judged here."
    stated = "--fact partition_info.max_time=61"
    result = spolicy_json(client, f"explain --offline {stated} {line}", 1)
    assert (result["findings"][0]["rule"], result["unjudged"]) == ("time", ["share"])


def test_a_test_must_state_the_size_of_a_whole_node(client: Client) -> None:
    test = '[[test]]\nrun = "sbatch --exclusive --mem=500G --wrap true"\nrejected_by = ["share"]\n'
    client.write_policy(MEM_PER_CPU + test)
    assert spolicy_json(client, "check", 1)["failed_tests"] == 1
    client.write_policy(MEM_PER_CPU + test + "facts.partition_info.cpus_per_node = 32")
    assert spolicy_json(client, "check", 0)["warnings"] == []
    client.write_policy(MEM_PER_CPU + test + "facts.partition_info.cpus_per_node = 128")
    assert spolicy_json(client, "check", 1)["failed_tests"] == 1


@pytest.mark.parametrize(
    ("kind", "hidden", "shown"),
    [("partitions", "on-cpu", "on-node"), ("nodes", "on-node", "on-cpu")],
)
def test_private_data_hides_one_kind_of_request(kind: str, hidden: str, shown: str) -> None:
    # The refused request comes first.
    policy = ON_CPU + ON_NODE if kind == "partitions" else ON_NODE + ON_CPU
    line = plugin_line("on_error=reject")
    with Cluster(conf=[f"PrivateData=cloud,{kind}"], slurmd=False) as cluster:
        client = cluster.client(line, policy=policy)
        assert outcomes(client, "--comment=x") == {hidden: UNJUDGED, shown: "fails"}
        assert len(refused_by(client.run(job_line("sbatch", "--comment=x")))) == 2
        assert "Security violation" not in cluster.controller.output()

        (finding,) = doctor(client, 1)
        assert finding.startswith(f"error private-data: PrivateData={kind} ")
        assert (f'"{hidden}"' in finding, f'"{shown}"' in finding) == (True, False)

        # This host's slurm.conf is out of date, so it learns of the setting from the refusal.
        stale = cluster.client(line, conf=["PrivateData=cloud"], policy=policy)
        assert refused_by(stale.run(job_line("sbatch", "--comment=x"), user=USER)) == [shown]

        client.write_policy(ON_CPU if kind == "partitions" else ON_NODE)
        assert_accepted_in_silence(client, "--comment=x")


def test_the_remedies_for_private_partitions() -> None:
    with gated_cluster(ON_CPU, conf=["PrivateData=cloud,partitions"]) as cluster:
        no_gate = cluster.client(
            plugin_line(), conf=["JobSubmitPlugins=all_partitions"], policy=ON_CPU
        )
        (finding,) = doctor(no_gate, 1)
        assert "site.default_partition" in finding
        assert "Turn on the controller's gate" in finding
        no_gate.write_policy(f'[site]\ndefault_partition = "cpu"\n{ON_CPU}')
        assert doctor(no_gate, 0) == []
        assert outcomes(no_gate, "--comment=x") == {"on-cpu": "fails"}

        client = cluster.client(plugin_line(), policy=ON_CPU)
        assert doctor(client, 0)[0].startswith("warning private-data")
        client.write_etc("job_submit.lua", (cluster.server.etc / "job_submit.lua").read_text())
        assert doctor(client, 0) == []
        assert "left to the controller" in outcomes(client, "--comment=x")["on-cpu"]
        assert "[on-cpu]" in client.run(job_line("sbatch", "--comment=x"), user=USER).stderr


@pytest.mark.parametrize(
    ("private", "rule", "levels"),
    [
        ("partitions", "limit.time = { max = 60 }", ["error"]),
        ("partitions", "require.--time = true\nlimit.time = { max = 60 }", []),
        ("partitions", 'default.--qos = "{partition}"', ["error"]),
        ("partitions", "limit.gpus = { max = 4 }", []),
        ("nodes", "limit.time = { max = 60 }", []),
        ("nodes", "limit.cpus = { max = 64 }", ["warning"]),
        ("Partitions,Nodes", "limit.cpus = { max = 64 }", ["warning", "warning"]),
    ],
)
def test_doctor_minds_private_data_only_where_a_rule_needs_it(
    cluster: Cluster, private: str, rule: str, levels: list[str]
) -> None:
    policy = f'[[rule]]\nname = "r"\n{rule}'
    client = cluster.client(plugin_line(), conf=[f"PrivateData={private}"], policy=policy)
    found = doctor(client, int("error" in levels))
    assert [each.partition(":")[0] for each in found] == [f"{each} private-data" for each in levels]


def test_a_private_reservation_does_not_fall_back_on_the_default_partition() -> None:
    owner = "daemon"  # From 25.11, a reservation cannot be for "nobody".
    with Cluster(conf=["PrivateData=cloud,reservations"], slurmd=False) as cluster:
        for name, user, node in [("mine", owner, "c1"), ("theirs", "root", "c2")]:
            when = "StartTime=now+1hour Duration=5 Partition=short"
            create = f"scontrol create reservation ReservationName={name} {when}"
            cluster.admin.run(f"{create} Users={user} Nodes={node}", check=True)
        policy = '[[rule]]\nname = "r"\nrequire.partition = "short"'
        client = cluster.client(plugin_line(), policy=policy)
        assert_accepted_in_silence(client, "--reservation=mine", owner)
        for name, outcome in [("mine", "passes"), ("theirs", UNJUDGED)]:
            result = client.run(
                job_line("sbatch", f"--site-check -v --reservation={name}"), user=owner
            )
            assert re.search(f"^  r +{outcome}$", result.stdout, re.MULTILINE), result
