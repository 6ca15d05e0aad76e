"""spolicy replay on a million audit lines or rows from sacct, beside Python reading the same."""

import json
import random
import shlex
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Client, built

from .measure import report
from .rules import DEFAULTED, GOOD_JOB, as_policy, rules

_LINES_IN_FILE = 10_000
HEADER = (
    "JobID|User|UID|Group|Submit|Partition|Account|QOS|Timelimit|ReqTRES|AllocTRES|Constraints|"
    "Reservation|WorkDir|JobName|SubmitLine"
)
_STAMP = {"format": 1, "time": "2030-01-31T12:00:00Z", "host": "login1", "command": "sbatch"}


def audit_lines(client: Client, count: int = _LINES_IN_FILE) -> list[str]:
    """Half of them break a rule. There are 20 for each user."""
    decisions = []
    for rule in rules():
        for options in ("", rule.broken_by):
            words = ["explain", "--json", "--offline", "--", "sbatch", *shlex.split(options)]
            decisions.append(json.loads(client.run([built("spolicy"), *words, "job.sh"]).stdout))
    return [
        json.dumps(
            _STAMP
            | {"user": f"user{n % (count // 20 + 1)}", "gate": "plugin", "slurm": "22.05"}
            | decisions[n % len(decisions)],
            separators=(",", ":"),
        )
        for n in range(count)
    ]


def sacct_rows(count: int = _LINES_IN_FILE) -> list[str]:
    """No two are alike. Three in four are scripts, which are judged in several ways."""
    chance = random.Random(1)
    rows = []
    for number in range(1, count + 1):
        cpus, gpus = chance.choice([1, 1, 4, 16]), chance.choice([0, 0, 0, 2])
        size, hours = cpus * chance.randrange(500, 4000), chance.randrange(1, 24)
        asked = f"billing={cpus},cpu={cpus},{f'gres/gpu={gpus},' * bool(gpus)}mem={size}M,node=1"
        partition = "gpu" if gpus else "cpu"
        typed = f"srun -p {partition} -t {hours}:00:00 -c {cpus} --mem={size} -G {gpus} run{number}"
        cells = [number, f"user{number % 500}", 1000, "users", "2030-01-31T12:00:00", partition]
        cells += ["ab1234", "normal", f"{hours:02}:00:00", asked, asked, "", "", "/scratch/work"]
        cells += [f"run{number}", f"sbatch run{number}" if number % 4 else typed]
        rows.append("|".join(map(str, cells)))
    return rows


def replay(client: Client, lines: int) -> tuple[float, float]:
    """Elapsed seconds and peak MiB."""
    files = ["jobs"] * (lines // _LINES_IN_FILE)
    timed = ["/usr/bin/time", "-f", "%e %M", built("spolicy"), "replay", "--json", *files]
    result = client.run(timed, timeout=1800)
    if json.loads(result.stdout)["submissions"] != lines:
        raise RuntimeError(f"replay lost lines: {result}")
    seconds, kibibytes = map(float, result.stderr.split()[-2:])
    return seconds, kibibytes / 1024


def measure(client: Client, count: int, lines: list[str], peer: Callable[[str], object]) -> None:
    started = time.process_time()
    for line in lines:
        peer(line)
    of_peer = (time.process_time() - started) * count / len(lines)
    _, small_peak = replay(client, max(count // 10 // _LINES_IN_FILE, 1) * _LINES_IN_FILE)
    seconds, peak = replay(client, count)
    per_million = seconds * 1e6 / count
    report("seconds for a million", f"{per_million:.1f}", "60", per_million <= 60)
    report("against Python reading them", f"x{seconds / of_peer:.1f}")
    report("peak MiB", f"{peak:.1f}")
    growth = peak / small_peak
    report("against a tenth of the lines", f"x{growth:.2f}", "x1.1", growth <= 1.1)


def run(rounds: int) -> None:
    """Each runs once, on 1,000 lines for each round."""
    count = max(rounds * 1000 // _LINES_IN_FILE, 1) * _LINES_IN_FILE
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder), "", [])
        client.write_policy(as_policy(rules()))
        client.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
        lines = audit_lines(client)
        client.write("jobs", "".join(f"Jan 31 12:00:00 h site-policy: {x}\n" for x in lines))
        print(f"\nReplaying {count:,} audit lines through 50 rules, once")
        measure(client, count, lines, json.loads)
        rows = sacct_rows()
        client.write("jobs", "".join(f"{row}\n" for row in [HEADER, *rows]))
        print(f"\nReplaying {count:,} rows from sacct through 50 rules, once")
        names = HEADER.split("|")
        measure(client, count, rows, lambda row: dict(zip(names, row.split("|"), strict=True)))
