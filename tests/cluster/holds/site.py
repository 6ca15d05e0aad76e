"""The cluster of the test: the harness's nodes and partitions, with users, accounts and QOS."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

from harness import Cluster
from support.accounting import accounted
from support.gated import gated_cluster

NODE_CPUS, NODE_MEMORY, NODE_GPUS = 32, 128_000, 8


@dataclass(frozen=True)
class Partition:
    """Times are minutes, and sizes are MiB."""

    default_time: float = math.inf
    max_time: float = math.inf
    mem_per_cpu: int = 500
    mem_per_node: int = 0

    def default_memory(self, cpus_per_node: int) -> int:
        return self.mem_per_node or self.mem_per_cpu * cpus_per_node


DEFAULT_PARTITION = "cpu"
PARTITIONS = {
    "cpu": Partition(),
    "gpu": Partition(),
    "short": Partition(10, 60, mem_per_cpu=1000),
    "long": Partition(7 * 1440, 7 * 1440, mem_per_node=4000),
    "bigmem": Partition(240, 2 * 1440, mem_per_cpu=4000),
}
QOS = ["normal", "high", "low"]
DEFAULT_QOS = {"chem": "normal", "bio": "low", "physics": "high"}
ACCOUNTS = list(DEFAULT_QOS)
# Not "nobody", for whom Slurm 26.05 finds no association. Each has a group of the same name.
DEFAULT_ACCOUNT = {"games": "chem", "mail": "bio", "daemon": "physics"}
USERS = list(DEFAULT_ACCOUNT)

_CONF = [
    "SelectTypeParameters=CR_Core_Memory",
    f"DefMemPerCPU={Partition.mem_per_cpu}",
    # With these, a job's record has Slurm's own count of its GPUs and licences.
    "AccountingStorageTRES=gres/gpu,license/matlab,license/ansys",
    # Every listing has the cancelled jobs too, until Slurm forgets them.
    "MinJobAge=2",
]


def _accounting() -> str:
    """Every user has every account and QOS. A user's first account is the default."""
    lines = ["add qos high,low"]
    lines += [
        f"add account {account} QOS={','.join(QOS)} DefaultQOS={qos}"
        for account, qos in DEFAULT_QOS.items()
    ]
    for user, default in DEFAULT_ACCOUNT.items():
        lines += [f"add user {user} Account={','.join(ACCOUNTS)} DefaultAccount={default}"]
    return "\n".join(lines)


@contextlib.contextmanager
def private_site() -> Iterator[Cluster]:
    with accounted(gated_cluster(conf=_CONF), "associations,qos", _accounting()) as cluster:
        yield cluster
