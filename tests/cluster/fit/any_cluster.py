"""Seeded clusters with any setting that can bear on whether a job starts.

The lists follow slurm.conf(5), gres.conf(5) and sacctmgr(1), and not what the product knows. Each
island has its own QOS, account and reservation, so that the jobs of a round share no limit.
"""

import random
from dataclasses import dataclass, replace

from harness import HOST, slurm_release

from . import generate
from .generate import USER, Island, Kind

Since = dict[tuple[int, int], list[str]]

SELECTIONS = [
    "cons_tres CR_Core_Memory",
    "linear CR_Memory",
    "cons_tres CR_CPU_Memory",
    "cons_tres CR_Core,CR_ONE_TASK_PER_CORE",
    "cons_tres CR_Socket_Memory",
    "cons_res CR_Core_Memory",
    "cons_tres CR_CPU,CR_LLN",
    "cons_tres CR_Core_Memory,CR_ONE_TASK_PER_CORE,CR_CORE_DEFAULT_DIST_BLOCK",
    "cons_tres CR_Socket,CR_Pack_Nodes",
    "linear CR_ONE_TASK_PER_CORE",
    "cons_tres CR_Core_Memory,CR_Pack_Nodes",
    "cons_tres CR_Core_Memory",
]
ENFORCE = ["safe,qos", "limits,qos", "limits", "safe,qos,nosteps", "limits,qos", "associations,qos"]
QOS_FLAGS: Since = {
    (22, 5): [
        *["DenyOnLimit"] * 4,
        *["EnforceUsageThreshold", "NoDecay", "NoReserve", "OverPartQOS", "PartitionMaxNodes"],
        *["PartitionMinNodes", "PartitionTimeLimit", "UsageFactorSafe"],
    ],
    (23, 11): ["Relative"],
}
PLAIN_GPUS = "gpu:a100:4"
MORE_GRES = ["gpu:a100:2,mps:200", "bandwidth:no_consume:4", "gpu:a100:4,bandwidth:8"]


def for_this_release(choices: Since) -> list[str]:
    return [each for first, some in choices.items() if slurm_release() >= first for each in some]


def some_of(chance: random.Random, groups: list[list[str]], odds: float) -> list[str]:
    """At most one from each group."""
    return [chance.choice(group) for group in groups if group and chance.random() < odds]


