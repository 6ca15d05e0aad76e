"""A snapshot that is missing, damaged or out of date costs requests, and never a good job."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from harness import CHECKOUT, USER, Client, Cluster, plugin_line
from support.gated import gate_log, gated_cluster, refused_by
from support.known_cluster import CAN_RUN, PHYSICIST, STUDENT, known_cluster, requests_sent
from support.spolicy_tools import spolicy, spolicy_json

POLICY = 'site.snapshot = "cluster.snapshot"\n' + CAN_RUN
SHOWN = "site.snapshot_shows_private = true\n"
NEVER = {"would-never-start"}


def with_snapshot(host: Client, flags: str = "") -> Path:
    assert spolicy(host, f"snapshot {flags}").returncode == 0
    return host.etc / "cluster.snapshot"


def verdict(host: Client, options: str, user: str = USER) -> set[str]:
    return refused_by(host.run(f"sbatch -H {options} --wrap true", user=user))


def snapshot_findings(host: Client) -> list[tuple[str, str]]:
    findings = spolicy_json(host, "doctor", 0)["findings"]
    return [(each["level"], each["message"]) for each in findings if each["check"] == "snapshot"]


def replacing(pattern: str, text: str) -> Callable[[Path], object]:
    return lambda path: path.write_text(re.sub(pattern, text, path.read_text()))


SPOILERS = {
    "is missing": Path.unlink,
    "is not a file": lambda path: (path.unlink(), os.mkfifo(path)),
    "is damaged,": lambda path: os.truncate(path, 900),
    "is damaged": replacing('"max_time":60,', '"max_time":99,'),
    "is stale": replacing(r'"written":\d+', '"written":1700000000'),
    "has format 2": replacing('"format":1', '"format":2'),
    "is of the cluster another": replacing('"cluster":"private"', '"cluster":"another"'),
}


@pytest.mark.parametrize("problem", SPOILERS)
def test_one_that_cannot_be_used_is_reported_and_the_controller_is_asked(
    cluster: Cluster, problem: str
) -> None:
    host = cluster.client(plugin_line("on_error=reject"), policy=POLICY)
    path = with_snapshot(host)
    assert [level for level, _ in snapshot_findings(host)] == ["ok"]
    SPOILERS[problem](path)
    with requests_sent(cluster) as sent:
        assert host.run("sbatch -H -p short --wrap true", check=True).stderr == ""
    assert "PARTITION_INFO" in sent
    assert verdict(host, "-p short -t 70") == NEVER
    assert problem in host.run("sbatch --site-check -p short --wrap true").stdout
    [(level, message)] = snapshot_findings(host)
    assert level == "warning" and problem in message


def test_one_of_format_1_is_still_read(client: Client) -> None:
    """The sample is of known_cluster(), without the partitions that hold the test's own host."""
    client.write_policy(CAN_RUN)
    sample = CHECKOUT / "tests/compatibility/format-1.snapshot"
    explain = f"explain --snapshot {sample} --user {PHYSICIST} -- salloc -p a100 -t 5"
    for options, cause in [("-G8", None), ("-N5", "there are 4"), ("-q strict -n30", "24 CPUs")]:
        findings = spolicy_json(client, f"{explain} {options}", int(bool(cause)))["findings"]
        assert [cause in each["message"] for each in findings] == [True] * bool(cause)


def test_a_named_one_that_cannot_be_used_is_an_error(client: Client) -> None:
    client.write("bad", "not a snapshot\n")
    for command in ["check --snapshot bad", "explain --snapshot bad -- sbatch --wrap true"]:
        result = spolicy(client, command)
        assert result.returncode == 2 and "the snapshot bad is damaged" in result.stderr


def test_it_is_public_and_replaces_nothing_else(client: Client) -> None:
    assert "names no snapshot" in spolicy(client, "snapshot").stderr
    assert "is not a snapshot" in spolicy(client, f"snapshot --to {client.slurm_conf}").stderr
    for _ in range(2):
        assert spolicy_json(client, "snapshot --to copy", 0, umask=0o077)["partitions"] == 5
    assert [path.name for path in client.work.iterdir()] == ["copy"]
    assert (client.work / "copy").stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("private", ["", ",nodes", ",nodes,partitions"])
def test_a_node_or_partition_added_since_causes_no_refusal(private: str) -> None:
    size = '[[rule]]\nname = "size"\nlimit.cpus = { max = "{largest_node.cpus}" }\n'
    conf = [f"PrivateData=cloud{private}", "Include more.conf"]
    files = {"more.conf": "PartitionName=grows Nodes=c1\n"}
    cluster = gated_cluster(SHOWN + POLICY + size, conf=conf, files=files)
    cluster.admin.write_etc("more.conf", files["more.conf"])
    with cluster:
        host = cluster.server
        host.write_plugstack(plugin_line("on_error=reject"))
        with_snapshot(host)
        for each in (host, cluster.admin):
            assert verdict(each, "-p grows -c 64") == {"size", *NEVER}
        cluster.stop_controller()
        added = "NodeName=new NodeAddr=127.0.3.1 State=CLOUD CPUs=64 RealMemory=999\n"
        added += "PartitionName=grows Nodes=c1,new\nPartitionName=later Nodes=new\n"
        for each in (host, cluster.admin):
            path = each.write_etc("more.conf", added)
            os.utime(path, (0, path.stat().st_mtime + 1))
        cluster.start_controller()
        for each in (host, cluster.admin):
            assert verdict(each, "-p grows -c 64") == verdict(each, "-p later -c 64") == set()
        host.write_policy('site.snapshot = "cluster.snapshot"')
        checked = host.run("sbatch --site-check -p grows -c 64 --wrap true", user=USER)
        assert checked.stdout.startswith("Verdict: accept\n")


