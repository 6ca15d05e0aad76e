"""Seeded clusters, and requests that lie on both sides of what they can hold.

A cluster is made of islands. Each has its own nodes and two partitions, so that one job for each
island can be tried at once.
"""

import random
from dataclasses import dataclass

Options = dict[str, str | None]

USER = "mail"
ACCOUNTS = f"""\
add qos capped MaxTRESPerJob=cpu=32 MaxWall=1-0
add qos brief MaxWall=2:00:00
add qos free Flags=PartitionTimeLimit,PartitionMaxNodes,OverPartQOS MaxTRESPerJob=cpu=200
start
add qos strict MaxWall=12:00:00 MaxTRESPerJob=cpu=24,gres/gpu=4 Flags=DenyOnLimit
add qos narrow MaxTRESPerJob=node=2,mem=100G MaxTRESPerNode=cpu=16
add qos gpus MinTRESPerJob=gres/gpu=1 MaxTRESPerNode=gres/gpu=2
add qos costly MaxTRESMinsPerJob=cpu=6000
add qos secret
add account science
add account physics Parent=science QOS=normal,brief,strict,narrow,free,gpus,costly
add account class QOS=normal,brief DefaultQOS=brief MaxTRESPerJob=cpu=12 MaxWall=6:00:00
add account others
add user {USER} Account=physics
add user {USER} Account=class
"""

FEATURES = ["intel", "amd", "ib", "el9", "nvme"]
GRES = [
    "gpu:a100:4",
    "gpu:a100:8",
    "gpu:v100:2",
    "gpu:4",
    "gpu:a100:2,gpu:v100:2",
    "gpu:1g.5gb:7,gpu:3g.20gb:2",
    "gpu:a100:2,shard:16",
    "fpga:2",
]
PARTITION_SETTINGS = [
    ["MaxTime=1:00:00", "MaxTime=1-0 DefaultTime=4:00:00", "MaxTime=3-0"],
    ["MaxNodes=1", "MaxNodes=2", "MinNodes=2"],
    ["DefMemPerCPU=1000", "DefMemPerCPU=3000", "DefMemPerNode=8000"],
    ["MaxMemPerCPU=4000", "MaxMemPerCPU=3000", "MaxMemPerNode=50000"],
    ["MaxCPUsPerNode=12", "DefCpuPerGPU=6", "DefMemPerGPU=20000", "OverSubscribe=EXCLUSIVE"],
    ["QOS=capped", "AllowAccounts=physics", "DenyQos=brief", "AllowQos=normal,free"],
]


@dataclass(frozen=True)
class Kind:
    names: list[str]
    cpus: int
    memory: int
    gres: str
    line: str


@dataclass(frozen=True)
class Island:
    name: str
    kinds: list[Kind]
    partitions: list[str]
    lines: list[str]

    @property
    def hosts(self) -> list[str]:
        return [name for kind in self.kinds for name in kind.names]


def kind(chance: random.Random, prefix: str, address: str) -> Kind:
    sockets, cores = chance.choice([1, 2, 2]), chance.choice([4, 8, 16])
    threads, memory = chance.choice([1, 1, 2]), chance.choice([16000, 64000, 128000, 500000])
    count, gres = chance.randint(1, 4), chance.choice(GRES) if chance.random() < 0.5 else ""
    words = [
        f"NodeName={prefix}[1-{count}] NodeAddr={address}.[1-{count}] State=CLOUD",
        f"Sockets={sockets} CoresPerSocket={cores} ThreadsPerCore={threads} RealMemory={memory}",
        f"Features={','.join(chance.sample(FEATURES, chance.randint(1, 3)))}",
        f"Gres={gres}" if gres else "",
        chance.choice(["", "", "", "MemSpecLimit=4000", "CoreSpecCount=2", "TmpDisk=50000"]),
    ]
    names = [f"{prefix}{number}" for number in range(1, count + 1)]
    return Kind(names, sockets * cores * threads, memory, gres, " ".join(words))


def island(chance: random.Random, number: int) -> Island:
    name = f"i{number}"
    kinds = [
        kind(chance, f"{name}{letter}", f"127.{1 + number}.{at}")
        for at, letter in enumerate("abc"[: chance.randint(1, 3)])
    ]
    lines = [each.line for each in kinds]
    partitions = [f"{name}-all", f"{name}-some"]
    for partition, members in zip(partitions, [kinds, kinds[-1:]], strict=True):
        settings = [chance.choice(each) for each in PARTITION_SETTINGS if chance.random() < 0.3]
        nodes = ",".join(host for each in members for host in each.names)
        lines.append(f"PartitionName={partition} Nodes={nodes} {' '.join(settings)}")
    return Island(name, kinds, partitions, lines)


def gres_conf(islands: list[Island]) -> str:
    """slurmctld reads it for cloud nodes, and does not look for the files."""
    lines = []
    for node in (each for place in islands for each in place.kinds if each.gres):
        for at, element in enumerate(node.gres.split(",")):
            name, *types, count = element.split(":")
            words = [f"NodeName={','.join(node.names)} Name={name} Count={count}"]
            words += [f"Type={each}" for each in types]
            words += [f"File=/dev/g{at}x[1-{count}]"] if name == "gpu" else []
            lines.append(" ".join(words) + "\n")
    return "".join(lines)


