"""Generated submissions and updates.

A plain request has options whose meaning is beyond doubt, in any of their spellings. An odd one has
more besides. Only Slurm's record says what that means, and it may be refused for any reason.
"""

import shlex
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from random import Random
from typing import Any

from harness import slurm_release

from . import odd
from .facts import MEMORY, Options
from .site import ACCOUNTS, PARTITIONS, QOS


@dataclass(frozen=True)
class Request:
    plain: Options | None
    given: Set[str]
    words: list[str] = field(default_factory=list)
    """For sbatch or scontrol."""
    directives: list[str] = field(default_factory=list)
    env: Mapping[str, str] = field(default_factory=dict)
    body: Mapping[str, Any] = field(default_factory=dict)
    """For the REST API."""

    def __str__(self) -> str:
        variables = [f"{name}={value}" for name, value in self.env.items()]
        parts = [*variables, *self.words, *(f"#SBATCH {each}" for each in self.directives)]
        shown = shlex.join(each if len(each) < 90 else f"{each[:80]}..." for each in parts)
        return shown + (str(self.body)[:600] if self.body else "")


# Each option's chance of being in a job, and its values. Any job of these fits one node.
_PLAIN: dict[str, tuple[float, list[Any]]] = {
    "partition": (0.6, list(PARTITIONS)),
    "account": (0.4, ACCOUNTS),
    "qos": (0.4, QOS),
    "time": (0.8, [5, 20, 30, 60, 61, 120, 600, 1440, 4320]),
    "nodes": (0.5, [1, 1, 2, 2, 3, 4]),
    "ntasks": (0.4, [1, 2, 4, 4, 8]),
    "cpus-per-task": (0.3, [1, 2, 3, 4]),
    "mem": (0.35, [512, 2048, 4096, 4097, 20480]),
    "mem-per-cpu": (0.2, [256, 1024, 3072]),
    "gres": (0.4, [1, 1, 2, 3, 4]),
    "licenses": (0.2, [{"matlab": 1}, {"matlab": 2, "ansys": 1}, {"matlab": 3}]),
    "array": (0.1, [2, 3, 4, 11]),
    "constraint": (0.1, ["el9", "intel|amd"]),
    "comment": (0.15, ["7", "999", "1000", "abc"]),
    "nice": (0.08, [5]),
}
_VARIABLES = {
    "partition": "SBATCH_PARTITION",
    "account": "SBATCH_ACCOUNT",
    "qos": "SBATCH_QOS",
    "time": "SBATCH_TIMELIMIT",
    "mem": "SBATCH_MEM_PER_NODE",
    "gres": "SBATCH_GRES",
}
_LETTERS = {"partition": "p", "account": "A", "time": "t", "nodes": "N", "licenses": "L"}
_UPDATE_FIELDS = {
    "partition": "Partition",
    "account": "Account",
    "qos": "QOS",
    "time": "TimeLimit",
    "nodes": "NumNodes",
    "ntasks": "NumTasks",
    "cpus-per-task": "CPUsPerTask",
    "mem": "MinMemoryNode",
    "mem-per-cpu": "MinMemoryCPU",
    "gres": "Gres",
    "licenses": "Licenses",
    "constraint": "Features",
    "comment": "Comment",
    "nice": "Nice",
}
_REST_FIELDS = {
    "time": "time_limit",
    "ntasks": "tasks",
    "cpus-per-task": "cpus_per_task",
    "mem": "memory_per_node",
    "mem-per-cpu": "memory_per_cpu",
    "constraint": "constraints",
}


def _plain_job(chance: Random) -> dict[str, Any]:
    options = {
        name: chance.choice(values)
        for name, (often, values) in _PLAIN.items()
        if chance.random() < often
    }
    if "mem" in options:
        options.pop("mem-per-cpu", None)
    if options.get("ntasks", 99) < options.get("nodes", 1):
        del options["ntasks"]
    return options


def _spellings(name: str, value: Any) -> list[str]:
    """The first is one that every client takes."""
    if name == "time":
        hours, minutes = divmod(value, 60)
        clocks = [f"{hours}:{minutes}:00", f"{hours // 24}-{hours % 24}:{minutes}"]
        return [str(value), *clocks, f"{value - 1}:01"]
    if name in MEMORY:
        return [str(value), f"{value}M", f"{value}mb", f"{value * 1024}K"]
    if name == "gres":
        return [f"gpu:{count}" for count in (value, f"a100:{value}", f"0{value}")]
    if name == "licenses":
        return [",".join(f"{n}:{sign}{count}" for n, count in value.items()) for sign in ("", "+")]
    if name == "array":
        return [f"1-{value}", f"0-{2 * value - 1}:2", f"1,2-{value}%2"]
    if name in ("account", "qos"):
        return [value, value, value.upper()]
    return [str(value)]


