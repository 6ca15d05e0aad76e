"""spolicy replay on a million audit lines, beside Python's json module reading the same lines."""

import json
import shlex
import tempfile
import time
from pathlib import Path

from harness import Client, built

from .measure import report
from .rules import DEFAULTED, GOOD_JOB, as_policy, rules

_LINES_IN_FILE = 10_000
_STAMP = {"format": 1, "time": "2030-01-31T12:00:00Z", "host": "login1", "command": "sbatch"}


def audit_lines(client: Client) -> list[str]:
    """Half of them break a rule. They come from 500 users."""
    decisions = []
    for rule in rules():
        for options in ("", rule.broken_by):
            words = ["explain", "--json", "--offline", "--", "sbatch", *shlex.split(options)]
            decisions.append(json.loads(client.run([built("spolicy"), *words, "job.sh"]).stdout))
    return [
        json.dumps(
            _STAMP
            | {"user": f"user{n % 500}", "gate": "plugin", "slurm": "22.05"}
            | decisions[n % len(decisions)],
            separators=(",", ":"),
        )
        for n in range(_LINES_IN_FILE)
    ]


def replay(client: Client, lines: int) -> tuple[float, float]:
    """Elapsed seconds and peak MiB."""
    files = ["audit.log"] * (lines // _LINES_IN_FILE)
    timed = ["/usr/bin/time", "-f", "%e %M", built("spolicy"), "replay", "--json", *files]
    result = client.run(timed, timeout=1800)
    if json.loads(result.stdout)["submissions"] != lines:
        raise RuntimeError(f"replay lost lines: {result}")
    seconds, kibibytes = map(float, result.stderr.split()[-2:])
    return seconds, kibibytes / 1024


def run(rounds: int) -> None:
    """It runs once, on 1,000 lines for each round."""
    count = max(rounds * 1000 // _LINES_IN_FILE, 1) * _LINES_IN_FILE
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder), "", [])
        client.write_policy(as_policy(rules()))
        client.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
        lines = audit_lines(client)
        client.write("audit.log", "".join(f"Jan 31 12:00:00 h site-policy: {x}\n" for x in lines))
        started = time.process_time()
        for line in lines:
            json.loads(line)
        peer = (time.process_time() - started) * count / len(lines)
        _, small_peak = replay(client, max(count // 10 // _LINES_IN_FILE, 1) * _LINES_IN_FILE)
        seconds, peak = replay(client, count)
    per_million = seconds * 1e6 / count
    print(f"\nReplaying {count:,} audit lines through 50 rules, once")
    report("seconds for a million", f"{per_million:.1f}", "60", per_million <= 60)
    report("against Python's json.loads", f"x{seconds / peer:.1f}")
    report("peak MiB", f"{peak:.1f}")
    report(
        "against a tenth of the lines",
        f"x{peak / small_peak:.2f}",
        "x1.1",
        peak <= 1.1 * small_peak,
    )