def tres(chance: random.Random, node: Kind, scale: int = 1) -> str:
    amounts = {
        "cpu": [2, node.cpus // 2, node.cpus],
        "mem": [node.memory // 8, node.memory // 2, node.memory],
        "node": [1, 2],
        "billing": [4, node.cpus, node.cpus * 2],
        "gres/gpu": [0, 1, 2, 4],
        "gres/gpu:a100": [0, 1, 2],
        "license/matlab": [1, 2],
    }
    names = {chance.choice([*amounts, "cpu", "cpu", "mem"]) for _ in range(chance.randint(1, 2))}
    return ",".join(f"{name}={chance.choice(amounts[name]) * scale}" for name in sorted(names))


def limits(chance: random.Random, node: Kind, of_qos: bool) -> list[str]:
    sizes = ["GrpTRES", "MaxTRESPerJob", "MaxTRESPerNode"]
    minutes = ["GrpTRESMins", "GrpTRESRunMins", "MaxTRESMinsPerJob"]
    counts = ["GrpJobs", "GrpJobsAccrue", "GrpSubmitJobs"]
    others = [f"{name}={chance.choice([20, 120, 3000])}" for name in ["GrpWall", "MaxWall"] * 2]
    if of_qos:
        sizes += ["MaxTRESPerAccount", "MaxTRESPerUser", "MinTRESPerJob"]
        if slurm_release() >= (24, 11):
            minutes += ["MaxTRESRunMinsPerAccount", "MaxTRESRunMinsPerUser"]
        counts += [
            f"Max{what}Per{whom}"
            for what in ["Jobs", "JobsAccrue", "SubmitJobs"]
            for whom in ["Account", "User"]
        ]
        others += [f"{name}={chance.choice([0.25, 2])}" for name in ["LimitFactor", "UsageFactor"]]
        rare = ["UsageFactor=0", "UsageThreshold=0.1", "MinPrioThresh=9", "GraceTime=60"]
        others += [chance.choice([*rare, "Priority=9", "PreemptExemptTime=5"])]
    else:
        counts += ["MaxJobs", "MaxJobsAccrue", "MaxSubmitJobs"]
    every = [f"{name}={tres(chance, node)}" for name in sizes]
    every += [f"{name}={tres(chance, node, 60)}" for name in minutes]
    every += [f"{name}={chance.randint(1, 3)}" for name in chance.sample(counts, 2)]
    chosen = chance.sample(every + others, chance.randint(1, 3))
    return list({each.split("=")[0]: each for each in chosen}.values())


def qos_line(chance: random.Random, name: str, node: Kind) -> str:
    flags = set(chance.sample(for_this_release(QOS_FLAGS), chance.randint(0, 3)))
    flags |= {"RequiresReservation"} if chance.random() < 0.03 else set()
    words = limits(chance, node, True) + ([f"Flags={','.join(sorted(flags))}"] if flags else [])
    return f"modify qos {name} set {' '.join(words)}"


def account_lines(chance: random.Random, island: Island) -> list[str]:
    """The limits are the parent account's, the account's or the user's."""
    name = island.name
    quoted = [
        ":{}='{}'".format(*each.split("=", 1)) for each in limits(chance, island.kinds[0], False)
    ]
    of_parent, of_account, of_user = chance.sample(["".join(quoted), "", ""], 3)
    of_user += chance.choice(["", "", f":DefaultQOS={name}", f":Partition={island.partitions[0]}"])
    return [
        "Parent - root",
        f"Account - {name}-parent:QOS='normal,{name}'{of_parent}",
        f"Parent - {name}-parent",
        f"Account - {name}{of_account}",
        f"Parent - {name}",
        f"User - {USER}:DefaultAccount=physics{of_user}",
    ]


def any_kind(chance: random.Random, node: Kind, selection: str) -> Kind:
    if not node.gres and chance.random() < 0.15:
        gres = chance.choice(MORE_GRES)
        node = replace(node, gres=gres, line=f"{node.line} Gres={gres}")
    if node.gres and not selection.startswith("cons_tres"):
        # No other plugin can share a GPU, and a mix of types crashes select/linear in 22.05.
        node = replace(node, gres=PLAIN_GPUS, line=node.line.replace(node.gres, PLAIN_GPUS))
    line = f"{node.line} Weight={chance.randint(1, 3)}"
    if "ThreadsPerCore=2" in line and chance.random() < 0.2:
        return replace(node, cpus=node.cpus // 2, line=f"{line} CPUs={node.cpus // 2}")
    if "Spec" not in line and chance.random() < 0.05:
        line += " CpuSpecList=0-1"
    if "Sockets=2" in line and chance.random() < 0.1:
        line = line.replace("Sockets=2", "Boards=2 SocketsPerBoard=1")
    return replace(node, line=line)


def partition_settings(chance: random.Random, name: str, node: Kind, selection: str) -> list[str]:
    """`name` is the island's. Default= is left out, since every request names its partition."""
    per_cpu = node.memory // node.cpus
    sharing: Since = {
        (22, 5): [f"OverSubscribe={each}" for each in ["EXCLUSIVE"] * 3 + ["FORCE:2", "YES", "NO"]]
        + ["ExclusiveUser=YES"],
        (24, 5): ["ExclusiveTopo=YES"],
        (26, 5): [f"Exclusive={each}" for each in ["NODE", "USER", "TOPO"]],
    }
    units = ["CR_Core", "CR_Core_Memory", "CR_Socket", "CR_Socket_Memory"]
    often = [
        ["MaxTime=60", "MaxTime=1-0", "MaxTime=1-0 DefaultTime=4:00:00", "DefaultTime=10"],
        [f"DefMemPerCPU={size}" for size in [0, per_cpu // 2, per_cpu, per_cpu * 2]]
        + [f"DefMemPerNode={size}" for size in [0, node.memory // 4, node.memory]],
    ]
    sometimes = [
        ["MaxNodes=1", "MaxNodes=2", "MaxNodes=3", "MinNodes=2", "MinNodes=0"],
        [f"MaxMemPerCPU={size}" for size in [0, per_cpu // 2, per_cpu, per_cpu * 2]]
        + [f"MaxMemPerNode={size}" for size in [0, node.memory // 4, node.memory // 2]],
        [f"MaxCPUsPerNode={count}" for count in [3, node.cpus // 2, node.cpus]],
        [f"DefCpuPerGPU={count}" for count in [2, node.cpus // 2, node.cpus]],
        [f"DefMemPerGPU={size}" for size in [1000, node.memory // 2, node.memory]],
        for_this_release(sharing),
        [f'TRESBillingWeights="{each}"' for each in ["CPU=0.5", "CPU=1,Mem=0.25G,GRES/gpu=10"]],
    ]
    rarely = [
        for_this_release({(23, 2): ["MaxCPUsPerSocket=2", "MaxCPUsPerSocket=8"]}),
        [f"SelectTypeParameters={each}" for each in units if "tres CR_Core" in selection],
        [f"AllowAccounts={name}-parent", "AllowAccounts=physics", f"DenyAccounts={name}-parent"],
        [f"AllowQos={name}", "AllowQos=normal", f"DenyQos={name}"],
        [f"AllowGroups={USER}", "AllowGroups=games", f"AllocNodes={HOST},localhost", "Hidden=YES"],
        ["ReqResv=YES", "RootOnly=YES", "DisableRootJobs=YES", "LLN=YES", "CpuBind=core"],
        ["GraceTime=60", "OverTimeLimit=600", "OverTimeLimit=UNLIMITED", "PreemptMode=OFF"],
        ["PriorityJobFactor=2", "PriorityTier=2", "ResumeTimeout=7000", "SuspendTimeout=60"],
        ["SuspendTime=7200", *for_this_release({(23, 2): ["PowerDownOnIdle=NO"]})],
    ]
    return (
        some_of(chance, often, 0.5)
        + some_of(chance, sometimes, 0.18)
        + some_of(chance, rarely, 0.07)
    )


@dataclass(frozen=True)
class Place:
    """An island. Its QOS, account and reservation have its name."""

    island: Island
    qos: list[str]  # Commands of sacctmgr.
    accounts: list[str]  # Lines of a file for `sacctmgr load`.
    reservation: str | None  # The words for scontrol.


def place(chance: random.Random, number: int, selection: str) -> Place:
    plain = generate.island(chance, number)
    name, kinds = plain.name, [any_kind(chance, each, selection) for each in plain.kinds]
    lines, qos = [each.line for each in kinds], [qos_line(chance, name, kinds[-1])]
    for partition, members in zip(plain.partitions, [kinds, kinds[-1:]], strict=True):
        settings = partition_settings(chance, name, chance.choice(members), selection)
        if chance.random() < 0.12:
            settings.append(f"QOS={partition}")
            qos.append(qos_line(chance, partition, members[0]))
        if partition != plain.partitions[0] and chance.random() < 0.1:
            state = chance.choice(["DRAIN", "INACTIVE", "DOWN"])
            settings.append(f"State={state} Alternate={plain.partitions[0]}")
        nodes = ",".join(host for each in members for host in each.names)
        lines.append(f"PartitionName={partition} Nodes={nodes} {' '.join(settings)}")
    accounts = account_lines(chance, plain) if chance.random() < 0.25 else []
    reservation = None
    if chance.random() < 0.06:
        flags = chance.choice(["", "Flags=FLEX", "Flags=MAGNETIC", "Flags=ANY_NODES"])
        reservation = f"Reservation={name} Users={USER} StartTime=now Duration=9-0 {flags}"
        reservation += f" Nodes={','.join(chance.choice([plain.hosts, kinds[0].names]))}"
    return Place(Island(name, kinds, plain.partitions, lines), qos, accounts, reservation)


def selection_of(number: int) -> str:
    selection = SELECTIONS[number % len(SELECTIONS)]
    if slurm_release() >= (23, 11) and selection.startswith("cons_res"):
        return "cons_tres CR_Core_Memory,ENFORCE_BINDING_GRES,MULTIPLE_SHARING_GRES_PJ"
    return selection


def cluster_conf(chance: random.Random, number: int) -> list[str]:
    plugin, parameters = selection_of(number).split()
    scheduler: Since = {
        (22, 5): ["assoc_limit_stop", "ignore_prefer_validation", "spec_cores_first", "Ignore_NUMA"]
        + ["pack_serial_at_end", "bf_busy_nodes", "bf_licenses"],
        (24, 11): ["ignore_constraint_validation", "time_min_as_soft_limit", "allow_zero_lic"],
    }
    *_, timeout, usual = generate.cluster_conf(chance, number)
    groups = [
        ["DefMemPerCPU=500", "DefMemPerCPU=2000", "DefMemPerNode=4000"],
        ["MaxMemPerCPU=8000", "MaxMemPerNode=100000"],
        ["DefCpuPerGPU=4", "DefMemPerGPU=10000"],
        ["MaxTasksPerNode=24", "OverTimeLimit=600", "PriorityFlags=MAX_TRES"],
    ]
    # Otherwise slurmctld refuses a node with a reserved core in each socket.
    uses_reserved_cores = "Socket" in parameters or chance.random() < 0.3
    return [
        f"AllowSpecResourcesUsage={'YES' if uses_reserved_cores else 'NO'}",
        f"SelectType=select/{plugin}",
        f"SelectTypeParameters={parameters}",
        f"EnforcePartLimits={chance.choice(['NO', 'NO', 'ALL', 'ANY'])}",
        *some_of(chance, groups, 0.35),
        ",".join([usual, *chance.sample(for_this_release(scheduler), 2)]),
        timeout,
        "GresTypes=gpu,fpga,bandwidth" + (",shard,mps" if plugin == "cons_tres" else ""),
        "AccountingStorageTRES=gres/gpu,gres/gpu:a100,license/matlab",
        "Licenses=matlab:1000",
    ]


def gres_conf(chance: random.Random, islands: list[Island]) -> str:
    """Some give a GPU only to a job that names it. Cores= on a cloud node crashes slurmctld."""
    flags = " Flags=explicit" if slurm_release() >= (23, 2) and chance.random() < 0.3 else ""
    lines = generate.gres_conf(islands).replace(" Type=no_consume", "")
    return lines.replace(" Name=gpu", f" Name=gpu{flags}")
