"""A cluster with slurmdbd and both gates, and a job for each of many of Slurm's pending reasons."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from harness import HOST, Cluster, plugin_line, wait_for

from .accounting import accounted
from .gated import gated_cluster
from .spolicy_tools import spolicy_json

# Slurm 26.05 finds no account for "nobody".
OWNER = "mail"

POLICY = """
[[rule]]
name = "small-memory"
when.comment = "capped"
cap.--mem = "4G"

[[rule]]
name = "old-os"
when.comment = "capped"
add.--constraint = "centos79"

[[rule]]
name = "no-long-jobs-in-cpu"
when.partition = "cpu"
when.comment = "guarded"
limit.time.max = 60

[[rule]]
name = "gpu-partition"
when.partition = "gpu"
require.gpus = { min = 1 }
"""

# A job that is sent to a node with no slurmd holds it for as long as ResumeTimeout.
CONF = [
    "ResumeTimeout=3600",
    "AccountingStorageTRES=gres/gpu",
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=10",
    "NodeName=n[1-8] NodeAddr=127.0.3.[1-8] State=CLOUD CPUs=4 RealMemory=1000 Gres=gpu:t4:2",
    "PartitionName=busy Nodes=n1",
    "PartitionName=broken Nodes=n2",
    "PartitionName=serviced Nodes=n3",
    "PartitionName=taken Nodes=n4",
    "PartitionName=booked Nodes=n5",
    "PartitionName=accel Nodes=n6",
    "PartitionName=crowded Nodes=n7",
    "PartitionName=tight Nodes=n8",
    *(
        f"PartitionName={name} Nodes={HOST}"
        for name in ["closed", "inactive", "for_qos", "for_account", "shrunk"]
    ),
]

QOS_LIMITS = {
    "wall": "MaxWall=30",
    "cpujob": "MaxTRESPerJob=cpu=2",
    "cpunode": "MaxTRESPerNode=cpu=2",
    "memjob": "MaxTRESPerJob=mem=100M",
    "gpujob": "MaxTRESPerJob=gres/gpu=1",
    "nodejob": "MaxTRESPerJob=node=1",
    "mincpu": "MinTRESPerJob=cpu=2",
    "cpumins": "MaxTRESMinsPerJob=cpu=30",
    "jobsuser": "MaxJobsPerUser=1",
    "cpuuser": "MaxTRESPerUser=cpu=1",
    "gpuuser": "MaxTRESPerUser=gres/gpu=1",
    "jobsgroup": "GrpJobs=1",
    "cpugroup": "GrpTRES=cpu=1",
    "memgroup": "GrpTRES=mem=15M",
    "runmins": "GrpTRESRunMins=cpu=90",
    "jobsaccount": "MaxJobsPerAccount=1",
    "cpuaccount": "MaxTRESPerAccount=cpu=1",
}
ACCOUNT_LIMITS = {
    "awall": "MaxWall=30",
    "acpujob": "MaxTRESPerJob=cpu=2",
    "ajobs": "MaxJobs=1",
    "agroupjobs": "GrpJobs=1",
    "agroupcpu": "GrpTRES=cpu=1",
}
ACCOUNTS = "\n".join(
    [
        "start",
        *(f"add qos {name} {limit}" for name, limit in QOS_LIMITS.items()),
        "add account lab",
        *(f"add account {name} {limit}" for name, limit in ACCOUNT_LIMITS.items()),
        f"add user {OWNER},daemon Account=lab,{','.join(ACCOUNT_LIMITS)} DefaultAccount=lab "
        f"QOS=normal,{','.join(QOS_LIMITS)} DefaultQOS=normal",
    ]
)


@dataclass(frozen=True)
class Case:
    """`first` are the options of a job that runs, and is in the way. {first} is its id.

    `admin` are commands to run before the job is submitted, and `then` after. A job with any of
    those is held until then. `reason`, `says` and `mends` are regular expressions. The reason is
    the first word that squeue shows, which for some is the start of a sentence.
    """

    reason: str
    options: str
    outlook: str
    says: str
    first: str | None = None
    admin: Sequence[str] = ()
    then: Sequence[str] = ()
    mends: str | None = None


def full(reason: str, options: str, says: str) -> Case:
    """The job waits behind another like it."""
    return Case(reason, options, "waiting", says, first=options)


def reserve(name: str, words: str) -> list[str]:
    return [f"create reservation ReservationName={name} Duration=600 {words}"]


CLOCK = r"(\d{4}-\d\d-\d\d )?\d\d:\d\d"
CASES = {
    "cpus": Case(
        "Resources",
        "-p busy -c 3",
        "waiting",
        "needs 3 CPUs, with only 1 CPU free on the one node",
        first="-p busy -c 3",
    ),
    "behind": Case(
        "Priority", "-p busy -c 2", "waiting", "1 job is ahead of it in the busy partition"
    ),
    "gpus": Case(
        "Resources",
        "-p accel --gres=gpu:2",
        "waiting",
        "needs 2 GPUs, with only 1 GPU free",
        first="-p accel --gres=gpu:1",
    ),
    "memory": Case(
        "Resources",
        "-p tight --mem=600",
        "waiting",
        "needs 600M of memory, with only 400M of memory free",
        first="-p tight --mem=600",
    ),
    "whole": Case(
        "Resources",
        "-p crowded --exclusive",
        "waiting",
        "needs 1 whole node, with none free",
        first="-p crowded",
    ),
    "after": Case(
        "Dependency",
        "-d afterok:{first}",
        "waiting",
        rf"needs job \d+ to succeed, and that is running and ends by {CLOCK}",
        first="",
    ),
    "singleton": Case(
        "Dependency",
        "-d singleton -J twin",
        "waiting",
        r'earlier jobs named "twin" to end, and job \d+ is running',
        first="-J twin",
    ),
    "begin": Case("BeginTime", "--begin=now+2days", "waiting", f"its --begin is {CLOCK}"),
    "hold": Case("JobHeldUser", "-H", "held", "you hold it", mends="scontrol release"),
    "admin hold": Case(
        "JobHeldAdmin",
        "",
        "held",
        'an administrator holds it.*"see ticket 7"',
        then=["update job={id} AdminComment='see ticket 7'", "hold {id}"],
    ),
    "throttle": Case(
        "JobArrayTaskLimit",
        "-a 1-9%2",
        "waiting",
        "runs 2 tasks at a time, by its %2, and has 2 running",
    ),
    "licence": Case(
        "Licenses",
        "-L matlab:4",
        "waiting",
        "needs 4 matlab licences, and 8 of the 10 are in use",
        first="-L matlab:8",
    ),
    "time": Case(
        "PartitionTimeLimit",
        "-p short -t 2:00:00",
        "never",
        "the short partition allows 01:00:00, and the job asks for 02:00:00",
        mends="Partition=cpu",
    ),
    "time, by the policy": Case(
        "PartitionTimeLimit",
        "-p short -t 2:00:00 --comment=guarded",
        "never",
        "allows 01:00:00",
        mends="Partition=long",
    ),
    "time of an array": Case(
        "PartitionTimeLimit",
        "-p short -t 2:00:00 -a 1-3",
        "never",
        "allows 01:00:00",
        mends="Partition=cpu",
    ),
    "nodes": Case(
        "PartitionNodeLimit",
        "-p short -N 3",
        "never",
        "allows 2 nodes for each job, and the job asks for 3",
        mends="Partition=cpu",
    ),
    "closed": Case(
        "PartitionDown",
        "-p closed",
        "waiting",
        "its partition is down",
        admin=["update partition=closed State=DOWN"],
    ),
    "inactive": Case(
        "PartitionInactive",
        "-p inactive",
        "waiting",
        "its partition is inactive",
        then=["update partition=inactive State=INACTIVE"],
    ),
    "shrunk": Case(
        "PartitionConfig",
        "-p shrunk -c 8",
        "never",
        "no node in the shrunk partition has 8 CPUs",
        then=["update partition=shrunk MaxCPUsPerNode=4"],
        mends="Partition=cpu",
    ),
    "no such node": Case(
        "BadConstraints",
        "-C el90 --gres=gpu:1",
        "never",
        "no node in the cpu partition with the feature .el90. has a GPU.*submit it again",
        then=["show job {id}"],
    ),
    "its qos": Case(
        "Job|PartitionConfig",
        "-p for_qos",
        "never",
        "does not take the QOS normal",
        then=["update partition=for_qos AllowQOS=wall"],
        mends="Partition=cpu",
    ),
    "its account": Case(
        "Job|PartitionConfig|None",
        "-p for_account",
        "never",
        "does not take the account lab",
        then=["update partition=for_account AllowAccounts=awall"],
        mends="Partition=cpu",
    ),
    "drained": Case(
        "ReqNodeNotAvail",
        "-p broken -w n2",
        "waiting",
        r'n2 is drained \("bad DIMM \x1b\[31m"\)',
        admin=["update node=n2 State=DRAIN Reason='bad DIMM \x1b[31m'"],
    ),
    "maintenance": Case(
        "ReqNodeNotAvail",
        "-p serviced -t 3:00:00",
        "waiting",
        r"maintenance \(upgrade\) takes its nodes .* could start now is 01:5\d:00",
        admin=reserve("upgrade", "Start=now+2hours Nodes=n3 Flags=MAINT Users=root"),
        mends="TimeLimit=01:5",
    ),
    "reserved": Case(
        "ReqNodeNotAvail|Resources",
        "-p taken",
        "waiting",
        f"the reservation course has its nodes until {CLOCK}",
        admin=reserve("course", "Start=now Nodes=n4 Users=root"),
    ),
    "own reservation": Case(
        "Reservation",
        "-p booked --reservation=later",
        "waiting",
        f"its reservation later begins at {CLOCK}",
        admin=reserve("later", f"Start=now+2hours Nodes=n5 Users={OWNER}"),
    ),
    "wall": Case(
        "QOSMaxWallDurationPerJobLimit",
        "-q wall",
        "never",
        "the QOS wall allows 00:30:00, and the job asks for 01:00:00",
        mends="TimeLimit=00:30:00",
    ),
    "cpujob": Case(
        "QOSMaxCpuPerJobLimit",
        "-q cpujob -n 4",
        "never",
        "allows 2 CPUs for each job, and the job needs 4",
        mends="NumTasks=2",
    ),
    "cpunode": Case(
        "QOSMaxCpuPerNode",
        "-q cpunode -c 4",
        "never",
        "allows 2 CPUs on each node",
        mends="CPUsPerTask=2",
    ),
    "memjob": Case(
        "QOSMaxMemoryPerJob",
        "-q memjob --mem=200",
        "never",
        "allows 100M of memory for each job",
        mends="MinMemoryNode=100",
    ),
    "gpujob": Case(
        "QOSMaxGRESPerJob",
        "-q gpujob --gres=gpu:2",
        "never",
        "allows 1 GPU for each job.*submit it again with --gres=gpu:1",
    ),
    "nodejob": Case(
        "QOSMaxNodePerJobLimit",
        "-q nodejob -N 2",
        "never",
        "allows 1 node for each job",
        mends="NumNodes=1",
    ),
    "mincpu": Case(
        "QOSMinCpuNotSatisfied",
        "-q mincpu",
        "never",
        "for jobs with at least 2 CPUs",
        mends="CPUsPerTask=2|QOS=",
    ),
    "cpumins": Case(
        "QOSMaxCpuMinutesPerJobLimit",
        "-q cpumins",
        "never",
        "for 1 CPU, the QOS cpumins allows 00:30:00",
        mends="TimeLimit=00:30:00",
    ),
    "awall": Case(
        "AssocMaxWallDurationPerJobLimit",
        "-A awall",
        "never",
        "your account awall allows 00:30:00",
        mends="TimeLimit=00:30:00",
    ),
    "acpujob": Case(
        "AssocMaxCpuPerJobLimit",
        "-A acpujob -c 3",
        "never",
        "your account acpujob allows 2 CPUs for each job",
        mends="CPUsPerTask=2",
    ),
    "jobsuser": full(
        "QOSMaxJobsPerUserLimit",
        "-q jobsuser",
        f"the QOS jobsuser allows 1 running job for each user, and you have 1. It ends by {CLOCK}",
    ),
    "cpuuser": full(
        "QOSMaxCpuPerUserLimit",
        "-q cpuuser",
        "the QOS cpuuser allows 1 CPU for each user; you have 1 CPU in use",
    ),
    "gpuuser": full(
        "QOSMaxGRESPerUser",
        "-q gpuuser --gres=gpu:1",
        "allows 1 GPU for each user; you have 1 GPU in use",
    ),
    "jobsgroup": full(
        "QOSGrpJobsLimit",
        "-q jobsgroup",
        "the QOS jobsgroup allows 1 running job in all, and it has 1",
    ),
    "cpugroup": full("QOSGrpCpuLimit", "-q cpugroup", "allows 1 CPU in all; it has 1 CPU in use"),
    "memgroup": full(
        "QOSGrpMemLimit", "-q memgroup", "allows 15M of memory in all; it has 10M of memory in use"
    ),
    "runmins": full(
        "QOSGrpCPURunMinutesLimit", "-q runmins", r"the QOS runmins allows 90 .*; it has (60|59) "
    ),
    "jobsaccount": full(
        "MaxJobsPerAccount", "-q jobsaccount", "for each account, and your account has 1"
    ),
    "cpuaccount": full(
        "MaxCpuPerAccount", "-q cpuaccount", "for each account; your account has 1 CPU in use"
    ),
    "ajobs": full(
        "AssocMaxJobsLimit",
        "-A ajobs",
        "your account ajobs allows 1 running job for each user, and you have 1",
    ),
    "agroupjobs": full(
        "AssocGrpJobsLimit", "-A agroupjobs", "account agroupjobs allows 1 running job in all"
    ),
    "agroupcpu": full(
        "AssocGrpCpuLimit",
        "-A agroupcpu",
        "account agroupcpu allows 1 CPU in all; it has 1 CPU in use",
    ),
}


class Site:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.login = cluster.client(plugin_line(), policy=POLICY)

    def submit(self, options: str = "", command: str = "sleep 3000", user: str = OWNER) -> int:
        words = f"sbatch -t 60 -o /dev/null {options} --wrap '{command}'"
        return self.login.run(words, user=user).job_id

    def scontrol(self, words: str) -> None:
        self.cluster.admin.run(f"scontrol {words}", check=True)

    def reasons(self) -> dict[int, str]:
        """Of the pending jobs."""
        listed = self.cluster.admin.run("squeue -h -a -t PD -o '%F %r'", check=True).stdout
        return {int(job): reason for job, reason in re.findall(r"(\d+) (\w+)", listed)}

    def wait_for_start(self, *jobs: int) -> None:
        wait_for(lambda: not set(jobs) & set(self.reasons()), f"the start of {jobs}", 30)

    def wait_for_reason(self, job: int, reason: str) -> None:
        wait_for(lambda: self.reasons().get(job) == reason, f"{reason} for job {job}", 30)

    def why(self, words: object, user: str | None = OWNER) -> list[dict[str, Any]]:
        return spolicy_json(self.login, f"why {words}", 0, user=user)["jobs"]

    def follow(self, answer: dict[str, Any]) -> None:
        """Runs the offered command, in a shell of the job's owner."""
        self.login.run(["sh", "-c", answer["command"]], user=OWNER, check=True)


