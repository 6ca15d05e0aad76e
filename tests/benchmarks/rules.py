"""One set of rules, as a policy and as Lua. Ten kinds repeat, each time with other values."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

GOOD_JOB = """\
#!/bin/bash
#SBATCH --job-name=train-7
#SBATCH --partition=gpu
#SBATCH --account=ab1234
#SBATCH --nodes=1
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=2
#SBATCH --mem=16G
#SBATCH --gres=gpu:a100:2
#SBATCH --output=%x-%j.out
{defaulted}
module load python
srun python train.py
"""
DEFAULTED = "#SBATCH --time=4:00:00\n#SBATCH --qos=normal\n#SBATCH --constraint=el9\n"

DEFAULTS = """
[[rule]]
name = "defaults"
default.--time = "4:00:00"
default.--qos = "normal"
default.--constraint = "el9"
"""


@dataclass(frozen=True)
class Rule:
    name: str
    toml: str
    lua: str
    """True when the table `job` breaks the rule."""
    broken_by: str
    """Options that make the good job break it."""


def _kinds(n: int) -> Iterator[Rule]:
    partition = ["gpu", "cpu", "short", "long", "bigmem"][n] if n < 5 else f"lab{n}"
    when, here, there = (
        f'when.partition = "{partition}"\n',
        f'job.partition == "{partition}" and ',
        f"-p {partition} ",
    )
    yield Rule(
        f"time-{n}",
        when + f'limit.time = {{ max = "{n + 1}-0" }}',
        here + f"job.time and job.time > {(n + 1) * 1440}",
        there + f"-t {n + 2}-0",
    )
    yield Rule(
        f"nodes-{n}",
        when + f"limit.nodes = {{ max = {n + 2} }}",
        here + f"job.nodes > {n + 2}",
        there + f"-N {n + 3} -n {n + 3}",
    )
    yield Rule(
        f"memory-{n}",
        when + f'limit.mem = {{ max = "{n + 64}G" }}',
        here + f"job.mem and job.mem > {(n + 64) * 1024}",
        there + f"--mem={n + 65}G",
    )
    yield Rule(
        f"gpus-{n}",
        when + "require.gpus_per_node = { min = 1, max = 4 }",
        here + "(job.gpus_per_node < 1 or job.gpus_per_node > 4)",
        there + "--gres=gpu:a100:5",
    )
    yield Rule(
        f"qos-{n}",
        when + 'limit.qos = ["normal", "high", "low"]',
        here + 'job.qos and job.qos ~= "normal" and job.qos ~= "high" and job.qos ~= "low"',
        there + "--qos=other",
    )
    yield Rule(
        f"account-{n}",
        when + 'require.--account = { regex = "[a-z]{2}[0-9]{4}" }',
        here + 'not (job.account or ""):match("^%l%l%d%d%d%d$")',
        there + "--account=other",
    )
    yield Rule(
        f"typed-gpus-{n}",
        when + "forbid.untyped_gpus = true",
        here + "job.untyped_gpus > 0",
        there + "--gres=gpu:1",
    )
    yield Rule(
        f"cpus-of-qos-{n}",
        f'when.qos = "class{n}"\nlimit.cpus = {{ max = 16 }}',
        f'job.qos == "class{n}" and job.cpus > 16',
        f"--qos=class{n} -c 5",
    )
    yield Rule(
        f"reserved-name-{n}",
        f'forbid.job_name = {{ glob = "system{n}-*" }}',
        f'(job.name or ""):match("^system{n}%-")',
        f"-J system{n}-x",
    )
    yield Rule(
        f"retired-feature-{n}",
        f'forbid.features = "old{n}"',
        f'job.features["old{n}"]',
        f"-C 'intel&old{n}'",
    )


def rules(count: int = 50) -> list[Rule]:
    every = itertools.chain.from_iterable(map(_kinds, itertools.count()))
    return list(itertools.islice(every, count))


def as_policy(chosen: list[Rule]) -> str:
    return "".join(f'[[rule]]\nname = "{rule.name}"\n{rule.toml}\n\n' for rule in chosen)


def as_lua(chosen: list[Rule]) -> str:
    """Defines broken_rules(job), which gives a list of messages."""
    checks = "".join(
        f'  if {rule.lua} then broken[#broken + 1] = "not allowed [{rule.name}]" end\n'
        for rule in chosen
    )
    return (
        f"local function broken_rules(job)\n  local broken = {{}}\n{checks}  return broken\nend\n"
    )
