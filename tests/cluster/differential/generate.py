"""Seeded submissions that mix the command line, directives and the environment."""

import itertools
import random
from collections.abc import Iterator

from .ours import Case, Row, table
from .values import BSUB, PBS, TEXT, VALUES

EXTRA_OPTIONS = {
    name: Row(option=name, arity=arity, letter=None, variables=[])
    for name, arity in [
        ("container-writable", "none"),
        ("container-image", "required"),
        ("partial", "optional"),
    ]
}

LEFT_OUT = {
    *("jobid", "het-group", "no-allocate"),  # These make srun start a step.
    *("bbf", "nodefile", "export-file", "multi-prog", "bcast"),  # Slurm opens the file.
    "debugger-test",  # It sets other options.
    *("x11", "wait-for-children", "autocomplete"),  # These need a display, cgroups or a shell.
}

THEMES = [
    ["time", "partition", "qos", "account", "job-name", "nodes", "ntasks", "gres", "comment"],
    ["mem", "mem-per-cpu", "mem-per-gpu", "mail-type", "constraint", "container-image"],
    ["exclusive", "oversubscribe", "requeue", "no-requeue", "bell", "no-bell", "overlap", "hold"],
    ["hint", "threads-per-core", "ntasks-per-core", "extra-node-info", "cpu-bind"],
    ["tres-per-task", "cpus-per-task", "cpus-per-gpu", "gpus-per-task", "gpus-per-node", "gres"],
    ["ntasks-per-gpu", "ntasks-per-tres", "ntasks-per-node", "gpus-per-socket", "gpus"],
    ["nodes", "ntasks", "ntasks-per-node", "distribution", "nodelist", "segment"],
    ["core-spec", "thread-spec", "quiet", "verbose", "ignore-pbs", "overcommit"],
]
"""Options that bear on each other. A submission takes half of its options from one theme."""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.command = self.random.choice(["sbatch", "sbatch", "salloc", "srun"])
        rows = table(self.command) | EXTRA_OPTIONS
        self.rows = {name: row for name, row in rows.items() if row["option"] not in LEFT_OUT}
        self.theme = [name for name in self.random.choice(THEMES) if name in self.rows]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, most: int) -> range:
        return range(self.random.randint(0, most))

    def pick(self, choices: tuple[list[str], list[str]]) -> str:
        return self.random.choice(choices[self.chance(0.15)])

    def name(self) -> str:
        return self.random.choice(self.theme if self.chance(0.5) else sorted(self.rows))

    def option(self) -> list[str]:
        if self.chance(0.01):
            return [self.random.choice(["--bogus", "-Y", "--", "-", "word", "--hold=1", "--time"])]
        name = self.name()
        row = self.rows[name]
        if row["letter"] and self.chance(0.5):
            head, joiner = self.random.choice(["-", "-", "-H", "-OH"]) + row["letter"], ""
        else:
            short_by = self.random.randint(1, 3) if self.chance(0.08) else 0
            head, joiner = "--" + name[: max(1, len(name) - short_by)], "="
        if row["arity"] == "none" or (row["arity"] == "optional" and self.chance(0.5)):
            return [head]
        value = self.pick(VALUES.get(row["option"], TEXT))
        detached = self.chance(0.4 if row["arity"] == "required" else 0.02)
        return [head, value] if detached else [head + joiner + value]

    def options(self, most: int) -> list[str]:
        return [word for _ in self.some(most) for word in self.option()]

    def environment(self) -> dict[str, str]:
        variables = {}
        for _ in self.some(3):
            row = self.rows[self.name()]
            # Slurm does not list the option that *_REQ_SWITCH sets.
            if not row["variables"] or row["option"] == "switches":
                continue
            name = self.random.choice(row["variables"])
            if self.command == "srun" and self.chance(0.15):
                name += self.random.choice(["_HET_GROUP_0", "_HET_GROUP_1", "_PACK_GROUP_1"])
            if row["arity"] == "none":
                variables[name] = self.random.choice(["1", "1", "", "yes", "0", "true", "2"])
            else:
                variables[name] = self.pick(VALUES.get(row["option"], TEXT))
        return variables

    def quoted(self, word: str) -> str:
        if word.isascii() and word.replace("-", "").isalnum() and self.chance(0.9):
            return word
        escaped = word.replace("\\", "\\\\").replace(" ", "\\ ").replace("#", "\\#")
        return self.random.choice([word, word, f'"{word}"', f"'{word}'", escaped])

    def line(self) -> str:
        if self.chance(0.1):
            return self.random.choice(["", " \t", "# note", "  # note", "true", "#SBATCH"])
        if self.chance(0.06):
            return "#SBATCH " + self.random.choice(["hetjob", "hetjob", "PackJob", "hetjob -H"])
        start = self.pick(
            (["#SBATCH "], ["#SBATCH", "#SBATCH\t", "#SLURM ", " #SBATCH ", "#sbatch "])
        )
        between = self.pick(([" "], ["\t", "  ", "\n#SBATCH "]))
        words = self.option() + (self.option() if self.chance(0.15) else [])
        end = self.pick(([""], [" ", " # note", "#note", ' "" -O', " \\", " hetjob"]))
        return start + between.join(map(self.quoted, words)) + end

    def script(self) -> str:
        lines = [self.line() for _ in self.some(5)]
        for keyword, choices, share in [("#PBS", PBS, 0.2), ("#BSUB", BSUB, 0.07)]:
            for _ in self.some(3 if self.chance(share) else 0):
                line = f"{keyword} {self.random.choice(choices[self.chance(0.35)])}"
                lines.insert(self.random.randint(0, len(lines)), line)
        first = self.random.choice(["", "#!/bin/sh\r"]) if self.chance(0.01) else "#!/bin/sh"
        return "\n".join([first, *lines]) + self.random.choice(["", "\n", "\ntrue\n"])

    def operands(self) -> list[str]:
        arguments = self.random.choice([[], [], ["--time=9"], ["a", "-H"]])
        if self.command == "sbatch":
            endings = [[], ["--wrap", "true"], *[["/dev/stdin", *arguments]] * 3]
            return self.random.choice(endings)
        return [] if self.chance(0.05) else ["true", *arguments]

    def case(self) -> Case:
        argv = [self.command, *self.options(2 if self.command == "sbatch" else 4)]
        while self.chance(0.15):
            program = self.operands() if self.command == "srun" and self.chance(0.5) else []
            argv += [*program, ":", *self.options(3)]
        script = self.script() if self.command == "sbatch" else ""
        return Case(argv + self.operands(), script, self.environment())


def generated(first_seed: int, count: int) -> list[Case]:
    return [Generator(seed).case() for seed in range(first_seed, first_seed + count)]


def each_value() -> Iterator[Case]:
    """Every listed value of every option on its own, with a command that has the option."""
    for name, choices in VALUES.items():
        commands = [each for each in ("sbatch", "salloc", "srun") if name in table(each)]
        for command, value in itertools.product(commands[-1:], itertools.chain(*choices)):
            yield Case([command, f"--{name}={value}", "/dev/stdin"], "#!/bin/sh\n")
    for keyword, choices in [("#PBS", PBS), ("#BSUB", BSUB)]:
        for words in itertools.chain(*choices):
            yield Case(["sbatch"], f"#!/bin/sh\n{keyword} {words}\n")
