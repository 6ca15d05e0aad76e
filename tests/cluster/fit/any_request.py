"""Seeded requests with any option of sbatch(1) that can bear on whether a job starts."""

import random

from harness import slurm_release

from . import generate
from .any_cluster import Place
from .generate import FEATURES, Kind, Options, near

# The commands themselves refuse these together.
EXCLUSIVE = [
    {"mem", "mem-per-cpu", "mem-per-gpu"},
    {"cpus-per-task", "cpus-per-gpu"},
    {"nodelist", "exclude"},
    {"hint", "ntasks-per-core", "threads-per-core", "extra-node-info"},
    {"exclusive", "oversubscribe"},
    {"core-spec", "thread-spec"},
    # These crash the slurmctld of 24.11.
    {"spread-job", "gpus"},
    {"spread-job", "ntasks-per-gpu"},
]
SINCE = {
    "tres-per-task": (23, 2),
    "extra": (23, 2),
    "tres-bind": (23, 11),
    "segment": (24, 5),
    "spread-segments": (25, 11),
    "consolidate-segments": (25, 11),
}


def each_of(name: str, *values: object) -> list[Options]:
    return [{name: None if value is None else str(value)} for value in values]


def constraints(chance: random.Random) -> list[str]:
    a, b, c = chance.sample(FEATURES, 3)
    mixed = [f"{a}&{b}", f"{a}|{b}", f"{a},{b}", f"{a}|{b}&{c}", f"{a}&{b}|{c}", f"({a}&{b})|{c}"]
    return [a, b, c, *mixed, f"[{a}|{b}]", f"{a}*1", f"{a}*2", f"[{a}*1&{b}*1]", f"{a}&[{b}|{c}]"]


def gres(chance: random.Random, node: Kind) -> Options:
    options = generate.gres(chance, node)
    if "gres" in options:
        options["gres"] = str(options["gres"]).replace(":no_consume", "")
    if "gpu" not in str(options):
        return options
    count = near(chance, 4)
    instead = [
        {"gpus-per-socket": str(count), "sockets-per-node": str(chance.randint(1, 2))},
        {"tres-per-task": f"gres/gpu:{count}", "ntasks": str(near(chance, 4))},
        {"ntasks-per-gpu": str(near(chance, 4)), "ntasks": str(near(chance, node.cpus))},
        {"gres": f"gpu:a100:{count},gpu:v100:1"},
    ]
    beside = [
        *each_of("ntasks-per-gpu", 1, 2, near(chance, node.cpus)),
        *each_of("gres-flags", "enforce-binding", "disable-binding"),
        *each_of("gpus", count, count * 2),
        *each_of("gpu-bind", "closest", "single:1"),
        *each_of("tres-bind", "gres/gpu:closest"),
    ]
    if chance.random() < 0.2:
        options = chance.choice(instead)
    return options | (chance.choice(beside) if chance.random() < 0.35 else {})


def unusual(chance: random.Random, place: Place, node: Kind) -> list[list[Options]]:
    """One list for each option."""
    hosts = place.island.hosts
    some = ",".join(chance.sample(hosts, chance.randint(1, len(hosts))))
    scopes = [None] * 5 + ["user", "mcs"] + (["topo"] if slurm_release() >= (24, 5) else [])
    sizes = ["1,2,4", "1-5:2", "2,9"] if slurm_release() >= (23, 2) else ["1-9"]
    one, other = chance.sample(FEATURES, 2)
    return [
        *[each_of("exclusive", *scopes)] * 4,
        *[each_of("hint", "nomultithread", "multithread", "compute_bound", "memory_bound")] * 2,
        *[each_of("time-min", 10, 100, 2000)] * 2,
        *[each_of("overcommit", None), each_of("ntasks-per-core", 1, 2)] * 2,
        *[each_of("mincpus", near(chance, node.cpus), node.cpus)] * 2,
        *[each_of("ntasks-per-socket", 1, 2, near(chance, node.cpus))] * 2,
        each_of("threads-per-core", 1, 2),
        each_of("sockets-per-node", 1, 2),
        each_of("cores-per-socket", 2, 8, 16),
        each_of("extra-node-info", "2", "1:4", "2:4:1", "1:2:2", "*:*:1"),
        each_of("core-spec", 0, 1, 2),
        each_of("thread-spec", 1, 2),
        each_of("oversubscribe", None),
        each_of("nodelist", some),
        each_of("exclude", node.names[0], some),
        each_of("nodes", *sizes),
        each_of("distribution", "block", "cyclic", "plane=2", "block:block", "block,pack")
        + [{"distribution": "arbitrary", "nodelist": f"{some},{node.names[0]}"}],
        [{"prefer": one}, {"prefer": one, "constraint": other}],
        [{"batch": one, "constraint": f"{one}|{other}"}],
        each_of("deadline", "now+30minutes", "now+3hours", "now+9days"),
        each_of("array", "1-2", "1-4", "1-4%1"),
        each_of("licenses", "matlab", "matlab:2", "matlab:3"),
        each_of("tmp", 1, 20000, 50001),
        each_of("tres-per-task", f"cpu:{near(chance, node.cpus)}"),
        each_of("switches", 1) + each_of("contiguous", None) + each_of("segment", 1, 2),
        each_of("spread-job", None) + each_of("use-min-nodes", None),
        each_of("spread-segments", None) + each_of("consolidate-segments", None),
        each_of("begin", "now") + each_of("dependency", "singleton") + each_of("nice", 5),
        each_of("mem-bind", "local") + each_of("extra", "a=1") + each_of("delay-boot", 1),
        each_of("no-kill", None) + each_of("signal", "R:USR1@60") + each_of("wckey", "a"),
    ]


def request(chance: random.Random, place: Place) -> Options:
    island = place.island
    node = chance.choice(island.kinds)
    both = [",".join(island.partitions), ",".join(reversed(island.partitions))]
    options: Options = {
        "partition": chance.choice([island.partitions[0]] * 8 + [island.partitions[1]] * 4 + both)
    }
    options |= generate.shape(chance, island, node)
    several = [f"{island.name},normal"] if slurm_release() >= (24, 11) else []
    per_cpu = node.memory // node.cpus
    maybe: list[tuple[float, list[Options]]] = [
        (0.5 if node.gres else 0.02, [gres(chance, node)]),
        *((odds, chance.choice(unusual(chance, place, node))) for odds in [0.8, 0.5, 0.2]),
        (0.3, each_of("cpus-per-task", near(chance, node.cpus), near(chance, 8))),
        (0.25, each_of("mem", 0, *(f"{near(chance, node.memory)}M" for _ in range(4)))),
        (0.2, each_of("mem-per-cpu", *(f"{near(chance, per_cpu * n)}M" for n in [1, 1, 4, 8]))),
        (0.08, each_of("constraint", *constraints(chance))),
        (0.45, each_of("time", 15, 15, 15, 60, 61, "5:00:00", "2-0", 0)),
        (0.4, each_of("qos", *[island.name] * 5, *several)),
        (0.7 if place.accounts else 0, each_of("account", island.name)),
        (0.9 if place.reservation else 0, each_of("reservation", island.name)),
    ]
    for odds, choices in maybe:
        added = chance.choice(choices) if chance.random() < odds else {}
        is_known = all(slurm_release() >= SINCE.get(name, (0, 0)) for name in added)
        if is_known and not any(
            each & added.keys() and each & options.keys() for each in EXCLUSIVE
        ):
            options |= added
    return options
