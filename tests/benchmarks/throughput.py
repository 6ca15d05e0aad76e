"""Submissions a second, end to end: the controller's gate beside the same rules in Lua.

One client sends requests back to back through libslurm, and slurmctld keeps the accepted jobs.
With `audit`, the gate also sends a line for each request to a real rsyslogd. The Lua script logs
nothing.
"""

import itertools
from functools import partial

from spolicy_tools import private_rsyslog, with_dev_log

from .contenders import GOOD_MINUTES, TOO_MANY_MINUTES, BurstClient, contended_cluster
from .measure import BATCHES, interleave, report
from .rules import rules

BURST = 25
TARGET = 0.95


def rate(client: BurstClient, contender: str, accepted: bool) -> float:
    burst = client.send(contender, BURST, minutes=GOOD_MINUTES if accepted else TOO_MANY_MINUTES)
    assert burst.accepted == (BURST if accepted else 0), (contender, burst)
    return BURST / burst.seconds


def measure(count: int, audit: bool, rounds: int) -> None:
    cluster = contended_cluster(rules(count), site="site.audit = true\n" if audit else "")
    with private_rsyslog(cluster.folder / "syslog") as rsyslog:
        cluster.controller_prefix = with_dev_log(cluster.server, rsyslog.socket)
        with cluster:
            client = BurstClient(cluster)
            print(f"\nSubmissions a second, {count} rules, audit {'on' if audit else 'off'}")
            for accepted in (False, True):
                probes = {name: partial(rate, client, name, accepted) for name in ("gate", "lua")}
                rates = interleave(probes, rounds)
                share = rates["gate"] / rates["lua"]
                verdict = "accepted" if accepted else "refused"
                report(f"{verdict}, by job_submit.lua", f"{rates['lua']:.0f}")
                report(
                    "the gate's share of that", f"{share:.2f}", str(TARGET), share.median >= TARGET
                )
            if audit:
                assert rsyslog.records(1)[0]["gate"] == "controller"


def run(rounds: int) -> None:
    for count, audit in itertools.product((50, 500), (False, True)):
        measure(count, audit, max(rounds // 5, BATCHES))
