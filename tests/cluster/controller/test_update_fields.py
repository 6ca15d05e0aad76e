"""Each field of `scontrol update job` is judged, or `check --controller` says that it is not."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pytest
from harness import HOST, SLURM, USER, Cluster, Result, slurm_release, wait_for
from support.gated import gated_cluster
from support.spolicy_tools import spolicy, spolicy_json


@dataclass(frozen=True)
class Change:
    value: str
    rule: str
    """The job passes it before the change, and breaks it afterwards."""
    options: str = "-H"
    since: tuple[int, int] = (22, 5)


RUNNING = f"-w {HOST}"
JUDGED = {
    "Account": Change("b", "limit.account = 'a'", "-H -A a"),
    "Comment": Change("x", "forbid.comment = 'x'"),
    "Contiguous": Change("yes", "forbid.--contiguous = true"),
    "CPUsPerTask": Change("4", "limit.cpus = { max = 2 }"),
    "CpusPerTres": Change("gres:gpu:4", "limit.cpus = { max = 2 }", "-H -p gpu -G 1"),
    "Dependency": Change("singleton", "forbid.--dependency = true"),
    "EligibleTime": Change("now+1day", "forbid.--begin = true"),
    "EndTime": Change("now+10minutes", "limit.time = { min = 30 }", f"{RUNNING} -t 60"),
    "ExcNodeList": Change("c1", "forbid.--exclude = true"),
    "Extra": Change("x", "forbid.extra = 'x'", since=(23, 2)),
    "Features": Change("amd", "forbid.features = 'amd'"),
    "Gres": Change("gpu:2", "limit.gpus = { max = 1 }", "-H -p gpu"),
    "JobName": Change("x", "forbid.job_name = 'x'"),
    "Licenses": Change("matlab:3", "limit.licenses.matlab = { max = 2 }"),
    "MailType": Change("END", "forbid.--mail-type = true"),
    "MailUser": Change("x", "forbid.mail_user = 'x'"),
    "MemPerTres": Change("gres:gpu:4096", "forbid.--mem-per-gpu = true", "-H -p gpu -G 1"),
    "MinCPUsNode": Change("4", "limit.cpus = { max = 2 }"),
    "MinMemoryCPU": Change("4096", "limit.mem = { max = '2G' }", "-H --mem=1G"),
    "MinMemoryNode": Change("4096", "limit.mem = { max = '2G' }", "-H --mem=1G"),
    "MinTmpDiskNode": Change("100", "forbid.--tmp = true"),
    "Nice": Change("5", "forbid.--nice = true"),
    "NumCPUs": Change("4", "limit.cpus = { max = 2 }"),
    "NumNodes": Change("3", "limit.nodes = { max = 2 }"),
    "NumTasks": Change("4", "limit.ntasks = { max = 2 }"),
    "OverSubscribe": Change("no", "forbid.exclusive = true"),
    "Partition": Change("long", "forbid.partition = 'long'"),
    "Prefer": Change("amd", "forbid.--prefer = true"),
    "QOS": Change("high", "forbid.qos = 'high'"),
    "Reboot": Change("yes", "forbid.--reboot = true"),
    "ReqCores": Change("2", "forbid.--cores-per-socket = true"),
    "ReqNodeList": Change("c[1-3]", "limit.nodes = { max = 2 }"),
    "ReqSockets": Change("2", "forbid.--sockets-per-node = true"),
    "ReqThreads": Change("1", "forbid.--threads-per-core = true"),
    "Requeue": Change("0", "forbid.--no-requeue = true"),
    "ReservationName": Change("r", "forbid.reservation = 'r'"),
    "StdErr": Change("/tmp/x", "forbid.--error = true", since=(23, 11)),
    "StdOut": Change("/tmp/x", "forbid.--output = true"),
    "TasksPerNode": Change("4", "limit.cpus = { max = 2 }"),
    "TimeLimit": Change("10", "limit.time = { min = 30 }", "-H -t 60"),
    "TimeMin": Change("10", "forbid.--time-min = true", "-H -t 60"),
    "TresPerJob": Change("gres:gpu:2", "limit.gpus = { max = 1 }", "-H -p gpu"),
    "TresPerNode": Change("gres:gpu:2", "limit.gpus = { max = 1 }", "-H -p gpu"),
    "TresPerSocket": Change("gres:gpu:2", "limit.gpus = { max = 1 }", "-H -p gpu"),
    "TresPerTask": Change("gres:gpu:2", "limit.gpus = { max = 1 }", "-H -p gpu"),
    "WCKey": Change("x", "forbid.wckey = 'x'"),
    "WorkDir": Change("/var", "forbid.workdir = '/var'"),
}
# Other names for the same fields.
for alias, field in {
    "Name": "JobName",
    "NodeList": "ReqNodeList",
    "ReqNodes": "NumNodes",
    "ReqProcs": "NumTasks",
    "Shared": "OverSubscribe",
    "StartTime": "EligibleTime",
}.items():
    JUDGED[alias] = JUDGED[field]

# The rules that an update of these fields could get round.
NOT_JUDGED = {
    "ArrayTaskThrottle": ["require.array_throttle = { max = 10 }", "forbid.array = '1-9%30'"],
    "BurstBuffer": ["forbid.--bb = true"],
    "ClusterFeatures": ["forbid.--cluster-constraint = true"],
    "Clusters": ["forbid.--clusters = true"],
    "CoreSpec": ["forbid.--core-spec = true"],
    "Deadline": ["forbid.--deadline = true"],
    "DelayBoot": ["forbid.--delay-boot = true"],
    "MCSLabel": ["forbid.--mcs-label = true"],
    "Priority": ["forbid.--priority = true", "require.--hold = true"],
    "StdIn": ["forbid.--input = true"],
    "Switches": ["forbid.--switches = true"],
    "ThreadSpec": ["forbid.--thread-spec = true"],
    "TresBind": ["forbid.--gpu-bind = true"],
    "TresFreq": ["forbid.--gpu-freq = true"],
}
# These choose the job or are for administrators, and no option or fact stands for them.
NO_FACT = {"AdminComment", "JobId", "ResetAccrueTime", "SiteFactor", "UserID"}


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(slurmd=True) as cluster:
        yield cluster


def enforce(cluster: Cluster, rule: str) -> None:
    cluster.server.write_policy(f"[[rule]]\nname = 'r'\n{rule}\n")


def submit(cluster: Cluster, options: str) -> int:
    job_id = cluster.admin.run(f"sbatch {options} --wrap 'sleep 60'", user=USER).job_id
    if RUNNING in options:
        wait_for(lambda: cluster.job(job_id)["JobState"] == "RUNNING", "the job to start")
    return job_id


def update(cluster: Cluster, job_id: int, change: str) -> Result:
    return cluster.admin.run(f"scontrol update JobId={job_id} {change}", user=USER)


def gaps(cluster: Cluster) -> dict[str, str]:
    listed = spolicy_json(cluster.server, f"check --controller {cluster.server.policy}", 0)
    return listed["client_only"] | listed["partly_judged"]


def test_every_field_in_slurms_manual_is_here() -> None:
    page = next(SLURM.glob("share/man/man1/scontrol.1*"), None)
    if not page:
        pytest.skip("this Slurm has no manual page for scontrol")
    text = (gzip.decompress if page.suffix == ".gz" else bytes)(page.read_bytes()).decode()
    (section,) = re.findall(r'(?ms)^\.SH "JOBS[^\n]*UPDATE COMMAND"(.*?)^\.SH', text)
    fields = set(re.findall(r"(?m)^\.TP\n\\fB(?:I(?=Requeue))?([A-Z]\w+)\\fR", section))
    assert len(fields) > 50
    assert fields - JUDGED.keys() - NOT_JUDGED.keys() - NO_FACT == set()


@pytest.mark.parametrize("field", JUDGED)
def test_a_change_that_breaks_a_rule_is_refused(gated: Cluster, field: str) -> None:
    change = JUDGED[field]
    if slurm_release() < change.since:
        pytest.skip(f"this scontrol has no {field}")
    value = change.value.replace("gres:", "gres/") if slurm_release() >= (23, 11) else change.value
    enforce(gated, change.rule)
    job_id = submit(gated, change.options)
    logged = len(gated.controller.output())
    result = update(gated, job_id, f"{field}={value}")
    assert result.returncode != 0
    assert "[r]" in result.stderr + gated.controller.output()[logged:]


@pytest.mark.parametrize("rule", [rule for rules in NOT_JUDGED.values() for rule in rules])
def test_check_lists_a_rule_on_a_field_that_is_not_judged(gated: Cluster, rule: str) -> None:
    enforce(gated, rule)
    assert "r" in gaps(gated)


def test_no_job_submit_script_can_stop_a_new_throttle() -> None:
    """This is why the gate does not refuse one: the user would get an error, and the change too."""
    with gated_cluster(own_lua="function slurm_job_modify() return slurm.ERROR end") as cluster:
        job_id = submit(cluster, "-H --array=1-40%5")
        assert update(cluster, job_id, "ArrayTaskThrottle=30").returncode != 0
        assert cluster.job(job_id)["ArrayTaskThrottle"] == "30"
        enforce(cluster, "require.array_throttle = { max = 10 }")
        said = spolicy(cluster.server, f"check --controller {cluster.server.policy}").stdout
        assert "ArrayTaskThrottle" in said
        assert "enforces every rule" not in said


@pytest.mark.parametrize("demand", ["forbid.exclusive = true", "limit.cpus = { max = 8 }"])
def test_an_exclusive_job_cannot_be_moved_past_a_rule(gated: Cluster, demand: str) -> None:
    enforce(gated, f"when.partition = 'long'\n{demand}")
    assert update(gated, submit(gated, "-H --exclusive"), "Partition=long").returncode != 0
    assert update(gated, submit(gated, "-H"), "Partition=long").returncode == 0
    assert gaps(gated) == {}


def test_check_lists_a_rule_that_needs_what_a_record_does_not_show(gated: Cluster) -> None:
    rule = "when.partition = 'long'\nforbid.--no-requeue = true"
    enforce(gated, rule)
    assert update(gated, submit(gated, "-H --no-requeue"), "Partition=long").returncode == 0
    assert "does not show --no-requeue" in gaps(gated)["r"]
    enforce(gated, rule + "\nmust_hold = true")
    assert update(gated, submit(gated, "-H --no-requeue"), "Partition=long").returncode != 0
    assert gaps(gated) == {}
