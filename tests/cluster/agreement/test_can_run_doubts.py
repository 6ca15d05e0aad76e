"""Jobs that look impossible and that Slurm starts, each beside one that can_run still refuses."""

import re
from collections.abc import Iterator

import pytest
from fit.generate import USER
from harness import Client, Cluster, built, plugin_line, slurm_release, wait_for
from support.accounting import accounted
from support.gated import gated_cluster, refused_by
from support.known_cluster import CAN_RUN

NEVER = {"would-never-start"}
SNAPSHOT = 'site.snapshot = "cluster.snapshot"\n'
SHAPE = "State=CLOUD Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32000"
PARTITIONS = {
    "plain": "",
    "brief": "MaxTime=60",
    "pergpu": "DefCpuPerGPU=8",
    "mempergpu": "DefMemPerGPU=20000",
    "fewcpus": "MaxCPUsPerNode=8",
    "zero": "DefMemPerCPU=0 MaxMemPerNode=10000",
}
# A cloud node that has had a job takes no other, so there is one for each job.
NODES = "n[1-40]"
CONF = [
    f"NodeName={NODES} NodeAddr=127.0.4.[1-40] {SHAPE} Features=fb Gres=gpu:4",
    *(f"PartitionName={name} Nodes={NODES} {words}" for name, words in PARTITIONS.items()),
    "PartitionName=threecpus Nodes=c[5-10] MaxNodes=2 MaxCPUsPerNode=3",
    "ResumeTimeout=7200",
]
ACCOUNTS = f"""\
add qos costly MaxTRESMinsPerJob=cpu=600 Flags=DenyOnLimit
add qos wall GrpWall=30 MaxWall=120
add qos four MaxTRESPerJob=cpu=4
start
add qos nogpu MaxTRESPerJob=gres/gpu=0
add account physics QOS=normal,costly,wall,four,nogpu
add user {USER} Account=physics
"""


def cluster_with(*conf: str) -> Cluster:
    flags = "Flags=explicit" if slurm_release() >= (23, 2) else ""
    files = {"gres.conf": f"NodeName={NODES} Name=gpu File=/dev/g[1-4] {flags}\n"}
    return gated_cluster(SNAPSHOT + CAN_RUN, conf=[*CONF, *conf], files=files)


def gates_of(cluster: Cluster) -> list[Client]:
    """A host that asks the controller, and one whose jobs only the controller's gate judges."""
    cluster.server.run([built("spolicy"), "snapshot"], check=True)
    return [cluster.client(plugin_line("on_error=reject"), policy=CAN_RUN), cluster.admin]


def assert_starts(cluster: Cluster, options: str, refused: str) -> None:
    for gate in gates_of(cluster):
        assert refused_by(gate.run(f"sbatch {refused} --wrap true", user=USER)) == NEVER
        job_id = gate.run(f"sbatch {options} --wrap true", user=USER).job_id
        wait_for(lambda job=job_id: cluster.job(job)["JobState"] != "PENDING", options, 15)
        assert cluster.job(job_id)["JobState"] in ("CONFIGURING", "RUNNING")
        cluster.admin.run(f"scancel {job_id}", check=True)


@pytest.fixture(scope="module")
def site() -> Iterator[Cluster]:
    conf = ["SelectTypeParameters=CR_Core_Memory", "AccountingStorageTRES=gres/gpu"]
    accounts = ACCOUNTS
    if slurm_release() >= (26, 5):
        conf.append("LicenseParameters=RemoteFuzzyMatch")
        accounts += (
            "add resource comsol Server=flex Count=9 Type=License Cluster=private Allowed=100"
        )
    with accounted(cluster_with(*conf), "limits,qos", accounts) as cluster:
        yield cluster


def since(release: tuple[int, int], *case: str) -> object:
    return pytest.param(*case, marks=pytest.mark.since(*release))


def until(release: tuple[int, int], *case: str) -> object:
    mark = pytest.mark.skipif(slurm_release() > release, reason="this Slurm may not start it")
    return pytest.param(*case, marks=mark)


@pytest.mark.parametrize(
    ("options", "refused"),
    [
        ("-p plain -q costly -c4", "-p plain -q costly -n4 -t200"),
        ("-p brief -q wall", "-p brief -q wall -t90"),
        ("-p plain -q costly --deadline=now+1hour", "-p plain -c17 --deadline=now+1hour"),
        ("-p plain --prefer=fb -C amd", "-p plain -C amd"),
        ("-p pergpu --gres=gpu:4 --ntasks-per-gpu=1", "-p pergpu --gres=gpu:4"),
        until((22, 5), "-p threecpus -n3 -c2", "-p threecpus -n5 -c2"),
        until((24, 11), "-p zero", "-p zero --mem=11000"),
        until(
            (22, 5),
            "-p plain --ntasks-per-socket=1 -n4 -N1",
            "-p plain --ntasks-per-socket=1 -n17 -N1",
        ),
        since((26, 5), "-p plain -L comsol", "-p plain -L comsol -c17"),
        since((24, 5), "-p plain -q four --exclusive=topo -c1", "-p plain -q four --exclusive"),
        since((23, 2), "-p plain -q nogpu --exclusive", "-p plain -q nogpu -G1"),
    ],
)
def test_slurm_starts_it(site: Cluster, options: str, refused: str) -> None:
    assert_starts(site, options, refused)


