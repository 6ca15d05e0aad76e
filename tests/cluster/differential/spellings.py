"""Odd spellings of the values that a command passes on as text, and that slurmctld parses.

Slurm refuses many of them. Each function gives the options of sbatch, or the fields for
submit_counts.
"""

import random

from harness import slurm_release

PREFIX = "gres:" if slurm_release() < (23, 11) else "gres/"
# The last two have the bytes' sum of "a100", by which Slurm tells types apart.
TYPES = ["a100", "v100", "01001", ":100'"]


def number(chance: random.Random, count: int) -> str:
    """What C's strtol or strtoull reads as `count`, whole or cut to 32 bits."""
    odd = [f"+{count}", f" {count}", f"\t+{count}", f"00{count}", f"{count} ", f"-{count}"]
    wrapped = [f"-{2**64 - count}", f"{2**32 + count}", f"-{2**32 - count}"]
    return chance.choice([str(count)] * 8 + odd + wrapped)


def gres_count(chance: random.Random) -> str:
    nothing = ["0", "0k", "k", "GB", "16384p"]
    return (
        chance.choice(nothing) if chance.random() < 0.15 else number(chance, chance.randint(1, 4))
    )


def gpu_elements(chance: random.Random, start: str = "") -> list[str]:
    """Slurm refuses a list of GPUs with and without a type."""
    is_typed = chance.random() < 0.5
    elements = []
    for _ in range(chance.choice([1, 1, 2, 3])):
        kind = chance.choice(TYPES) + chance.choice("::::=") if is_typed else ""
        elements.append(start + kind + gres_count(chance))
    return elements


def gres_list(chance: random.Random, prefixes: list[str]) -> str:
    elements = gpu_elements(chance, "gpu:") if chance.random() < 0.7 else []
    for _ in range(chance.choice([0, 1, 2]) if elements else 1):
        count = chance.choice([gres_count(chance)] * 3 + ["1k", "1KB", "1kiB", f"{2**54 + 1}k"])
        elements.append("fpga" + chance.choice("::::=") + count)
    if chance.random() < 0.25:
        elements.append(chance.choice(["5", "0", ":1", ":0", "gpu", "nothing:0", "gres:0"]))
    chance.shuffle(elements)
    return ",".join(chance.choice(prefixes) + each for each in elements)


def gpu_option(chance: random.Random) -> list[str]:
    option = chance.choice(["gres", "gres", "gpus", "gpus-per-node", "gpus-per-task"])
    if option == "gres":
        return ["-N1", "--gres=" + gres_list(chance, [""] * 5 + [PREFIX])]
    elements = gpu_elements(chance)
    if option == "gpus-per-task":  # The command would take a part of this type for the count.
        elements = [each.replace(TYPES[-1], "a100") for each in elements]
    # These releases drop a second type, and the facts still count it.
    if option == "gpus-per-task" and (23, 11) <= slurm_release() < (25, 5):
        elements = elements[:1]
    return ["-N1", "-n1", f"--{option}={','.join(elements)}"]


def tres_per_task(chance: random.Random, _: str) -> list[str]:
    cpus = chance.choice(["", "", "cpu=3,", "cpu:3,", "cpu=3,cpu=1,", "CPU:3,", "cpu12,"])
    prefixes = [PREFIX] * 5 + ["gres:", "GRES/", "x" + PREFIX]
    return ["-N1", "-n1", f"--tres-per-task={cpus}{gres_list(chance, prefixes)}"]


def licenses(chance: random.Random, name: str) -> list[str]:
    ends = [chance.choice(":::=") + number(chance, chance.randint(1, 9)) for _ in range(2)]
    elements = [name + chance.choice([*ends, *ends, "", ":", ":0"]) for _ in range(2)]
    return ["--licenses=" + chance.choice(",;").join(elements[: chance.randint(1, 2)])]


