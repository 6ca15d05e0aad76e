"""Usage: seeds.py TARGET FOLDER. Writes the target's first inputs, and a dictionary beside them."""

import json
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CHANCE = random.Random(1)

VALUES = {
    "time": ["5", "1:30", "2-3:04:05", "UNLIMITED"],
    "mem": ["0", "1025K", "2GB"],
    "nodes": ["2", "2-8", "2-8:2", "1k"],
    "ntasks": ["4"],
    "cpus-per-task": ["2"],
    "ntasks-per-gpu": ["2"],
    "partition": ["gpu", "cpu,gpu"],
    "gres": ["gpu", "gpu:a100:2,nic:1", "none"],
    "gpus": ["8", "a100:2"],
    "tres-per-task": ["cpu=2,gres/gpu:a100=1"],
    "constraint": ["a|b", "(a|b)&c", "[a*2&b*1]", "a,b", "[(a&b)*1|c]"],
    "nodelist": ["c[01-03,7]x[1-2],g1"],
    "array": ["1-10:2%3,20"],
    "licenses": ["matlab:2,ansys@db"],
    "begin": ["now+1hour", "2030-01-31T12:00", "teatime"],
    "distribution": ["block:cyclic,Pack", "plane=2"],
    "mail-type": ["END,FAIL"],
    "signal": ["B:USR1@60"],
    "job-name": ["caf\u00e9 $HOME"],
    "site-project": ["ab1234"],
}


def options() -> list[str]:
    names = CHANCE.sample(sorted(VALUES), CHANCE.randint(1, 5))
    return [f"--{name}={CHANCE.choice(VALUES[name])}" for name in names]


def words() -> str:
    variables = CHANCE.choice([[], ["SBATCH_TIMELIMIT=5"], ["SLURM_MEM_PER_NODE=1G"]])
    more = CHANCE.choice([[], ["-Hpgpu", "-N", "2"], [":", *options()]])
    return "\0".join([*variables, *options(), *more, "job.sh", "--time=5"])


def directives() -> str:
    others = ["#SBATCH hetjob", "#PBS -l nodes=2:ppn=4,walltime=1:00:00", "#BSUB -n 4", "cat <<EOF"]
    lines = [f"#SBATCH {option}" for option in options()] + CHANCE.sample(others, 2)
    CHANCE.shuffle(lines)
    return "\n".join(["#!/bin/sh", *lines, "#SBATCH -J 'a b' # why", "true", ""])


def values() -> str:
    return CHANCE.choice(VALUES[CHANCE.choice(sorted(VALUES))]) + "\0c01x1"


def constraints() -> str:
    return "\0".join(CHANCE.choices(VALUES["constraint"], k=CHANCE.randint(1, 2)))


def policy() -> str:
    tables = re.split(
        r"(?m)^(?=\[)", CHANCE.choice(sorted(CHECKOUT.glob("conf/**/*.toml"))).read_text()
    )
    return re.sub(r"(?m)^#.*\n", "", "".join(CHANCE.sample(tables, min(3, len(tables)))))


def audit() -> str:
    given = dict(option.split("=", 1) for option in options())
    component = {
        "given": {name: {"text": text, "from": "job.sh:3"} for name, text in given.items()},
        "facts": {"time": 5, "mem": "unlimited", "groups": ["a"], "today": "2030-01-31"},
    }
    return json.dumps(
        {
            "format": 1,
            "time": "2030-01-31T23:59:59Z",
            "user": "u",
            "host": "h",
            "command": "sbatch",
            "gate": "plugin",
            "slurm": "24.11",
            "verdict": "reject",
            "components": [component],
            "findings": [{"rule": "r", "level": "reject", "component": 0, "message": "m"}],
            "rewrites": [{"rule": "w", "component": 0, "option": "--qos", "value": "low"}],
        }
    )


def dictionary() -> str:
    """The short strings in the product's source: option, fact and key names among them."""
    sources = [*CHECKOUT.glob("parser/**/*.cpp"), *CHECKOUT.glob("spank/[ph]o*/**/*.cpp")]
    found = {word for path in sources for word in re.findall(r'"[\w#./-]{2,30}"', path.read_text())}
    return "".join(f"{word}\n" for word in sorted(found))


def main(target: str, folder: str) -> None:
    makers: list[Callable[[], str]] = [words, directives, values, constraints, policy, audit]
    make = {each.__name__: each for each in makers}[target]
    # The bytes from which a target picks its release, command or number of nodes.
    choices = {"words": 2, "values": 2, "audit": 0}.get(target, 1)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number in range(200):
        Path(folder, f"seed{number}").write_bytes(make().encode() + CHANCE.randbytes(choices))
    Path(f"{folder}.dict").write_text(dictionary())


if __name__ == "__main__":
    main(*sys.argv[1:])
