"""can_run and the other facts about the cluster, from each source and in both gates."""

import re
from collections.abc import Iterator

import pytest
from harness import Client, Cluster, Result, plugin_line, slurm_release, wait_for
from support.gated import gate_log, refused_by
from support.known_cluster import CAN_RUN, PHYSICIST, STUDENT, known_cluster, requests_sent
from support.spolicy_tools import spolicy, spolicy_json

NEVER = {"would-never-start"}


@pytest.fixture(scope="module")
def known() -> Iterator[Cluster]:
    with known_cluster('site.snapshot = "cluster.snapshot"') as cluster:
        assert spolicy(cluster.server, "snapshot").returncode == 0
        # The gate waits only briefly for a name that it has not seen.
        for user in (PHYSICIST, STUDENT):
            Gate(cluster, "gate", "[[rule]]\nname = 'r'\nrequire.user = true").submit("", user)
        yield cluster


class Gate:
    """A policy in the plugin with the controller or a snapshot as its source, or in slurmctld."""

    def __init__(self, cluster: Cluster, kind: str, policy: str) -> None:
        self.cluster, self.kind = cluster, kind
        snapshot = f'site.snapshot = "{cluster.server.etc}/cluster.snapshot"\n'
        policy = policy if kind == "controller" else snapshot + policy
        cluster.server.write_policy(policy if kind == "gate" else snapshot)
        plugin = [] if kind == "gate" else [plugin_line("on_error=reject")]
        self.host: Client = cluster.client(*plugin, policy=policy)

    def submit(self, options: str, user: str = PHYSICIST) -> Result:
        return self.host.run(f"sbatch -H {options} --wrap true", user=user)


SOURCES = pytest.mark.parametrize("kind", ["controller", "snapshot", "gate"])


@SOURCES
@pytest.mark.parametrize(
    ("options", "says", "hint"),
    [
        (
            "-p short -t 2:00:00",
            "the short partition allows 01:00:00, and the job asks for 02:00:00",
            "--time=01:00:00, or --partition=cpu",
        ),
        ("-p short -t 0", "the job asks for unlimited time", "--time=01:00:00"),
        ("-p short -N3", "allows 2 nodes for each job, and the job asks for 3", "--nodes=2, or"),
        ("-N12", "the job needs 12 nodes, and there are 11 in the cpu partition", "--nodes=11"),
        ("-q brief -t 3:00:00", "the QOS brief allows 02:00:00", "--time=02:00:00"),
        (
            "-A teaching -p bigmem",
            "the QOS brief allows 02:00:00, and the job gets by default 04:00:00",
            "--time=02:00:00",
        ),
        ("-q fair -n9", "the QOS fair allows 8 CPUs for each user", "--ntasks=8"),
        ("-A teaching -N3", "your account teaching allows 2 nodes for each job", "--nodes=2"),
        ("-p short,bigmem -t 3-0", "can start in none of its partitions", "--time="),
    ],
)
def test_catches_what_slurm_takes_and_never_starts(
    known: Cluster, kind: str, options: str, says: str, hint: str
) -> None:
    result = Gate(known, kind, CAN_RUN).submit(options)
    assert refused_by(result) == NEVER
    assert says in result.stderr and f"hint: Use {hint}" in result.stderr
    known.server.write_policy("")
    unchecked = known.admin.run(f"sbatch {options} --wrap true", user=PHYSICIST)
    if options == "-N12" and slurm_release() >= (23, 2) and unchecked.returncode != 0:
        assert "node configuration is not available" in unchecked.stderr
        return
    job_id = unchecked.job_id
    wait_for(lambda: known.job(job_id)["Reason"] != "None", "the scheduler")
    assert re.match("Partition|QOS|Assoc", known.job(job_id)["Reason"])
    known.cancel_jobs()


@SOURCES
def test_the_hint_names_only_what_the_user_typed(known: Cluster, kind: str) -> None:
    said = Gate(known, kind, CAN_RUN).submit("-c64").stderr
    assert "hint: Use --cpus-per-task=32, or --partition=huge.\n" in said


