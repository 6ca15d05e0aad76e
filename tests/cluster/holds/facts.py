"""The facts of site-policy.toml(5), from Slurm's record of a job or from a plain job's options.

Where Slurm may choose a number, a record gives the least that it can be, so a record that breaks a
limit is sure to break it. Options give the most, so options within a limit are plainly within it.
"""

import itertools
import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from harness import slurm_release

from .site import (
    DEFAULT_ACCOUNT,
    DEFAULT_PARTITION,
    DEFAULT_QOS,
    NODE_CPUS,
    NODE_GPUS,
    NODE_MEMORY,
    PARTITIONS,
)

Options = Mapping[str, Any]
"""A plain job, such as {"time": 90, "mem": 2048, "gres": 2, "licenses": {"matlab": 1}}."""
Record = Mapping[str, str]
MEMORY = {"mem", "mem-per-cpu", "mem-per-gpu"}


@dataclass(frozen=True)
class Job:
    """A job in one of its partitions, with one of its QOS, at one end of its range of nodes."""

    user: str
    partition: str
    account: str
    qos: str
    time: float
    nodes: int
    cpus: int
    mem: float
    gpus: int
    gpus_per_node: int
    array_size: int
    licenses: Mapping[str, int]
    features: Set[str]
    comment: str
    nice: int
    given: Set[str]
    """The options that the user gave, at submission or in an update, and a few other words.

    "node-range" is a --nodes with two ends, and "update" says that the job has been changed.
    """
    fields: Mapping[str, float]
    """The values of the options that a rule may cap, if the job has them."""

    def hours(self, count: int) -> float:
        return count and count * self.array_size * self.time / 60


def from_options(user: str, options: Options, given: Set[str]) -> Job:
    name = options.get("partition", DEFAULT_PARTITION)
    account = options.get("account", DEFAULT_ACCOUNT[user])
    tasks = options.get("ntasks", options.get("nodes", 1))
    nodes = min(options.get("nodes", 1), tasks)
    per_task = options.get("cpus-per-task", 1)
    cpus_per_node = math.ceil(tasks / nodes) * per_task
    memory = options.get("mem") or options.get("mem-per-cpu", 0) * cpus_per_node
    return Job(
        user=user,
        partition=name,
        account=account,
        qos=options.get("qos", DEFAULT_QOS[account]),
        time=options.get("time", PARTITIONS[name].default_time),
        nodes=nodes,
        cpus=tasks * per_task,
        mem=memory or PARTITIONS[name].default_memory(cpus_per_node),
        gpus=options.get("gres", 0) * nodes,
        gpus_per_node=options.get("gres", 0),
        array_size=options.get("array", 1),
        licenses=options.get("licenses", {}),
        features=set(re.findall(r"\w+", options.get("constraint", ""))),
        comment=options.get("comment", ""),
        nice=options.get("nice", 0),
        given=given,
        fields={name: value for name, value in options.items() if isinstance(value, int | float)},
    )


def _minutes(text: str) -> float:
    if text in ("UNLIMITED", "INVALID", "365-00:00:00"):
        return math.inf
    days, _, clock = text.rpartition("-")
    hours, minutes, _ = map(int, clock.split(":"))
    return (int(days or 0) * 24 + hours) * 60 + minutes


def _mebibytes(text: str) -> float:
    """A size of 0 asks for all of a node's memory. scontrol has no unit above P."""
    if text.endswith("?"):
        return math.inf
    number = float(text.rstrip("MGTP"))
    return number * 1024 ** max("MGTP".find(text[-1]), 0) or math.inf


def _text(record: Record, field: str) -> str:
    return record.get(field, "").replace("(null)", "")


def _gpus(text: str) -> int:
    """The count in a field such as TresPerNode. Other spellings are left to Slurm's own total."""
    pattern = r"gres[:/]gpu(:[av]100)?(?:[:=](\d{1,4}))?"
    found = (re.fullmatch(pattern, each) for each in text.split(","))
    return sum({each[1]: int(each[2] or 1) for each in found if each}.values())


def _array_size(text: str) -> int:
    indexes: set[int] = set()
    for first, last, step in re.findall(r"(\d+)(?:-(\d+))?(?::(\d+))?", text.partition("%")[0]):
        indexes.update(range(int(first), int(last or first) + 1, int(step or 1)))
    return len(indexes) or 1


def _totals(record: Record) -> dict[str, str]:
    text = record.get("ReqTRES") or record["TRES"]
    return dict(re.findall(r"([^,=]+)=([^,]*)", text))


def _nodes_asked_for(record: Record) -> int:
    """NumNodes is an estimate that can be too high, and a failed update leaves the total stale."""
    return min(int(_totals(record).get("node", 1)), int(record["NumNodes"].partition("-")[0]))


def _fields(record: Record) -> dict[str, float]:
    fields: dict[str, float] = {
        "time": _minutes(record["TimeLimit"]),
        "nodes": _nodes_asked_for(record),
        "cpus-per-task": int(record["CPUs/Task"]),
        "gres": _gpus(_text(record, "TresPerNode")),
    }
    if "license" in _text(record, "TresPerTask"):
        fields["licenses-per-task"] = 1
    if per_gpu := re.search(r"gpu[:=](\d+)$", _text(record, "MemPerTres")):
        fields["mem-per-gpu"] = int(per_gpu[1])
    elif "MinMemoryCPU" in record:
        fields["mem-per-cpu"] = _mebibytes(record["MinMemoryCPU"])
    elif "MinMemoryNode" in record:
        fields["mem"] = _mebibytes(record["MinMemoryNode"])
    return fields