def _without(options: Options, names: Set[str]) -> dict[str, Any]:
    names = names | (MEMORY if names & MEMORY else set())
    return {name: value for name, value in options.items() if name not in names}


def _odd_parts(chance: Random, table: Mapping[str, list[Any]]) -> tuple[set[str], list[Any]]:
    keys = chance.sample(list(table), chance.choice([1, 1, 2]))
    return set(" ".join(keys).split()), [chance.choice(table[key]) for key in keys]


def sbatch_request(chance: Random) -> Request:
    is_plain = chance.random() < 0.5
    given, parts = (set(), []) if is_plain else _odd_parts(chance, odd.sbatch_options())
    options = _without(_plain_job(chance), given)
    words, directives, env = [], [], {}
    for name, value in options.items():
        text = chance.choice(_spellings(name, value))
        short = name in _LETTERS and chance.random() < 0.5
        word = f"-{_LETTERS[name]}{text}" if short else f"--{name}={text}"
        place = chance.random()
        if place < 0.15 and name in _VARIABLES:
            env[_VARIABLES[name]] = text
        else:
            (directives if place < 0.4 else words).append(word)
    if not is_plain and chance.random() < 0.2:
        env["SLURM_SITE_PROJECT"] = "free" + "1" * chance.choice([5000, 100_000]) + "x"
    words += [word for part in parts for word in shlex.split(part)]
    return Request(options if is_plain else None, given | options.keys(), words, directives, env)


def _rest_body(options: Options) -> dict[str, Any]:
    body = {}
    for name, value in options.items():
        is_text = name in ("gres", "licenses", "array", "nodes")
        body[_REST_FIELDS.get(name, name)] = _spellings(name, value)[0] if is_text else value
    if slurm_release() >= (23, 2):
        if "gres" in body:
            body["tres_per_node"] = odd.tres(body.pop("gres"))
        if "nodes" in body:
            body["minimum_nodes"] = body["maximum_nodes"] = int(body.pop("nodes"))
    return body


def rest_request(chance: Random) -> Request:
    is_plain = chance.random() < 0.5
    given, parts = (set(), []) if is_plain else _odd_parts(chance, odd.rest_fields())
    # slurmrestd 23.02 aborts on a job that has `nice`.
    options = _without(
        _plain_job(chance), given | ({"nice"} if slurm_release() == (23, 2) else set())
    )
    body = _rest_body(options) | {name: value for part in parts for name, value in part.items()}
    return Request(options if is_plain else None, given | options.keys(), body=body)


def _plain_change(chance: Random, count: int) -> dict[str, Any]:
    names = chance.sample([*_UPDATE_FIELDS, "partition", "partition", "account", "time"], count)
    change = {name: chance.choice(_PLAIN[name][1]) for name in names}
    return _without(change, {"mem-per-cpu"}) if MEMORY - {"mem-per-gpu"} <= set(names) else change


def scontrol_request(chance: Random, is_plain: bool) -> Request:
    kind = "plain" if is_plain else chance.choice(["odd", "odd", "cut short"])
    given, parts = _odd_parts(chance, odd.update_fields()) if kind == "odd" else (set(), [])
    count = {"plain": chance.choice([1, 1, 2]), "odd": chance.choice([0, 0, 1]), "cut short": 3}
    change = _without(_plain_change(chance, count[kind]), given)
    words = [f"{_UPDATE_FIELDS[n]}={_spellings(n, value)[0]}" for n, value in change.items()]
    if kind == "cut short":
        parts = [chance.choice(odd.REFUSED_HALF_WAY)]
    words += [word for part in parts for word in shlex.split(part)]
    return Request(change if kind == "plain" else None, given | change.keys(), words)


def rest_update_request(chance: Random, is_plain: bool) -> Request:
    given, parts = (set(), []) if is_plain else _odd_parts(chance, odd.rest_fields())
    change = _without(_plain_change(chance, 1 if is_plain else chance.choice([0, 1])), given)
    body = _rest_body(change) | {name: value for part in parts for name, value in part.items()}
    return Request(change if is_plain else None, given | change.keys(), body=body)


def forged_mark(chance: Random, given: Set[str]) -> str:
    """What the job claims that its user typed: nothing more, less than they did, or nonsense."""
    hidden = [f"-{name}" for name in sorted(given) if chance.random() < 0.5]
    modest = chance.sample(["time=5", "mem=1M", "nodes=1", "gres=gpu:1", "qos=low", "nice=0"], 2)
    return " ".join(chance.choice([[], hidden, hidden, modest, ["'open"], ["-time"] * 900]))
