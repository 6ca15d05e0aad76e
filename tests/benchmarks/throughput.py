"""Submissions a second, end to end: the controller's gate beside the same rules in Lua.

One client sends requests back to back, and slurmctld keeps the accepted jobs. With `audit`, the
gate also sends a line for each request to a real rsyslogd, while the Lua script logs nothing.
"""

import itertools
import time
from functools import partial

from support.spolicy_tools import private_rsyslog, with_dev_log

from .contenders import GOOD_MINUTES, TOO_MANY_MINUTES, BurstClient, contended_cluster
from .measure import BATCHES, interleave, report
from .rules import DEFAULTED, GOOD_JOB, rules

BURST = 25
TARGET = 0.95


def rate_of_api(client: BurstClient, contender: str, minutes: int) -> float:
    burst = client.send(contender, BURST, minutes=minutes)
    assert burst.accepted == (BURST if minutes == GOOD_MINUTES else 0), (contender, burst)
    return BURST / burst.seconds


def rate_of_sbatch(client: BurstClient, contender: str, minutes: int) -> float:
    started = time.perf_counter()
    result = client.cluster.admin.run(f"sbatch -H --comment={contender} -t {minutes} job.sh")
    seconds = time.perf_counter() - started
    assert (result.returncode == 0) == (minutes == GOOD_MINUTES), result
    return 1 / seconds


def compare(client: BurstClient, rounds: int) -> None:
    senders = [("sbatch", rate_of_sbatch, rounds // 2), ("libslurm", rate_of_api, rounds // 5)]
    verdicts = [("refused", TOO_MANY_MINUTES), ("accepted", GOOD_MINUTES)]
    for (verdict, minutes), (sender, rate, turns) in itertools.product(verdicts, senders):
        probes = {name: partial(rate, client, name, minutes) for name in ("gate", "lua")}
        rates = interleave(probes, max(turns, BATCHES))
        share = rates["gate"] / rates["lua"]
        label = f"{verdict}, {sender}, of {rates['lua'].median:.0f}"
        report(label, f"{share:.2f}", str(TARGET), share.median >= TARGET)


def run(rounds: int) -> None:
    for count, audit in itertools.product((50, 500), (False, True)):
        cluster = contended_cluster(rules(count), site="site.audit = true\n" if audit else "")
        cluster.admin.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
        with private_rsyslog(cluster.folder / "syslog", ["FileFormat"]) as rsyslog:
            cluster.controller_prefix = with_dev_log(cluster.server, rsyslog.socket)
            with cluster:
                state = "on" if audit else "off"
                print(f"\nThe gate's share of Lua's jobs a second, {count} rules, audit {state}")
                compare(BurstClient(cluster), rounds)
                assert not audit or rsyslog.records(1)[0]["gate"] == "controller"
