"""A cluster with one QOS or account for each of Slurm's limits, and the jobs that pass them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from harness import Cluster, slurm_release

from .accounting import accounted

OWNER = "mail"
GPU = "--partition=gpu"


class Limit(NamedTuple):
    """`reason` is Slurm's name for it. `over` never starts, and `within` is just at the limit."""

    reason: str
    setting: str
    over: str
    within: str
    says: str

    @property
    def name(self) -> str:
        return self.reason.lower()

    @property
    def is_of_account(self) -> bool:
        return self.reason.startswith("Assoc")

    @property
    def option(self) -> str:
        return f"--{'account' if self.is_of_account else 'qos'}={self.name}"


def _cpus(reason: str, setting: str, scope: str) -> Limit:
    says = f"allows 4 CPUs {scope}, and the job needs 5 CPUs"
    return Limit(reason, f"{setting}=cpu=4", "--cpus-per-task=5", "--cpus-per-task=4", says)


def _minutes(reason: str, setting: str, says: str) -> Limit:
    over, within = (f"--cpus-per-task=4 --time={time}" for time in (151, 150))
    return Limit(reason, f"{setting}=cpu=600", over, within, f"{says} allows 02:30:00, and the job")


def _time(reason: str, setting: str) -> Limit:
    says = "allows 01:00:00, and the job asks for 01:01:00"
    return Limit(reason, f"{setting}=60", "--time=61", "--time=60", says)


def _queue(reason: str, setting: str, scope: str) -> Limit:
    says = f"allows 3 jobs in the queue {scope}, and this submission has 4"
    return Limit(reason, f"{setting}=3", "--array=1-4", "--array=1-3", says)


def _least(reason: str, least: str, over: str, within: str, says: str) -> Limit:
    return Limit(reason, f"MinTRESPerJob={least}", over, within, f"with at least {says}")


QUEUE_LIMITS = [
    _queue("QOSMaxSubmitJobPerUserLimit", "MaxSubmitJobsPerUser", "for each user"),
    _queue("MaxSubmitJobsPerAccount", "MaxSubmitJobsPerAccount", "for each account"),
    _queue("QOSGrpSubmitJobsLimit", "GrpSubmitJobs", "in all"),
    _queue("AssocMaxSubmitJobLimit", "MaxSubmitJobs", "for each user"),
    _queue("AssocGrpSubmitJobsLimit", "GrpSubmitJobs", "in all"),
]
_BUDGET = "600 CPU-minutes in all, so for 4 CPUs it"
_RUNNING = "600 CPU-minutes in running jobs {}, so for 4 CPUs it"
SIZE_LIMITS = [
    _cpus("QOSMaxCpuPerJobLimit", "MaxTRESPerJob", "for each job"),
    _cpus("QOSMaxCpuPerNode", "MaxTRESPerNode", "on each node"),
    _cpus("QOSMaxCpuPerUserLimit", "MaxTRESPerUser", "for each user"),
    _cpus("MaxCpuPerAccount", "MaxTRESPerAccount", "for each account"),
    _cpus("QOSGrpCpuLimit", "GrpTRES", "in all"),
    _cpus("AssocMaxCpuPerJobLimit", "MaxTRESPerJob", "for each job"),
    _cpus("AssocMaxCpuPerNode", "MaxTRESPerNode", "on each node"),
    _cpus("AssocGrpCpuLimit", "GrpTRES", "in all"),
    _minutes("QOSMaxCpuMinutesPerJobLimit", "MaxTRESMinsPerJob", ""),
    _minutes("QOSGrpCPUMinutesLimit", "GrpTRESMins", _BUDGET),
    _minutes("QOSGrpCPURunMinutesLimit", "GrpTRESRunMins", _RUNNING.format("in all")),
    _minutes("AssocMaxCpuMinutesPerJobLimit", "MaxTRESMinsPerJob", ""),
    _minutes("AssocGrpCPUMinutesLimit", "GrpTRESMins", _BUDGET),
    _minutes("AssocGrpCPURunMinutesLimit", "GrpTRESRunMins", _RUNNING.format("in all")),
    _time("QOSMaxWallDurationPerJobLimit", "MaxWall"),
    _time("QOSGrpWallLimit", "GrpWall"),
    _time("AssocMaxWallDurationPerJobLimit", "MaxWall"),
    _time("AssocGrpWallLimit", "GrpWall"),
    _least("QOSMinGRES", "gres/gpu=2", f"{GPU} --gres=gpu:1", f"{GPU} --gres=gpu:2", "2 GPUs"),
    _least("QOSMinNode", "node=3", "--nodes=1", "--nodes=3", "3 nodes"),
    _least("QOSMinCpuNotSatisfied", "cpu=8", "--ntasks=7", "--ntasks=8", "8 CPUs"),
    _least("QOSMinMemory", "mem=2048", "--mem=2047", "--mem=2048", "2G of memory"),
    Limit(
        "QOSMaxBillingPerJob",
        "MaxTRESPerJob=billing=23",
        "--partition=billed --gres=gpu:2 --mem=12G",
        "--partition=billed --gres=gpu:2 --mem=11G",
        "allows a billing of 23 for each job, and the job needs a billing of 24",
    ),
]
if slurm_release() >= (24, 11):
    SIZE_LIMITS += [
        _minutes("MaxCpuRunMinsPerUser", "MaxTRESRunMinsPerUser", _RUNNING.format("for each user")),
        _minutes(
            "MaxCpuRunMinsPerAccount",
            "MaxTRESRunMinsPerAccount",
            _RUNNING.format("for each account"),
        ),
    ]


