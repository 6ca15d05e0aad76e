"""A cluster with accounting, limits and a maintenance, for the tests of what the product knows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness import Cluster

from support.accounting import accounted
from support.gated import gated_cluster

# Not "nobody", for whom Slurm 26.05 finds no association.
PHYSICIST, STUDENT, STRANGER = "mail", "daemon", "games"
ACCOUNTS = f"""\
add qos brief MaxWall=2:00:00
add qos strict MaxWall=12:00:00 MaxTRESPerJob=cpu=24 Flags=DenyOnLimit
add qos single MaxSubmitJobsPerUser=1
add qos fair MaxTRESPerUser=cpu=8
add qos secret
add account physics QOS=normal,brief,strict,single,fair
add account teaching QOS=normal,brief DefaultQOS=brief MaxTRESPerJob=node=2
add account others
add user {PHYSICIST} Account=physics
add user {PHYSICIST} Account=teaching
add user {STUDENT} Account=teaching
"""
CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    "DefMemPerCPU=100",
    "GresTypes=gpu,fpga",
    "NodeName=h1 NodeAddr=127.0.3.1 State=CLOUD CPUs=96 RealMemory=1024000 Gres=fpga:2",
    "PartitionName=huge Nodes=h1 AllowAccounts=physics",
    "PartitionName=a100 Nodes=g[1-4]",
    "PartitionName=staff Nodes=c1 AllowGroups=daemon",
]
CAN_RUN = '[[rule]]\nname = "would-never-start"\nrequire.can_run = true\n'


@contextmanager
def known_cluster(policy: str = "", conf: Sequence[str] = ()) -> Iterator[Cluster]:
    made = gated_cluster(policy, conf=[*CONF, *conf], slurmd=True)
    with accounted(made, "associations,limits,qos", ACCOUNTS) as cluster:
        reserve = "scontrol create reservation Users=root Duration=60 StartTime=now+"
        cluster.admin.run(
            f"{reserve}2days Reservation=repairs Flags=MAINT Nodes=g[1-4]", check=True
        )
        cluster.admin.run(f"{reserve}9days Reservation=course Nodes=c10", check=True)
        yield cluster


@contextmanager
def requests_sent(cluster: Cluster) -> Iterator[set[str]]:
    """Gives a set, which is then filled with the kinds of request for information that came."""

    def counts() -> dict[str, str]:
        report = cluster.admin.run("sdiag", check=True).stdout
        return dict(re.findall(r"REQUEST_(\w+_INFO\w*) +\( *\d+\) count:(\d+)", report))

    sent: set[str] = set()
    before = counts()
    yield sent
    sent.update(kind for kind, count in counts().items() if count != before.get(kind))
    sent.discard("STATS_INFO")