@SOURCES
def test_one_partition_is_enough_and_a_drained_node_counts(known: Cluster, kind: str) -> None:
    gate = Gate(known, kind, CAN_RUN)
    known.admin.run("scontrol update NodeName=h1 State=DRAIN Reason=test", check=True)
    for options in ["-p short,long -t 2-0", "-p short -t 2-0 --time-min=5", "-p huge -c96", ""]:
        assert refused_by(gate.submit(options)) == set(), options
    known.admin.run("scontrol update NodeName=h1 State=RESUME", check=True)


@pytest.mark.parametrize("kind", ["controller", "snapshot"])
def test_covers_the_partitions_access_lists(known: Cluster, kind: str) -> None:
    gate = Gate(known, kind, CAN_RUN)
    assert (
        "does not take the account teaching; it takes physics"
        in gate.submit("-p huge", STUDENT).stderr
    )
    assert "is only for the group daemon" in gate.submit("-p staff").stderr
    assert refused_by(gate.submit("-p staff", STUDENT)) == set()


@SOURCES
@pytest.mark.parametrize(
    ("fact", "options", "user", "value"),
    [
        ("largest_node.cpus", "-p huge", PHYSICIST, "96"),
        ("largest_node.mem", "", PHYSICIST, "125G"),
        ("largest_node.gpus", "-p gpu", PHYSICIST, "8"),
        ("partition_info.gpu_types", "-p gpu", PHYSICIST, "a100,v100"),
        ("partition_info.features", "-p a100", PHYSICIST, "amd,el9"),
        ("time_until_maintenance", "-p a100", PHYSICIST, "1-23:5[0-9]:00"),
        ("time_until_maintenance", "-p gpu", PHYSICIST, "none"),
        ("time_until_maintenance", "-p gpu -C amd", PHYSICIST, "1-23:5[0-9]:00"),
        ("maintenance_start", "-p a100", PHYSICIST, r"\d{4}-\d\d-\d\d \d\d:\d\d"),
        ("in_maintenance_until", "-p a100", PHYSICIST, "none"),
        ("user_accounts", "", PHYSICIST, "physics,teaching"),
        ("user_qos", "-A teaching", PHYSICIST, "brief,normal"),
        ("user_partitions", "", STUDENT, "(?!.*huge).*staff.*"),
        ("user_partitions", "", PHYSICIST, "(?!.*staff).*huge.*"),
        ("qos_info.max_time", "", STUDENT, "02:00:00"),
        ("qos_info.max_time", "-q strict", PHYSICIST, "12:00:00"),
        ("qos_info.max_time", "", PHYSICIST, "none"),
        ("account", "", STUDENT, "teaching"),
        ("qos", "-A teaching", PHYSICIST, "brief"),
        ("qos", "", PHYSICIST, "normal"),
    ],
)
def test_a_fact_is_the_same_from_each_source(
    known: Cluster, kind: str, fact: str, options: str, user: str, value: str
) -> None:
    policy = f'site.look_up_defaults = true\n[[rule]]\nname = "r"\nmessage = "<{{{fact}}}>"'
    [shown] = re.findall("<(.*)>", Gate(known, kind, policy).submit(options, user).stderr)
    assert re.fullmatch(value, shown)


@SOURCES
def test_a_maintenance_that_has_begun_gives_its_end(known: Cluster, kind: str) -> None:
    reserve = "scontrol create reservation Reservation=now Users=root Flags=MAINT,IGNORE_JOBS"
    known.admin.run(f"{reserve} StartTime=now Duration=90 Nodes=g[5-6]", check=True)
    try:
        end = known.show("reservation", "now")[0]["EndTime"][:16].replace("T", " ")
        assert spolicy(known.server, "snapshot --to ../etc/cluster.snapshot").returncode == 0
        gate = Gate(known, kind, '[[rule]]\nname = "r"\nmessage = "<{in_maintenance_until}>"')
        assert f"<{end}>" in gate.submit("-p gpu --gres=gpu:v100:1").stderr
        assert "<none>" in gate.submit("-p gpu").stderr
    finally:
        known.admin.run("scontrol delete reservation=now", check=True)
        spolicy(known.server, "snapshot --to ../etc/cluster.snapshot")


@SOURCES
def test_nodes_are_counted_by_the_largest(known: Cluster, kind: str) -> None:
    gate = Gate(known, kind, '[[rule]]\nname = "r"\nmessage = "<{nodes} {gpus}>"')
    for options, counted in [("-n100", "4 0"), ("-p gpu -G17", "3 17")]:
        assert f"<{counted}>" in gate.submit(options).stderr


