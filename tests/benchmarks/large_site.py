"""The longest time that one request spends in the controller's gate, at a large site.

It has 5,000 nodes in 100 partitions and 500 rules, with `audit` on. Its 20,000 users are in a list
file, a table's file and a Lua table, and a rule reads each. The peer has the same rules in
job_submit.lua.
"""

import re
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial

from harness import Cluster

from .contenders import HERE, TOO_MANY_MINUTES, BurstClient, contended_cluster
from .measure import interleave, report
from .rules import DEFAULTED, GOOD_JOB, rules

NODES, PARTITIONS, USERS, RULES = 5000, 100, 20_000, 500
# The private cluster has five partitions of its own.
LABS = [f"lab{number}" for number in range(5, PARTITIONS)]
FIRST_UID = 100_000
# Where a user has no passwd entry, the fact `user` is the number.
NAMES = ["root", *map(str, range(FIRST_UID, FIRST_UID + USERS - 1))]
BUDGETS = "budget = {\n" + "".join(f'  ["{name}"] = 4096,\n' for name in NAMES) + "}\n"

SITE = """
site.audit = true
site.lua = "site.lua"
table.quota = { key = "user", columns = { cpus = "count" }, file = "quota.csv" }

[[rule]]
name = "quota"
limit.cpus = { max = "{quota.cpus}" }

[[rule]]
name = "known-users"
require.user = { file = "users.txt" }

[[rule]]
name = "budget"
require.lua = "job.cpus <= budget[job.user]"

[[rule]]
name = "no-guests"
forbid.groups = "games"

"""

TIMING = """
local start = package.loadlib(folder .. "/stopwatch.so", "stopwatch_start")
local stop = package.loadlib(folder .. "/stopwatch.so", "stopwatch_stop")
local rules_in_lua = contenders.lua

function contenders.lua(job_desc, part_list)
  if job_desc.min_cpus > (budget[tostring(job_desc.user_id)] or 1) then return slurm.ERROR end
  return rules_in_lua(job_desc, part_list)
end

function slurm_job_submit(job_desc, part_list, uid)
  local contender = contenders[job_desc.comment]
  start()
  contender(job_desc, part_list, uid)
  stop()
  return slurm.ESLURM_ACCESS_DENIED
end
"""


def conf_lines() -> list[str]:
    """One line for each node, with names that no host list can shorten much."""
    names = [
        f"x{1000 + n // 256}c{n // 32 % 8}s{n // 4 % 8}b{n // 2 % 2}n{n % 2}" for n in range(NODES)
    ]
    nodes = [
        f"NodeName={name} NodeAddr=127.1.{n // 250}.{n % 250 + 1} State=CLOUD CPUs=64 "
        "RealMemory=256000"
        for n, name in enumerate(names)
    ]
    members = [",".join(names[index :: len(LABS)]) for index in range(len(LABS))]
    return nodes + [
        f"PartitionName={lab} Nodes={them}" for lab, them in zip(LABS, members, strict=True)
    ]


class Site:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.client = BurstClient(cluster)
        cluster.admin.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))

    def milliseconds(self, send: Callable[[], object]) -> list[float]:
        """Of each request that `send` makes."""
        start = len(self.cluster.controller.output())
        send()
        found = re.findall(r"stopwatch: (\d+)", self.cluster.controller.output()[start:])
        assert found
        return [int(each) / 1000 for each in found]

    def sbatch(self, options: str) -> None:
        self.cluster.admin.run(f"sbatch --comment=gate {options} job.sh")

    def after_edit(self, name: str) -> None:
        """Three seconds cover the second reading of a file that had only just been written."""
        path = self.cluster.server.etc / name
        path.write_text(path.read_text() + "\n")
        for _ in range(15):
            self.sbatch(f"-p {LABS[0]} --exclusive")
            time.sleep(0.2)

    def varied_jobs(self) -> None:
        for lab in LABS:
            self.sbatch(f"-p {lab} --exclusive")
            self.sbatch(f"-p {lab} -t {TOO_MANY_MINUTES * 100} -N 1-40 --gres=gpu:9")
        self.sbatch(f"-p {','.join(LABS[:10])} --exclusive")

    def microseconds_for_root(self, contender: str) -> float:
        return statistics.median(self.milliseconds(lambda: self.client.send(contender, 10))) * 1000

    def of_each_user(self, contender: str, count: int) -> None:
        self.client.send(contender, count, first_uid=FIRST_UID)


def report_longest(label: str, milliseconds: list[float], target: int) -> None:
    longest = max(milliseconds)
    figure = f"{longest:.1f}, median {statistics.median(milliseconds):.2f}"
    report(label, figure, f"under {target}", longest < target)


def timed_cluster(rule_count: int, budgets: str, conf: list[str]) -> Cluster:
    files = {"users.txt": "\n".join(NAMES), "site.lua": budgets}
    files["quota.csv"] = "user,cpus\n" + "".join(f"{name},4096\n" for name in NAMES)
    cluster = contended_cluster(
        rules(rule_count), site=SITE, lua=budgets + TIMING, conf=conf, files=files
    )
    library = cluster.folder / "stopwatch.so"
    subprocess.run(["cc", "-shared", "-fPIC", HERE / "stopwatch.c", "-o", library], check=True)
    return cluster


def measure_table(rounds: int) -> None:
    """The same user's jobs, with the whole table and with that user's row alone."""
    with (
        timed_cluster(1, BUDGETS, []) as large,
        timed_cluster(1, "budget = { root = 4096 }\n", []) as small,
    ):
        sites = {"large": Site(large), "small": Site(small)}
        for contender, label in [("gate", "in the gate"), ("lua", "in job_submit.lua")]:
            probes = {
                name: partial(site.microseconds_for_root, contender) for name, site in sites.items()
            }
            each = interleave(probes, max(rounds // 10, 10))
            report(f"{label}, one row", f"{each['small']:.0f}")
            report(f"{label}, {USERS:,} rows", f"{each['large']:.0f}")


def run(rounds: int) -> None:
    print("\nA Lua table of users: the microseconds for one request")
    measure_table(rounds)
    with timed_cluster(RULES - 4, BUDGETS, conf_lines()) as cluster:
        site = Site(cluster)
        print("\nA large site: the most milliseconds that one request spends in the gate")
        first = site.milliseconds(lambda: site.sbatch(f"-p {LABS[0]} --exclusive"))
        report_longest("the first after slurmctld starts", first, 50)
        for name in ["site-policy.toml", "users.txt", "quota.csv", "site.lua", "slurm.conf"]:
            edited = site.milliseconds(lambda name=name: site.after_edit(name))
            report_longest(f"after an edit of {name}", edited, 50)
        report_longest("jobs for every partition", site.milliseconds(site.varied_jobs), 5)
        count = min(rounds * 20, USERS - 1)
        gate = site.milliseconds(lambda: site.of_each_user("gate", count))
        lua = site.milliseconds(lambda: site.of_each_user("lua", count))
        report_longest(f"one job from each of {count:,} users", gate, 5)
        report(
            "the same for job_submit.lua", f"{max(lua):.1f}, median {statistics.median(lua):.2f}"
        )
        assert "site policy:" not in cluster.controller.output()
