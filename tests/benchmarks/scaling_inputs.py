"""A site, its policy and a job, of which each function here makes one part as large as asked."""

import random
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path

from harness import Client

from . import replay
from .rules import DEFAULTED, GOOD_JOB, as_policy, rules

NODES_IN_PARTITION = 20
_LARGE_SITE = 5000
DROPPED = "CONDA_"
OPTIONS = "-p p0 -A ab1234 -q normal -t 60 -n 4 --mem=8G --gres=gpu:a100:1"
"""They meet every rule."""


def site_conf(nodes: int) -> list[str]:
    draw = random.Random(1)
    lines = []
    for number, first in enumerate(range(0, nodes, NODES_IN_PARTITION)):
        names = f"n[{first}-{first + NODES_IN_PARTITION - 1}]"
        lines += [
            f"NodeName={names} State=CLOUD CPUs={draw.choice([32, 48, 64])} "
            f"RealMemory={draw.randrange(128, 512) * 1000} Gres=gpu:a100:{draw.choice([2, 4, 8])} "
            f"Features={draw.choice(['intel', 'amd'])},el9,ib,rack{number}",
            f"PartitionName=p{number} Nodes={names} MaxTime={draw.randrange(7, 29)}-0",
        ]
    return lines


def _rule_bodies(draw: random.Random, number: int) -> Iterator[str]:
    """One rule of each kind. About one in ten applies to the job."""

    def when() -> str:
        if number == 0 or draw.random() < 0.1:
            return draw.choice(['when.account = { glob = "ab*" }', 'when.qos = ["normal", "low"]'])
        other = draw.randrange(number + 1)
        conditions = [f'partition = "p{other}"', f'account = "cd{other}"', f'qos = "class{other}"']
        return "when." + draw.choice(conditions)

    yield f'{when()}\nlimit.time = {{ max = "{draw.randrange(24, 500)}:00:00" }}'
    yield f'{when()}\nlimit.mem = {{ max = "{draw.randrange(32, 500)}G" }}'
    yield f"{when()}\nlimit.nodes.max = {draw.randrange(20, 999)}\nforbid.untyped_gpus = true"
    yield f'{when()}\nrequire.--account = {{ regex = "[a-z]{{2}}[0-9]{{4,{4 + number % 90}}}" }}'
    yield f'{when()}\nrequire.lua = "job.gpus * job.time <= {draw.randrange(10**6, 10**7)}"'
    yield f'forbid.job_name = {{ glob = "system{number}-*" }}\nlevel = "warn"'
    yield f'{when()}\ndefault.--mail-type = "FAIL"\ndefault.env.SITE_TIER_{number} = "1"'
    yield f'{when()}\ncap.--ntasks = "{draw.randrange(2000, 4000)}"'
    yield f"{when()}\nlimit.ntasks = {{ max = {draw.randrange(1000, 2500)} }}"
    yield f'when.user = "guest{number}"\nexempt = ["rule-{10 * number + draw.randrange(3)}"]'


def policy_of(size: int) -> str:
    draw = random.Random(1)
    bodies = islice(chain.from_iterable(_rule_bodies(draw, each) for each in count()), size)
    return "".join(f'[[rule]]\nname = "rule-{at}"\n{body}\n\n' for at, body in enumerate(bodies))


def _rule(name: str, body: str) -> str:
    return f'[[rule]]\nname = "{name}"\n{body}\n\n'


_USUAL = policy_of(50) + _rule("lint", "lint = true")
_SCRIPT = "#!/bin/bash\n#SBATCH --job-name=train\n{}module load python\nsrun python train.py\n"


@dataclass(frozen=True)
class Input:
    """`files` go beside the policy. `history` is a file of past jobs, and `queue` counts jobs."""

    policy: str = _USUAL
    files: Mapping[str, str] = field(default_factory=dict)
    components: tuple[str, ...] = (OPTIONS,)
    script: str = _SCRIPT.format("")
    env: Mapping[str, str] = field(default_factory=dict)
    nodes: int = 500
    history: str = ""
    queue: int = 0


def many_rules(size: int) -> Input:
    return Input(policy_of(size))