def near(chance: random.Random, number: int) -> int:
    """Most often well within it, and else at it or just over it."""
    return max(1, chance.choice([number // 8, number // 4, number // 2] * 2 + [number, number + 1]))


def shape(chance: random.Random, place: Island, node: Kind) -> Options:
    nodes = near(chance, len(place.hosts))
    each = near(chance, node.cpus)
    some = str(chance.choice([nodes, nodes * 2, nodes * each]))
    return chance.choice(
        [
            {},
            {},
            {"nodes": str(nodes)},
            {"nodes": f"{nodes}-{nodes + 2}"},
            {"ntasks": some},
            {"nodes": str(nodes), "ntasks": some},
            {"nodes": str(nodes), "ntasks-per-node": str(each)},
            {"ntasks": str(each * nodes), "ntasks-per-node": str(each)},
            {"ntasks-per-node": str(each)},
            {"nodelist": chance.choice(place.hosts)},
        ]
    )


def gres(chance: random.Random, node: Kind) -> Options:
    offered = chance.choice((node.gres or chance.choice(GRES)).split(","))
    *name, count = offered.split(":")
    if chance.random() < 0.1:
        name = ["gpu", chance.choice(["h100", "v100", "a10"])]
    name = name[: chance.choice([1, 2])]
    asked = ":".join([*name, str(near(chance, int(count)))])
    if name[0] != "gpu":
        return {"gres": asked}
    counted = asked.removeprefix("gpu:")
    in_all = ":".join([*name[1:], str(near(chance, int(count) * len(node.names)))])
    ways = [{"gres": asked}, {"gpus-per-node": counted}, {"gpus": in_all}]
    extras = [{}, {}, {"cpus-per-gpu": str(near(chance, node.cpus))}]
    extras.append({"mem-per-gpu": f"{near(chance, node.memory)}M"})
    return chance.choice([*ways, {"gpus-per-task": counted}]) | chance.choice(extras)


def request(chance: random.Random, place: Island) -> Options:
    node = chance.choice(place.kinds)
    partitions = [place.partitions[0]] * 5 + [place.partitions[1]] * 2
    options: Options = {"partition": chance.choice([*partitions, ",".join(place.partitions)])}
    options |= shape(chance, place, node)
    one, other = chance.sample(FEATURES, 2)
    maybe: list[tuple[float, list[Options]]] = [
        (0.45 if node.gres else 0.05, [gres(chance, node)]),
        (0.3, [{"cpus-per-task": str(near(chance, chance.choice([node.cpus, 8])))}]),
        (0.25, [{"mem": f"{near(chance, node.memory)}M"}, {"mem": f"{node.memory}M"}]),
        (0.2, [{"mem-per-cpu": f"{near(chance, node.memory // 4)}M"}]),
        (0.15, [{"constraint": text} for text in [one, f"{one}&{other}", f"{one}|{other}"]]),
        (0.35, [{"time": text} for text in ["30", "30", "5:00:00", "2-0", "0"]]),
        (0.03, [{"time": "5-0", "time-min": "20"}]),
        (0.2, [{"qos": name} for name in ["brief", "strict", "narrow", "free", "gpus", "costly"]]),
        (0.08, [{"account": "class"}]),
        (0.1, [{"exclusive": None}, {"hint": "nomultithread"}, {"threads-per-core": "2"}]),
        (0.05, [{"mincpus": str(near(chance, node.cpus))}, {"overcommit": None}, {"mem": "0"}]),
        (0.04, [{"exclude": node.names[0]}, {"tmp": "20000"}, {"ntasks-per-core": "1"}]),
        (0.02, [{"ntasks-per-socket": "2"}, {"sockets-per-node": "2"}, {"licenses": "matlab:1"}]),
        (
            0.02,
            [{"qos": "secret"}, {"qos": "breif"}, {"account": "others"}, {"constraint": "amdd"}],
        ),
    ]
    for odds, choices in maybe:
        added = chance.choice(choices) if chance.random() < odds else {}
        # The commands themselves refuse these together.
        groups = [{"mem", "mem-per-cpu", "mem-per-gpu"}, {"cpus-per-task", "cpus-per-gpu"}]
        groups += [{"nodelist", "exclude"}, {"hint", "ntasks-per-core"}]
        if not any(group & added.keys() and group & options.keys() for group in groups):
            options |= added
    return options


def cluster_conf(chance: random.Random, number: int) -> list[str]:
    selection = ["CR_Core_Memory", "CR_CPU", "CR_CPU_Memory", "CR_Core_Memory", "CR_Core"]
    return [
        f"SelectTypeParameters={selection[number % len(selection)]}",
        f"EnforcePartLimits={['NO', 'ALL', 'NO', 'ANY'][number % 4]}",
        *chance.choice([[], ["DefMemPerCPU=500"]]),
        "GresTypes=gpu,shard,fpga",
        "AccountingStorageTRES=gres/gpu",
        "Licenses=matlab:1000",
        "ResumeTimeout=7200",
        "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
        "bf_interval=1,default_queue_depth=10000",
    ]
