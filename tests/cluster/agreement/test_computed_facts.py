"""The computed facts are those of the allocation that the controller makes for the request.

Each job has a partition of idle nodes to itself. They exist on paper, so the job gets its
allocation and then waits for them to boot.
"""

import contextlib
import json
import random
import re
from dataclasses import dataclass

from harness import Client, Cluster, built, slurm_release, wait_for
from harness.site import QUICK_SCHEDULER

NODES = 8
NODE = "Sockets=2 CoresPerSocket=64 ThreadsPerCore=1 RealMemory=512000 Gres=gpu:a100:32"
SOCKET_GPUS = [
    "Name=gpu Type=a100 File=/dev/gpu[0-15] Cores=0-63",
    "Name=gpu Type=a100 File=/dev/gpu[16-31] Cores=64-127",
]
DEFAULTS = [
    "DefMemPerCPU=1000",
    "DefMemPerNode=3000",
    "DefMemPerCPU=500 DefMemPerGPU=7000",
    "DefMemPerCPU=500 DefCpuPerGPU=3",
    "",
]
CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    f"SchedulerParameters={QUICK_SCHEDULER},default_queue_depth=10000",
]

SHAPES = [
    "",
    "-N{n}",
    "-N{n} -n{t}",
    "-N{n} --ntasks-per-node={k}",
    "-N{n}-{m} --ntasks-per-node={k}",
    "-N{n}-{m} -n{t}",
    "-n{t}",
    "-n{t} --ntasks-per-node={k}",
    "--ntasks-per-node={k}",
    "-w {name}-[1-{n}]",
    "-w {name}-[1-{n}] --ntasks-per-node={k}",
    "-N{n} --sockets-per-node=2",
    "-B 2:{k}:1",
]
CPUS = ["", "", "", "-c{k}", "-c{k}", "--mincpus={t}", "--exclusive", "--exclusive=user", "-O"]
GPUS = [
    "--gres=gpu",
    "--gres=gpu:0",
    "--gres=gpu:{type}{k}",
    "--gpus={type}{t}",
    "--gpus-per-node={type}{k}",
    "--gpus-per-task={type}{k}",
    "--gpus-per-socket={type}{k} --sockets-per-node=2",
    "--gpus={type}{t} --gpus-per-node={type}{k}",
    "--gpus={type}{t} --ntasks-per-gpu=2",
    "--gres=gpu:{type}{k} --cpus-per-gpu={n}",
    "--ntasks-per-gpu={k}",
    *(["--tres-per-task=gres/gpu:{type}{k}"] if slurm_release() >= (23, 11) else []),
]
MEMORY = ["", "--mem={t}G", "--mem-per-cpu={k}00M", "--mem-per-gpu={k}G", "--mem=0"]
# Requests that are not generated. Slurm takes them, and allocates something other than they say.
UNSTEADY = [
    r"(--mincpus|-O).*gpu",  # The GPUs decide the CPUs.
    r"-n\{.*--ntasks-per-gpu",  # Two task counts.
    r"--sockets-per-node.*--gpus-per-task",  # Tasks lie unevenly, and some get fewer CPUs.
    # With a task count, 24.11 and 26.05 only pick nodes by --mincpus.
    *([r"(-n\{|--sockets|-B|--ntasks).*--mincpus"] if slurm_release() >= (24, 11) else []),
]


@dataclass(frozen=True)
class Node:
    cpus: int
    mem: int
    gpus: int


def request(chance: random.Random, name: str) -> list[str]:
    """A command line for the partition `name`. Slurm refuses some of them."""
    gpus = chance.choice(GPUS) if chance.random() < 0.6 else ""
    options = " ".join([chance.choice(SHAPES), chance.choice(CPUS), gpus, chance.choice(MEMORY)])
    if any(re.search(pattern, options) for pattern in UNSTEADY):
        return request(chance, name)
    nodes, each = chance.randint(1, 3), chance.randint(1, 4)
    options = options.format(
        n=nodes,
        m=nodes + 1,
        k=each,
        t=chance.choice([nodes * each, nodes * each, chance.randint(1, 8)]),
        type=chance.choice(["", "a100:"]),
        name=name,
    )
    command = chance.choice(["sbatch", "sbatch", "salloc", "srun"])
    last = "--wrap=true" if command == "sbatch" else "true"
    return [command, "-p", name, "-J", name, *options.split(), last]


def partition_lines(chance: random.Random, index: int, name: str) -> list[str]:
    hosts = f"{name}-[1-{NODES}]"
    addresses = f"127.{1 + index // 250}.{index % 250}.[1-{NODES}]"
    return [
        f"NodeName={hosts} NodeAddr={addresses} State=CLOUD {NODE}",
        f"PartitionName={name} Nodes={hosts} {chance.choice(DEFAULTS)}",
    ]