def many_caps(size: int) -> Input:
    """`spolicy check` looks for a check that closes each."""
    cap, check = 'cap.--mem = "{}G"\nlevel = "warn"', 'limit.mem.max = "{}G"'
    bodies = (f'when.account = "cd{n // 2}"\n{check if n % 2 else cap}' for n in range(2 * size))
    return Input("".join(_rule(f"r{n}", each.format(n % 90 + 9)) for n, each in enumerate(bodies)))


def many_tests(size: int) -> Input:
    """Each runs every rule of the usual policy."""
    test = '[[test]]\nrun = "sbatch {} -J run{} --wrap true"\nrejected_by = []\n\n'
    return Input(_USUAL + "".join(test.format(OPTIONS, number) for number in range(size)))


def many_components(size: int) -> Input:
    """site.lua builds a table, as one that holds the users' budgets does."""
    policy = f'site.lua = "site.lua"\n{_USUAL}'
    policy += _rule("budget", 'require.lua = "job.time <= (budget[job.account] or 2880)"')
    lua = 'budget = {}\nfor n = 1, 5000 do budget["project" .. n] = 600 + n end\n'
    each = (f"{OPTIONS} -p p{number % 25} -n {number % 7 + 1}" for number in range(size))
    return Input(policy, {"site.lua": lua}, tuple(each))


def many_partitions(size: int) -> Input:
    """The job lists them all, and a rule gives it a QOS."""
    names = ",".join(f"p{number}" for number in range(size))
    policy = _rule("qos", 'default.--qos = "normal"') + _USUAL
    options = f"{OPTIONS.replace(' -q normal', '')} -p {names}"
    return Input(policy, components=(options,), nodes=_LARGE_SITE)


def many_hosts(size: int) -> Input:
    """The job keeps off them. Its own partition is not among them."""
    numbers = random.Random(1).sample(range(NODES_IN_PARTITION, _LARGE_SITE), size)
    names = ",".join(f"n{number}" for number in numbers)
    return Input(components=(f"{OPTIONS} -x {names}",), nodes=_LARGE_SITE)


def many_nodes(size: int) -> Input:
    return Input(nodes=max(size, NODES_IN_PARTITION))


def many_variables(size: int) -> Input:
    """A rule drops half of them."""
    names = (f"{DROPPED if number % 2 else 'MODULE_'}{number}" for number in range(size))
    env = {name: f"/opt/{name.lower()}" for name in names}
    return Input(_USUAL + _rule("clean", f'unset = ["env.{DROPPED}*"]'), env=env)


def many_rows(size: int) -> Input:
    """Of a table's file, and of a list file. The job's account is the last."""
    draw = random.Random(1)
    accounts = [*(f"project{number}" for number in range(size - 1)), "ab1234"]
    rows = "".join(f"{each},{draw.randrange(2, 9)}-0\n" for each in accounts)
    policy = (
        f'table.bank = {{ key = "account", columns.time = "time", file = "bank.csv" }}\n{_USUAL}'
    )
    policy += _rule("bank", 'limit.time.max = "{bank.time}"')
    policy += _rule("listed", 'require.--account = { file = "accounts.txt" }')
    return Input(policy, {"bank.csv": f"account,time\n{rows}", "accounts.txt": "\n".join(accounts)})


def many_lines(size: int) -> Input:
    lines = (f"python step.py --input part{number}.dat\n" for number in range(size))
    return Input(script=_SCRIPT.format("") + "".join(lines))


def many_directives(size: int) -> Input:
    return Input(script=_SCRIPT.format("#SBATCH --comment=same\n" * size))


def many_audit_lines(size: int) -> Input:
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder), "", [])
        client.write_policy(as_policy(rules()))
        client.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
        lines = replay.audit_lines(client, size)
    return Input(history="".join(f"Jan 31 12:00:00 h site-policy: {each}\n" for each in lines))


def many_sacct_rows(size: int) -> Input:
    return Input(history="".join(f"{row}\n" for row in [replay.HEADER, *replay.sacct_rows(size)]))


def many_rules_for_history(size: int) -> Input:
    return Input(policy_of(size), history=many_sacct_rows(100).history)


def many_queued_jobs(size: int) -> Input:
    return Input(nodes=100, queue=size)
