"""spolicy why --all against squeue, with 20,000 pending jobs at the large site.

The jobs belong to this machine's users, since spolicy must find their names. They make about 2,000
different requests, and one in a hundred is over its QOS's limit. One in ten has a dependency.
"""

import pwd
import random
import subprocess
from collections import Counter

from harness import Cluster, built, wait_for
from support.accounting import accounted
from support.spolicy_tools import spolicy_json

from .can_run import accounts, drop_node_lines
from .contenders import HERE
from .large_site import LABS, NODES, conf_lines
from .measure import Contender, report, times

JOBS, REQUESTS = 20_000, 2000
OWNERS = [user for user in pwd.getpwall() if user.pw_uid != 0][:15]
# The nodes have no slurmd, so the jobs that get them hold them until ResumeTimeout.
CONF = ["ResumeTimeout=30000", "SchedulerParameters=defer,sched_interval=10,bf_interval=3600"]


def job_lines() -> str:
    draw = random.Random(1)
    requests = [
        f"{draw.choice(OWNERS).pw_uid} {draw.choice(LABS)} "
        f"{draw.randrange(10, 1440) if number % 100 else 9000} {draw.choice([1, 8, 64, 256])}"
        for number in range(REQUESTS)
    ]
    return "".join(
        f"{draw.choice(requests)} {'-' if number % 10 != 9 else f'afterok:{len(LABS) + number}'}\n"
        for number in range(JOBS)
    )


def fill(cluster: Cluster) -> None:
    for index, lab in enumerate(LABS):
        nodes = len(range(index, NODES, len(LABS)))
        words = f"sbatch -p {lab} -N {nodes} --exclusive -t 1-0 --wrap true"
        cluster.admin.run(words, user=OWNERS[0].pw_name, check=True)
    wait_for(lambda: not cluster.admin.run("squeue -h -t PD").stdout, "the nodes to fill", 300)
    program = cluster.folder / "fill_queue"
    subprocess.run(["cc", HERE / "fill_queue.c", "-o", program, "-lslurm"], check=True)
    cluster.admin.run([program], input=job_lines(), check=True, timeout=3600)
    wait_for(
        lambda: "None" not in cluster.admin.run("squeue -h -t PD -o %r").stdout, "reasons", 600
    )


def run(rounds: int) -> None:
    names = ",".join(user.pw_name for user in OWNERS)
    own = f"modify qos normal set MaxWall=2-0\nadd account own\nadd user {names} Account=own"
    site = Cluster(conf=[*conf_lines(), *CONF], slurmd=False)
    with accounted(site, "associations,limits,qos", f"{accounts()}\n{own}") as cluster:
        drop_node_lines(cluster.admin)
        fill(cluster)
        outlooks = Counter(
            job["outlook"]
            for job in spolicy_json(cluster.admin, "why --all", 0, timeout=600)["jobs"]
        )
        assert outlooks.total() == JOBS and outlooks["never"] > JOBS / 200, outlooks

        print(f"\nA large site with {JOBS:,} pending jobs, {outlooks['never']} of them for ever")
        commands = {
            "squeue": "squeue",
            "all": f"{built('spolicy')} why --all",
            "one": f"{built('spolicy')} why {len(LABS) + 10}",
        }
        ms = times(
            {name: Contender(cluster.admin, words) for name, words in commands.items()},
            max(rounds // 30, 10),
        )
        ratio = ms["all"] / ms["squeue"]
        report("squeue, ms", f"{ms['squeue']:.0f}")
        report("spolicy why --all", f"x{ratio:.2f}", "x2", ratio.median <= 2)
        report("spolicy why for one job", f"x{ms['one'] / ms['squeue']:.2f}")