@contextlib.contextmanager
def running_site(*conf: str, accounts: str = ACCOUNTS) -> Iterator[Site]:
    cluster = gated_cluster(POLICY, conf=[*CONF, *conf], slurmd=True)
    with accounted(cluster, "associations,limits,qos", accounts):
        yield Site(cluster)


def provoke(site: Site) -> tuple[dict[str, int], list[int]]:
    """Gives the job of each case, once Slurm has its reason, and the jobs that are in their way."""
    firsts = {name: site.submit(it.first) for name, it in CASES.items() if it.first is not None}
    site.wait_for_start(*firsts.values())
    jobs = {}
    for name, case in CASES.items():
        for words in case.admin:
            site.scontrol(words)
        hold = "-H " if case.then else ""
        jobs[name] = site.submit(hold + case.options.format(first=firsts.get(name)))
        for words in case.then:
            site.scontrol(words.format(id=jobs[name]))
        if case.then and case.outlook != "held":
            # scontrol may give an error for a job that cannot run, although it releases it.
            site.cluster.admin.run(f"scontrol release {jobs[name]}")

    def lacking() -> dict[str, str | None]:
        reasons = site.reasons()
        shown = {name: reasons.get(job) for name, job in jobs.items()}
        return {
            name: it for name, it in shown.items() if not re.fullmatch(CASES[name].reason, it or "")
        }

    with contextlib.suppress(TimeoutError):
        wait_for(lambda: not lacking(), "Slurm's reasons", 20)
    assert not lacking(), lacking()
    return jobs, list(firsts.values())
