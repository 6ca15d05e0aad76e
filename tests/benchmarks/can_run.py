"""What `require.can_run`, and 50 rules with a snapshot, add to a good job at the large site."""

import statistics
import time

from harness import Client, Cluster, built, plugin_line
from support.accounting import accounted
from support.known_cluster import CAN_RUN, requests_sent

from . import submission
from .large_site import BUDGETS, LABS, NAMES, Site, conf_lines, report_longest, timed_cluster
from .measure import Contender, report, times

SUBMIT = f"sbatch -H -p {LABS[0]} -t 60 -N 4 --exclusive --wrap true"
OF_GOOD_JOB = "add account ab1234\nadd user root Account=ab1234"
USERS_IN_ACCOUNT = 500


def accounts() -> str:
    users = [f"u{name}" for name in NAMES[1:]]
    lines = []
    for start in range(0, len(users), USERS_IN_ACCOUNT):
        members = ",".join(users[start : start + USERS_IN_ACCOUNT])
        lines += [f"add account a{start}", f"add user {members} Account=a{start}"]
    return "\n".join(lines)


def drop_node_lines(client: Client) -> None:
    """A command takes 250 ms to read the 5,000 lines of nodes, which would hide what we add.

    A site that writes them as host lists has a slurm.conf as short as this.
    """
    large = set(conf_lines())
    kept = [line for line in client.slurm_conf.read_text().splitlines() if line not in large]
    client.slurm_conf.write_text("\n".join(kept) + "\n")


def measure_rules(cluster: Cluster, rounds: int) -> None:
    clients = submission.make_snapshot_clients(cluster)
    for client in clients.values():
        drop_node_lines(client)
    with requests_sent(cluster) as sent:
        trace = f"strace -e trace=openat {submission.SUBMIT}"
        assert "/snapshot" in clients["plugin"].run(trace, check=True).stderr
    assert not sent, sent
    contenders = {name: Contender(client, submission.SUBMIT) for name, client in clients.items()}
    submission.report_share("A large site: 50 rules and a snapshot", times(contenders, rounds))


def measure_gate(rounds: int) -> None:
    """A job that lists every partition, and 1,000 hosts to keep off."""
    hosts = [line.split()[0].removeprefix("NodeName=") for line in conf_lines()[:1000]]
    lists = f"-p {','.join(LABS)} -x {','.join(hosts)} -t 60"
    with timed_cluster(1, BUDGETS, conf_lines()) as cluster:
        site = Site(cluster)
        cluster.admin.write("job.sh", "#!/bin/sh\ntrue\n")

        def milliseconds(policy: str, options: str, is_refused: bool = False) -> list[float]:
            cluster.server.write_policy(f'site.snapshot = "snapshot"\n{policy}')
            cluster.server.run([built("spolicy"), "snapshot"], check=True)
            said = cluster.admin.run(f"sbatch --comment=gate {options} job.sh").stderr
            assert ("with site policy" in said) == is_refused, said
            count = max(rounds // 30, 7)
            each = site.milliseconds(lambda: [site.sbatch(options) for _ in range(count)])
            return each[2:]  # The first ones load the policy and the snapshot.

        print("\nA large site: the milliseconds in the gate for a job with long lists")
        peer = milliseconds("[[rule]]\nname = 'r'\nlimit.time.max = 60", lists)
        report("with a limit on time", f"median {statistics.median(peer):.2f}")
        report_longest("with can_run", milliseconds(CAN_RUN, lists), 10)
        refused = milliseconds(CAN_RUN, f"{lists} -c 99", is_refused=True)
        report_longest("if it fits no partition", refused, 40)


def run(rounds: int) -> None:
    measure_gate(rounds)
    site = Cluster(conf=conf_lines(), slurmd=False)
    with accounted(site, "associations,limits,qos", f"{accounts()}\n{OF_GOOD_JOB}") as cluster:
        plugin = plugin_line("on_error=reject")
        snapshot = f'site.snapshot = "snapshot"\n{CAN_RUN}'
        clients = {
            "bare": cluster.client(),
            "snapshot": cluster.client(plugin, policy=snapshot),
            "live": cluster.client(plugin, policy=CAN_RUN),
        }
        for client in clients.values():
            drop_node_lines(client)
        print("\nA large site: an accepted job under require.can_run")
        started = time.perf_counter()
        wrote = clients["snapshot"].run([built("spolicy"), "snapshot"], check=True).stdout
        seconds = time.perf_counter() - started
        assert f"{len(NAMES)} users" in wrote, wrote
        report("spolicy snapshot, seconds", f"{seconds:.2f}", "under 5", seconds < 5)
        for name in ["snapshot", "live"]:
            assert (
                "[would-never-start]" in clients[name].run(SUBMIT.replace("-N 4", "-N 99")).stderr
            )
        with requests_sent(cluster) as sent:
            clients["snapshot"].run(SUBMIT, check=True)
        report("added requests, with a snapshot", str(len(sent)), "0", not sent)

        def against_bare(name: str, count: int) -> None:
            ms = times({each: Contender(clients[each], SUBMIT) for each in ["bare", name]}, count)
            ratio = ms[name] / ms["bare"]
            report("no plugin, ms", f"{ms['bare']:.2f}")
            label = "with a snapshot" if name == "snapshot" else "asking the controller"
            report(label, f"x{ratio:.2f}")

        against_bare("snapshot", max(rounds // 3, 10))
        against_bare("live", max(rounds // 20, 10))
        measure_rules(cluster, rounds)