def _cpus(record: Record) -> int:
    cpus = int(record["NumCPUs"].partition("-")[0])
    # From Slurm 24.11 the record keeps the CPUs of typed tasks that --ntasks-per-gpu has replaced.
    # The job does not get them.
    if slurm_release() >= (24, 11) and "NtasksPerTRES" in record and "CpusPerTres" not in record:
        tasks = record["NumTasks"]
        return min(cpus, int(tasks) * int(record["CPUs/Task"])) if tasks.isdigit() else cpus
    return cpus


def _least_nodes(record: Record, given: Set[str]) -> int:
    """A job that can never start, for its high end or the size of a task, needs no more for it."""
    per_cpu = _fields(record).get("mem-per-cpu", math.inf)
    task_fits = per_cpu * int(record["CPUs/Task"]) <= NODE_MEMORY
    needs = [
        _nodes_asked_for(record),
        _cpus(record) / NODE_CPUS,
        _cpus(record) * per_cpu / NODE_MEMORY if task_fits else 1,
        _gpus(_text(record, "TresPerJob")) / NODE_GPUS,
        # No node has two of the features that the test counts.
        sum(map(int, re.findall(r"\*(\d+)", _text(record, "Features")))),
    ]
    high = int(record["NumNodes"].partition("-")[2] or 10**6)
    # Slurm 24.11 shows -N3 as 4-4 if the tasks need four nodes, but never starts that job.
    if record["NumNodes"] == f"{high}-{high}" and "nodes" in given and "node-range" not in given:
        high = _nodes_asked_for(record)
    return math.ceil(max(needs)) if max(needs) <= high else _nodes_asked_for(record)


def _node_counts(record: Record, given: Set[str]) -> set[int]:
    """Both ends of the range. Slurm also works out a high end itself, which is no request."""
    least, high = _least_nodes(record, given), record["NumNodes"].partition("-")[2]
    most = int(high) if high and "node-range" in given else least
    if record["NumTasks"].isdigit() and "ntasks" in given:
        most = min(most, int(record["NumTasks"]))
    return {least, max(least, most)}


def _is_exclusive(record: Record) -> bool:
    if "Exclusive" in record:
        return record["Exclusive"] == "NODE"
    return record["OverSubscribe"] == "NO"


def _gpu_counts(record: Record, given: Set[str], nodes: int, spread: float) -> tuple[int, int]:
    """In all, and on a node. An update of the nodes leaves Slurm's own total as it was."""
    for_node, for_job = _text(record, "TresPerNode"), _gpus(_text(record, "TresPerJob"))
    stated = for_job or _gpus(for_node) * nodes
    total = int(_totals(record).get("gres/gpu", 0))
    # For "gpu:4,gpu:1" the total has the larger count, and the job gets the last.
    if re.fullmatch(r"gres[:/]gpu:\d,gres[:/]gpu:[1-9]", for_node):
        total = 0
    if "update" not in given:
        gpus = max(stated, total)
        return gpus, max(_gpus(for_node), math.ceil(gpus / spread))
    may_be_stale = "nodes" in given and re.search(r"[-+ x]|\d{5}", for_node)
    gpus = stated or (0 if may_be_stale else total)
    return gpus, max(_gpus(for_node), math.ceil(for_job / spread))


def _one_job(record: Record, given: Set[str], name: str, qos: str, nodes: int) -> Job:
    totals, fields = _totals(record), _fields(record)
    # With no high end, Slurm may spread the job over more nodes, with less on each.
    high = record["NumNodes"].partition("-")[2]
    spread = max(nodes, int(high)) if high and "nodes" in given else math.inf
    least_per_node = int(record["MinCPUsNode"])
    if _is_exclusive(record):
        least_per_node = NODE_CPUS
    # An overcommitted job gets the nodes that NumCPUs needs, and the CPUs of one task on each.
    cpus = max(0 if "overcommit" in given else _cpus(record), least_per_node * nodes)
    cpus_per_node = max(least_per_node, math.ceil(cpus / spread))
    gpus, gpus_per_node = _gpu_counts(record, given, nodes, spread)
    time = fields["time"]
    mem = fields.get("mem") or fields.get("mem-per-cpu", 0) * cpus_per_node
    mem = mem or fields.get("mem-per-gpu", 0) * gpus_per_node
    if "," in record["Partition"]:
        # The record shows the defaults of only one of the partitions.
        if "time" not in given and time in {each.default_time for each in PARTITIONS.values()}:
            time = min(time, PARTITIONS[name].default_time)
        if not given & MEMORY and fields.get("mem") in (None, PARTITIONS["long"].mem_per_node):
            mem = min(mem, PARTITIONS[name].default_memory(cpus_per_node))
    return Job(
        user=record["UserId"].partition("(")[0],
        partition=name,
        account=record["Account"],
        qos=qos,
        time=time,
        nodes=nodes,
        cpus=cpus,
        mem=mem,
        gpus=gpus,
        gpus_per_node=gpus_per_node,
        array_size=_array_size(record.get("ArrayTaskId", "")),
        licenses={
            kind.removeprefix("license/"): int(count)
            for kind, count in totals.items()
            if kind.startswith("license/") and _text(record, "Licenses")
        },
        features=set(re.findall(r"[a-z]\w*", _text(record, "Features"))),
        comment=_text(record, "Comment"),
        nice=int(record["Nice"]),
        given=given,
        fields=fields,
    )


def from_record(record: Record, given: Set[str]) -> list[Job]:
    """A rule must hold for each of these."""
    choices = itertools.product(
        set(record["Partition"].split(",")) - {""},
        set(record["QOS"].lower().split(",")) - {""},
        _node_counts(record, given),
    )
    return [_one_job(record, given, *choice) for choice in choices]