def _accounts() -> str:
    limits = [*QUEUE_LIMITS, *SIZE_LIMITS]
    of_qos = [each for each in limits if not each.is_of_account]
    of_account = [each for each in limits if each.is_of_account]
    return "\n".join(
        [
            "add qos strict Flags=DenyOnLimit",
            "add qos single MaxSubmitJobsPerUser=1",
            *(
                f"add qos {each.name} {each.setting * ('gres' not in each.setting)}"
                for each in of_qos
            ),
            f"add account usual,split QOS=normal,{','.join(each.name for each in of_qos)}",
            *(f"add account {each.name} {each.setting}" for each in of_account),
            "add account parent GrpSubmitJobs=1",
            "add account child Parent=parent",
            f"add user {OWNER} Account=usual,child,{','.join(each.name for each in of_account)}"
            " DefaultAccount=usual DefaultWCKey=own",
            "add user root Account=usual DefaultWCKey=own",
            "add user daemon Account=split Partition=cpu,long DefaultWCKey=own",
            # The database knows of GPUs only from now on, and each change is then slow.
            "start",
            *(
                f"modify qos {each.name} set {each.setting}"
                for each in of_qos
                if "gres" in each.setting
            ),
        ]
    )


_WEIGHTS = 'TRESBillingWeights="CPU=1,Mem=0.25G,GRES/gpu=10"'
# Each partition has a twin whose QOS makes Slurm refuse a job that is over any limit.
_CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=100",
    "AccountingStorageTRES=gres/gpu",
    "EnforcePartLimits=ALL",
    "MaxArraySize=1001",
    "MCSPlugin=mcs/group",
    "MCSParameters=ondemand,noselect:mail",
    "JobAcctGatherType=jobacct_gather/linux",
    "JobAcctGatherFrequency=task=30",
    f"PartitionName=billed Nodes=g[1-4] {_WEIGHTS}",
    f"PartitionName=billed-strict Nodes=g[1-4] QOS=strict {_WEIGHTS}",
    "PartitionName=cpu-strict Nodes=c[1-10] QOS=strict",
    "PartitionName=gpu-strict Nodes=g[1-6] QOS=strict",
    "PartitionName=full Nodes=c1 QOS=single",
    "PartitionName=drained Nodes=c1 State=DRAIN",
    "PartitionName=quick Nodes=c1 MaxTime=30",
    "PartitionName=wide Nodes=c[1-4] MinNodes=3",
    "PartitionName=down Nodes=c1 State=DOWN",
    "PartitionName=small Nodes=c1 MaxMemPerNode=4096",
    "PartitionName=timed Nodes=c1 DefaultTime=0",
    "PartitionName=reserved Nodes=c1 ReqResv=YES",
    "PartitionName=staff Nodes=c1 AllowGroups=daemon",
    "PartitionName=noroot Nodes=c1 DisableRootJobs=YES",
    "PartitionName=owned Nodes=c1 AllowAccounts=assocgrpcpulimit",
]


@contextmanager
def limited_cluster() -> Iterator[Cluster]:
    enforce = "associations,limits,qos,safe,wckeys"
    with accounted(Cluster(conf=_CONF), enforce, _accounts()) as cluster:
        reserve = "scontrol create reservation Users=root Duration=60 StartTime=now+9days"
        cluster.admin.run(f"{reserve} Reservation=course Nodes=c10", check=True)
        yield cluster
