"""A slurmctld that holds both the gate and the same rules in Lua, and a fast client for it."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster, slurm_release
from support.gated import gated_cluster

from .rules import Rule, as_lua, as_policy

HERE = Path(__file__).parent
GOOD_MINUTES = 240
TOO_MANY_MINUTES = 3 * 24 * 60


def contended_cluster(
    chosen: list[Rule],
    *,
    site: str = "",
    lua: str = "",
    conf: Sequence[str] = (),
    files: Mapping[str, str] | None = None,
) -> Cluster:
    """`site` goes before the policy's rules, and `lua` after contenders.lua."""
    own = f'local folder = "FOLDER"\n{as_lua(chosen)}site_policy.on_error = "reject"\n'
    own += (HERE / "contenders.lua").read_text() + lua
    cluster = gated_cluster(site + as_policy(chosen), own_lua=own, conf=conf, files=files)
    script = cluster.server.etc / "job_submit.lua"
    script.write_text(script.read_text().replace("FOLDER", str(cluster.folder)))
    return cluster


@dataclass(frozen=True)
class Burst:
    accepted: int
    seconds: float


class BurstClient:
    """Runs burst.c."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.program = cluster.folder / "burst"
        subprocess.run(["cc", HERE / "burst.c", "-o", self.program, "-lslurm"], check=True)

    def send(
        self,
        contender: str,
        count: int,
        accounts: int = 1,
        minutes: int = GOOD_MINUTES,
        first_uid: int = 0,
    ) -> Burst:
        gres = ("gres:" if slurm_release() < (23, 11) else "gres/") + "gpu:a100:2"
        words = [
            self.program,
            str(count),
            contender,
            gres,
            str(accounts),
            str(minutes),
            str(first_uid),
        ]
        result = self.cluster.admin.run(words, check=True, timeout=3600, stderr=subprocess.DEVNULL)
        accepted, seconds = result.stdout.split()
        return Burst(int(accepted), float(seconds))