def test_with_the_controller_down_it_goes_by_the_snapshot() -> None:
    with Cluster(slurmd=False) as cluster:
        host = cluster.client(plugin_line(), conf=["MessageTimeout=1"], policy=POLICY)
        with_snapshot(host)
        cluster.stop_controller()
        assert verdict(host, "-p short -t 70") == NEVER


def test_the_gate_logs_a_missing_one_once_and_takes_a_new_one() -> None:
    with gated_cluster(POLICY, own_lua='site_policy.on_error = "reject"') as cluster:
        assert [verdict(cluster.admin, "-p short -t 70") for _ in range(2)] == [set(), set()]
        [line] = gate_log(cluster)
        assert "is missing" in line
        with_snapshot(cluster.server)
        assert verdict(cluster.admin, "-p short -t 70") == NEVER
        cluster.admin.run("scontrol update PartitionName=short MaxTime=80", check=True)
        assert verdict(cluster.admin, "-p short -t 70") == set()


@pytest.fixture(scope="module")
def private() -> Iterator[Cluster]:
    hidden = "PrivateData=cloud,nodes,partitions,reservations,users,usage,accounts"
    with known_cluster(conf=[hidden]) as cluster:
        yield cluster


def test_accounts_are_in_it_under_private_data_only_on_request(private: Cluster) -> None:
    host = private.client(plugin_line("on_error=reject"), policy=SHOWN + POLICY)
    refused = spolicy(host, "snapshot --to mine", user=PHYSICIST)
    assert refused.returncode == 2 and "Run it as root" in refused.stderr
    for flags, asks in [("", {"ASSOC_MGR_INFO"}), ("--accounts", set())]:
        assert (f"user {STUDENT}" in with_snapshot(host, flags).read_text()) == bool(flags)
        with requests_sent(private) as sent:
            assert verdict(host, "-N2", STUDENT) == set()
        assert sent == asks
        assert verdict(host, "-N3", STUDENT) == verdict(host, "-c64", STUDENT) == NEVER


def test_a_user_added_since_is_not_refused(private: Cluster) -> None:
    host = private.client(plugin_line("on_error=reject"), policy=SHOWN + POLICY)
    with_snapshot(host, "--accounts")
    private.admin.run("sacctmgr -i add user bin Account=physics", check=True)
    assert verdict(host, "", "bin") == set()


def test_it_lets_a_refusal_be_explained_under_private_data(private: Cluster) -> None:
    host = private.client(plugin_line())
    line = "sbatch --mem=500G --wrap true"
    assert "note" not in host.run(line, user=STUDENT).stderr
    host.write_policy(SHOWN + 'site.snapshot = "cluster.snapshot"')
    with_snapshot(host)
    assert "hint: Use --mem=125G." in host.run(line, user=STUDENT).stderr


@pytest.mark.parametrize(
    ("kind", "secret", "unjudged"),
    [
        ("nodes", "odd-feature", '"would-never-start", "maintenance"'),
        ("partitions", "odd-partition", '"would-never-start", "maintenance"'),
        ("reservations", "odd-reservation", '"maintenance"'),
    ],
)
def test_it_leaves_out_what_private_data_hides(kind: str, secret: str, unjudged: str) -> None:
    conf = [
        f"PrivateData=cloud,{kind}",
        "NodeName=odd NodeAddr=127.0.3.1 State=CLOUD CPUs=4 RealMemory=999 Features=odd-feature",
        "PartitionName=odd-partition Nodes=odd",
    ]
    policy = POLICY + '[[rule]]\nname = "maintenance"\nforbid.in_maintenance_until = true\n'
    with gated_cluster(policy, conf=conf, own_lua='site_policy.on_error = "reject"') as cluster:
        when = "StartTime=now+1hour Duration=5 Users=root Nodes=odd"
        cluster.admin.run(
            f"scontrol create reservation Reservation=odd-reservation {when}", check=True
        )
        host = cluster.server
        host.write_plugstack(plugin_line("on_error=reject"))
        assert spolicy_json(host, "snapshot", 0)["left_out"] == [kind]
        assert secret not in (host.etc / "cluster.snapshot").read_text()
        for each in (host, cluster.admin):
            assert verdict(each, "-p odd-partition -c 4 -C odd-feature") == set()
        # The controller shows root everything.
        assert verdict(host, "-p odd-partition -c 5", "root") == NEVER
        said = spolicy(host, "doctor").stdout
        assert f"PrivateData={kind} hides, so the controller's gate cannot judge {unjudged}" in said
        for command in ("check", "rules"):
            assert (
                spolicy(host, f"{command} --snapshot {host.etc}/cluster.snapshot").returncode == 0
            )

        assert secret in with_snapshot(host, "--private").read_text()
        host.write_policy(SHOWN + policy)
        assert secret in with_snapshot(host).read_text()
        assert verdict(cluster.admin, "-p odd-partition -c 5") == NEVER
        assert "PrivateData" not in spolicy(host, "doctor").stdout


def test_the_gate_goes_by_a_partition_as_it_is_now() -> None:
    conf = ["PartitionName=tight Nodes=c1 MaxMemPerNode=1000 Alternate=cpu"]
    with gated_cluster(POLICY, conf=conf) as cluster:
        with_snapshot(cluster.server)
        assert verdict(cluster.admin, "-p tight --mem=2G") == NEVER
        for change in ("MaxMemPerNode=4000", "MaxMemPerNode=1000 State=DRAIN"):
            cluster.admin.run(f"scontrol update PartitionName=tight {change}", check=True)
            assert verdict(cluster.admin, "-p tight --mem=2G") == set()