def test_a_job_with_several_reservations_may_start_in_any(site: Cluster) -> None:
    for name, partition, nodes in [("r1", "short", "c[1-2]"), ("r2", "long", "c[5-6]")]:
        words = f"Reservation={name} Users={USER} StartTime=now Duration=600 Partition={partition}"
        site.admin.run(f"scontrol create reservation {words} Nodes={nodes}", check=True)
    assert_starts(site, "--reservation=r1,r2 -t5 -Camd", "--reservation=r1 -t5 -Camd")
    submit = "sbatch -H --reservation=r1,r2 --wrap true"
    assert site.job(site.admin.run(submit, user=USER).job_id)["Partition"] == "cpu"
    for partition, is_refused in [("cpu", True), ("short", True), ("long", True), ("gpu", False)]:
        policy = f'[[rule]]\nname = "closed"\nforbid.partition = "{partition}"'
        result = site.client(plugin_line(), policy=policy).run(submit, user=USER)
        assert ("[closed]" in result.stderr, result.returncode != 0) == (is_refused, is_refused)


def test_the_gate_says_how_old_its_snapshot_is(site: Cluster) -> None:
    host, bare = gates_of(site)
    path = site.server.etc / "cluster.snapshot"
    earlier = re.sub(r'(?<="written":)\d+', lambda it: str(int(it[0]) - 420), path.read_text())
    site.server.write_etc("older.snapshot", earlier).replace(path)
    job = "sbatch -p plain -c17 --wrap true"
    assert "(the snapshot of the cluster is 7 minutes old)" in bare.run(job, user=USER).stderr
    assert "snapshot" not in host.run(job, user=USER).stderr


@pytest.mark.parametrize("plugin", ["linear", "cons_res"])
def test_another_select_type_ignores_some_of_a_partitions_settings(plugin: str) -> None:
    if plugin == "cons_res" and slurm_release() >= (23, 11):
        pytest.skip("Slurm 23.11 removed select/cons_res")
    unit = "CR_Memory" if plugin == "linear" else "CR_Core_Memory"
    jobs = ["-p pergpu --gres=gpu:4", "-p mempergpu --gres=gpu:4"]
    if plugin == "linear":
        jobs += ["-p fewcpus -c12", "-p plain --hint=nomultithread -c12"]
    with cluster_with(f"SelectType=select/{plugin}", f"SelectTypeParameters={unit}") as cluster:
        for options in jobs:
            assert_starts(cluster, options, "-p brief -t61")


@pytest.mark.since(24, 11)
def test_a_job_may_wait_for_a_feature_where_slurm_lets_it() -> None:
    parameters = "SchedulerParameters=ignore_constraint_validation,sched_interval=1,bf_interval=1"
    with cluster_with(parameters) as cluster:
        jobs = [
            gate.run("sbatch -p plain -C future --wrap true", user=USER).job_id
            for gate in gates_of(cluster)
        ]
        features = "AvailableFeatures=future ActiveFeatures=future"
        cluster.admin.run(f"scontrol update NodeName={NODES} {features}", check=True)
        wait_for(lambda: all(cluster.job(job)["JobState"] != "PENDING" for job in jobs), "a start")
        assert {cluster.job(job)["JobState"] for job in jobs} == {"CONFIGURING"}
        assert_starts(cluster, "-p plain", "-p plain -c17")


def test_a_sites_own_filter_may_move_the_job() -> None:
    script = """
        function slurm_job_submit(job) job.partition = "plain" return slurm.SUCCESS end
        function slurm_job_modify() return slurm.SUCCESS end
        """
    conf, files = [*CONF, "JobSubmitPlugins=lua"], {"job_submit.lua": script}
    with Cluster(conf=conf, files=files, slurmd=False) as cluster:
        host = cluster.client(plugin_line(), policy=CAN_RUN)
        job = "sbatch -p brief -t120 --wrap true"
        assert refused_by(host.run(job, user=USER)) == NEVER
        host.write_etc("job_submit.lua", script)
        assert cluster.job(host.run(job, user=USER).job_id)["Partition"] == "plain"


def test_a_sibling_in_a_federation_may_take_the_job() -> None:
    accounts = f"add cluster sibling\nadd account physics\nadd user {USER} Account=physics"
    with accounted(cluster_with(), "limits", accounts) as cluster:
        job = "sbatch -p brief -t120 --wrap true"
        assert [refused_by(gate.run(job, user=USER)) for gate in gates_of(cluster)] == [NEVER] * 2
        shared = re.findall(r"(?m)^A(?:ccounting|uthInfo).*", cluster.admin.slurm_conf.read_text())
        lines = [line.replace("MaxTime=60", "MaxTime=600") for line in CONF]
        sibling = Cluster(conf=["ClusterName=sibling", *shared, *lines], slurmd=False)
        with sibling:
            cluster.admin.run(
                "sacctmgr -i add federation both Clusters=private,sibling", check=True
            )
            wait_for(
                lambda: "Yes/Yes" in cluster.admin.run("scontrol show federation").stdout,
                "the federation",
            )
            for gate in gates_of(cluster):
                running = f"squeue --local -h -t CF,R -j {gate.run(job, user=USER).job_id}"
                wait_for(lambda line=running: sibling.admin.run(line).stdout, "the sibling")