def submit(client: Client, line: list[str], stack: contextlib.ExitStack) -> bool:
    """Whether Slurm took it. salloc and srun go on waiting for the nodes, until `stack` closes."""
    process = stack.enter_context(client.start(line))
    stack.callback(process.kill)
    listing = ["squeue", "-h", "-n", line[2]]
    if line[0] != "sbatch":
        wait_for(lambda: process.poll() is not None or client.run(listing).stdout, str(line))
        return process.poll() is None
    return process.wait() == 0


def allocated_nodes(record: str) -> list[Node]:
    def size(ranges: str) -> int:
        found = re.findall(r"(\d+)(?:-(\d+))?", ranges)
        return sum(int(last or first) - int(first) + 1 for first, last in found)

    nodes = []
    for hosts, cpus, mem, gres in re.findall(
        r" Nodes=\w+-(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(\S*)", record
    ):
        gpus = re.match(r"gpu(?::a100)?(?::|\(CNT:)(\d+)", gres)
        nodes += [Node(size(cpus), int(mem), int(gpus[1]) if gpus else 0)] * size(hosts)
    return nodes


def disagreements(line: list[str], facts: dict[str, int | str], record: str) -> list[str]:
    """A fact equals the allocation where the request fixes it, and elsewhere is no more."""
    nodes = allocated_nodes(record)
    text = " ".join(line)
    actual = {
        "nodes": len(nodes),
        "ntasks": int(re.findall(r"NumTasks=(\d+)", record)[0]),
        "cpus": sum(node.cpus for node in nodes),
        "gpus": sum(node.gpus for node in nodes),
        "cpus_per_node": max(node.cpus for node in nodes),
        "gpus_per_node": max(node.gpus for node in nodes),
        "mem": max(node.mem for node in nodes),
    }
    open_facts = set()
    if re.search(r"-N\d-", text):  # The facts are those of the fewest nodes.
        open_facts |= set(actual)
        if f"-N{len(nodes)}-" not in text:
            actual = {name: actual[name] for name in ["nodes", "ntasks", "cpus", "gpus"]}
    uneven = re.search(r"-n(\d+) --ntasks-per-node=(\d+)", text)
    if uneven and int(uneven[1]) % int(uneven[2]):  # Slurm may fill the last node.
        open_facts |= {"ntasks", "cpus", "gpus"}
    if "--exclusive" in line:  # A whole node comes with GPUs that the job did not ask for.
        open_facts |= {"gpus", "gpus_per_node", *(["mem"] if "MemPerTres" in record else [])}
    if "CpusPerTres" in record and len({node.gpus for node in nodes}) > 1:
        # 22.05 may give the fullest node too few CPUs, and 24.11 gives each node the fullest's.
        actual = {name: actual[name] for name in ["nodes", "ntasks", "gpus", "gpus_per_node"]}
    if (
        re.search("--(cpus|ntasks)-per-gpu", text)
        and " -N" not in text
        and len(nodes) > facts["nodes"]
    ):
        open_facts |= set(actual)  # The scheduler has spread the tasks further than it had to.
    if not re.search(r" -N\d ", text) or len(set(nodes)) > 1:
        open_facts |= {"cpus_per_node", "gpus_per_node", "mem"}
    found = []
    for name, value in actual.items():
        fact = 512000 if facts[name] == "unlimited" else int(facts[name])
        if fact > value or (fact < value and name not in open_facts):
            found.append(f"{name} is {fact} and Slurm gave {value}")
    return found


def test_facts_agree_with_the_allocation(full: bool) -> None:
    chance = random.Random(3)
    names = [f"p{index}" for index in range(300 if full else 60)]
    conf = [line for each in enumerate(names) for line in partition_lines(chance, *each)]
    gres = "".join(f"NodeName=p[0-{len(names) - 1}]-[1-{NODES}] {line}\n" for line in SOCKET_GPUS)
    cluster = Cluster(slurmd=False, conf=CONF + conf, files={"gres.conf": gres})
    with cluster, contextlib.ExitStack() as stack:
        client = cluster.client()
        lines = [request(chance, name) for name in names]
        taken = {line[2]: line for line in lines if submit(client, line, stack)}
        # Slurm takes a few requests that it can never meet, and then gives them a reason to wait.
        wait_for(lambda: "None" not in client.run("squeue -h -t PD -o %r").stdout, "the scheduler")
        records = client.run("scontrol show job --details --oneliner").stdout.splitlines()
        started = [record for record in records if "JobState=CONFIGURING" in record]
        wrong = []
        for record in started:
            line = taken[re.findall(r"JobName=(\S+)", record)[0]]
            explain = [built("spolicy"), "explain", "--json", "--all-facts", "--", *line]
            facts = json.loads(client.run(explain, check=True).stdout)["components"][0]["facts"]
            if found := disagreements(line, facts, record):
                defaults = conf[2 * names.index(line[2]) + 1].split()[2:]
                wrong.append(f"{' '.join(line)} {defaults}: {'; '.join(found)}")
        print(f"compared {len(started)} of {len(lines)} requests")
        assert not wrong, "\n".join(wrong)
        assert len(started) > len(lines) / 2