def test_an_accepted_job_asks_nothing_under_a_snapshot(known: Cluster) -> None:
    rules = '[[rule]]\nname = "size"\nlimit.cpus = { max = 64 }\nrequire.qos = "normal"\n'
    gate = Gate(known, "snapshot", "site.look_up_defaults = true\n" + CAN_RUN + rules)
    with requests_sent(known) as sent:
        assert refused_by(gate.submit("--exclusive -L matlab --reservation=")) == set()
    assert not sent
    with requests_sent(known) as sent:
        assert refused_by(gate.submit("-N12")) >= NEVER
    assert "NODE_INFO" in sent


def test_an_update_that_would_never_start_is_refused(known: Cluster) -> None:
    job_id = Gate(known, "gate", CAN_RUN).submit("-p long -t 3:00:00").job_id
    update = f"scontrol update JobId={job_id}"
    assert known.admin.run(f"{update} Partition=short", user=PHYSICIST).returncode == 1
    assert known.admin.run(f"{update} Partition=bigmem", user=PHYSICIST).returncode == 0
    assert not [line for line in gate_log(known) if "snapshot" in line]


def test_check_and_doctor_find_what_the_cluster_lacks(known: Cluster) -> None:
    bodies = {
        'no partition "gpuu"': 'when.partition = "gpuu"\nrequire.gpus = true',
        'no QOS "nosuch"': 'default.--qos = "nosuch"',
        'no account "phisics"': 'forbid.--account = ["Physics", "phisics"]',
        'no feature "el8"': 'add.--constraint = "el9|el8"',
        'no GPU type "h100"': 'limit.gpu_types = ["a100", "h100"]',
        "no node in the cpu partition has 500G": 'when.partition = "cpu"\ndefault.--mem = "500G"',
        "": 'when.partition = ["cpu", "huge"]\ndefault.--mem = "500G"',
        'no group "no-such-group"': 'require.groups = ["root", "no-such-group"]',
    }
    policy = "".join(
        f'[[rule]]\nname = "r{at}"\n{each}\n' for at, each in enumerate(bodies.values())
    )
    host = Gate(known, "controller", policy).host
    snapshot = known.server.etc / "cluster.snapshot"
    checked = spolicy_json(host, f"check --snapshot {snapshot}", 0)["warnings"]
    found = [
        each for each in spolicy_json(host, "doctor", 0)["findings"] if each["check"] == "names"
    ]
    expected = [text for text in bodies if text]
    for warnings, wanted in [(checked, expected[:-1]), (found, expected)]:
        assert len(warnings) == len(wanted)
        assert all(any(text in each["message"] for each in warnings) for text in wanted), warnings
    assert checked[0]["hint"] == 'Did you mean "gpu"?'


def test_check_explain_and_replay_see_a_snapshot_with_no_cluster(known: Cluster) -> None:
    test = (
        '[[test]]\nrun = "sbatch -p short -t 2-0 --wrap true"\nrejected_by = ["would-never-start"]'
    )
    laptop = known.client(policy=CAN_RUN + test)
    laptop.slurm_conf.unlink()
    flags = f"--snapshot {known.server.etc}/cluster.snapshot"
    assert spolicy_json(laptop, f"check {laptop.policy}", 1)["failed_tests"] == 1
    assert spolicy_json(laptop, f"check {flags} {laptop.policy}", 0)["tests"] == 1
    flags += f" --policy {laptop.policy}"
    line = f"explain {flags} --user {STUDENT} -- sbatch -N3 --wrap true"
    assert "teaching allows 2 nodes" in spolicy_json(laptop, line, 1)["findings"][0]["message"]
    audited = (
        '{"format":1,"time":"2030-01-30T09:00:00Z","user":"%s","host":"h","command":"sbatch",'
        '"gate":"plugin","slurm":"24.11","verdict":"accept","findings":[],"rewrites":[],'
        '"components":[{"given":{"--nodes":{"text":"3","from":"command line"}},"facts":{}}]}\n'
    )
    laptop.write("audit.log", audited % STUDENT + audited % PHYSICIST)
    assert spolicy_json(laptop, f"replay {flags} audit.log", 1)["rejected"] == 1