def array(chance: random.Random, _: str) -> list[str]:
    def indexes() -> str:
        first = chance.choice([number(chance, 2), number(chance, 5), "", "-0", " -0", "[1"])
        last = "-" + number(chance, chance.randint(5, 30)) + chance.choice(["", "", "]"])
        return first + chance.choice(["", last, last, f"{last}:{number(chance, 3)}"])

    throttle = chance.choice(["", "%" + number(chance, 3), f"%{2**31}", "%2x", "%"])
    listed = ",".join(indexes() for _ in range(chance.randint(1, 2)))
    return ["-H", f"--array={listed or 0}{throttle}"]


def host_list(chance: random.Random) -> str:
    def name() -> str:
        first = chance.choice(["1", "2", "01", "+1", " 2", "1a", "2/"])
        ranges = chance.choice([f"{first}-{number(chance, chance.randint(2, 6))}"] * 3 + ["3-,4"])
        return chance.choice([f"h[{ranges}]"] * 4 + ["h3", "[h4", f"r[1-2]h[{ranges}]"])

    return chance.choice(", \t").join(name() for _ in range(chance.randint(1, 3)))


def nodelist(chance: random.Random, _: str) -> list[str]:
    if chance.random() < 0.1:
        return [
            "-p",
            "hosts",
            "-n4",
            "--mem=1",
            "--distribution=arbitrary",
            "--nodelist=h1,h1,h2,h2",
        ]
    # sbatch takes a list with a slash for a file, and garbles one with an open bracket.
    return ["-p", "hosts", "--nodelist=" + host_list(chance).replace("/", "").replace("[h", "h")]


def constraint(chance: random.Random, _: str) -> list[str]:
    count = chance.choice([number(chance, chance.randint(1, 3)), str(2**16 + 2)])
    spellings = [f"ib*{count}", f"ib*{count}nvme", "(ib)nvme", "[ib]nvme", "(ib),nvme", "ib&nvme,"]
    spellings += [f"[ib*{count}&ib*2]", f"ib*{count}&ib*2"]
    return ["--constraint=" + chance.choice(spellings)]


def tres_fields(chance: random.Random, _: str) -> list[str]:
    prefixes = [PREFIX] * 8 + ["gres:", "gres", "", "x" + PREFIX]
    field = chance.choice(["job", "node", "socket", "task"])
    sockets = ["sockets_per_node=1"] if field == "socket" else []
    one_task = ["min_nodes=1", "max_nodes=1", "num_tasks=1", *sockets]
    return [*one_task, f"tres_per_{field}={gres_list(chance, prefixes)}"]


def amount_fields(chance: random.Random, _: str) -> list[str]:
    field, unit = chance.choice([("mem_per_tres", 500), ("cpus_per_tres", 1)])
    name = chance.choice(["gpu", "gpu:a100", "fpga"] if unit > 1 else ["gpu", "gpu:a100"])
    counts = [number(chance, unit * chance.randint(2, 5)), chance.choice(["0", str(2 * unit)])]
    # Slurm keeps 16 bits of the CPUs, and the facts keep all.
    amounts = [f"{PREFIX}{name}:{each}" for each in counts if len(each) < 8]
    # Slurm ignores a lone 0, and the facts take it for all the memory.
    amounts = [] if amounts == [f"{PREFIX}{name}:0"] else amounts
    gres = f"tres_per_node={PREFIX}gpu:a100:2,{PREFIX}fpga:3"
    return ["min_nodes=1", "max_nodes=1", gres, f"{field}={','.join(amounts)}"]


def host_field(chance: random.Random, _: str) -> list[str]:
    nodes = chance.choice([[], [], ["min_nodes=1"], ["min_nodes=3"]])
    return ["partition=hosts", *nodes, "req_nodes=" + host_list(chance)]


OPTIONS = {
    "gres": lambda chance, _: gpu_option(chance),
    "tres-per-task": tres_per_task,
    "licenses": licenses,
    "array": array,
    "nodelist": nodelist,
    "constraint": constraint,
}
FIELDS = {"tres_fields": tres_fields, "amount_fields": amount_fields, "req_nodes": host_field}
