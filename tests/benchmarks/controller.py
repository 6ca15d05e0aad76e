"""What 50 rules cost slurmctld: the controller's gate, and the same rules as job_submit.lua.

Both are timed inside one slurmctld, on the processor's clock, around the call that holds its locks.
"""

import re
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import Cluster
from support.gated import rules_in

from .contenders import HERE, BurstClient, contended_cluster
from .measure import BATCHES, interleave, report
from .rules import DEFAULTED, GOOD_JOB, rules

CONTENDERS = ("nothing", "gate", "lua", "minimal")
BURST = 50
SUBMISSIONS = 50_000
# Other ways to break a rule, which the minimal script lets through.
SPELLINGS = [
    "-p cpu,gpu -t 36:00:00",
    "--gres=none --gpus=a100:5",
    "--gres=none --gpus-per-task=a100:2",
    "--gres=none --gpus-per-socket=a100:4 --sockets-per-node=2",
    "--mem=0",
    "--qos=class0 --exclusive",
]


@dataclass(frozen=True)
class Job:
    title: str
    words: str
    verdict: str = "accepted"


GOOD = Job("an accepted job", "job.sh")
OTHER_JOBS = [
    Job("with the partition's defaults", "-p short -A ab1234 --gres=gpu:a100:1 --wrap true"),
    Job("in either of two partitions", "-p cpu,gpu job.sh"),
    Job("on a node that it names", "-w g1 job.sh"),
    Job("a refused job", "-t 3-0 job.sh", "refused"),
]


class Bench:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.samples = cluster.folder / "samples"
        self.client = BurstClient(cluster)
        library = cluster.folder / "note_heap.so"
        subprocess.run(["cc", "-shared", "-fPIC", HERE / "note_heap.c", "-o", library], check=True)
        cluster.admin.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))

    def sbatch(self, contender: str, words: str) -> str:
        return self.cluster.admin.run(f"sbatch --comment={contender} {words}").stderr

    def take_samples(self, verdict: str) -> list[float]:
        """The microseconds of each request since the last call that had this verdict."""
        rows = [line.split() for line in self.samples.read_text().splitlines()]
        self.samples.unlink()
        return [float(seconds) * 1e6 for said, seconds in rows if said == verdict]

    def time_alone(self, job: Job, contender: str) -> float:
        self.sbatch(contender, job.words)
        (microseconds,) = self.take_samples("accepted" if contender == "nothing" else job.verdict)
        return microseconds

    def time_in_burst(self, contender: str) -> float:
        self.client.send(contender, BURST)
        samples = self.take_samples("accepted")
        assert len(samples) == BURST
        return statistics.median(samples)

    def allocated_kibibytes(self) -> float:
        self.sbatch("heap", "job.sh")
        return int(re.findall(r"heap in use: (\d+)", self.cluster.controller.output())[-1]) / 1024

    def resident_mebibytes(self) -> float:
        status = Path(f"/proc/{self.cluster.controller.pid}/status").read_text()
        return int(re.findall(r"RssAnon:\s*(\d+)", status)[0]) / 1024


def check_same_work(bench: Bench) -> None:
    def broken(options: str) -> set[str]:
        gate, lua = (rules_in(bench.sbatch(name, f"{options} job.sh")) for name in ("gate", "lua"))
        assert gate == lua, (options, gate, lua)
        return gate

    for rule in rules():
        assert rule.name in broken(rule.broken_by), rule
    for options in SPELLINGS:
        assert broken(options), options
    bench.take_samples("refused")


def compare(title: str, probe: Callable[[str], float], rounds: int) -> None:
    times = interleave({name: partial(probe, name) for name in CONTENDERS}, rounds)
    gate, lua, minimal = (times[name] - times["nothing"] for name in CONTENDERS[1:])
    print(f"\nThe controller's gate, 50 rules, {title}")
    report("added µs", f"{gate:.0f}")
    report("the same for job_submit.lua", f"{lua:.0f}")
    report("µs for a minimal job_submit.lua", f"{minimal:.0f}")


def measure_time(bench: Bench, rounds: int) -> None:
    compare(f"{GOOD.title}, in a burst", bench.time_in_burst, max(rounds // 20, BATCHES))
    compare(f"{GOOD.title}, one sbatch at a time", partial(bench.time_alone, GOOD), rounds)
    for job in OTHER_JOBS:
        compare(job.title, partial(bench.time_alone, job), max(rounds // 4, BATCHES))


def measure_memory(bench: Bench) -> None:
    """Every request has another account, and most are refused for it."""
    # Each of slurmctld's threads would fill a cache of freed blocks, which count as allocated.
    bench.cluster.stop_controller()
    bench.cluster.start_controller({"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"})
    for contender in ("gate", "lua"):
        bench.client.send(contender, SUBMISSIONS // 10, accounts=SUBMISSIONS)
        allocated, resident = bench.allocated_kibibytes(), bench.resident_mebibytes()
        bench.take_samples("accepted")
        bench.client.send(contender, SUBMISSIONS, accounts=SUBMISSIONS)
        growth = bench.allocated_kibibytes() - allocated
        accepted = len(bench.take_samples("accepted"))
        print(f"\nslurmctld with {contender}, {SUBMISSIONS:,} submissions, {accepted:,} accepted")
        report("allocated before, KiB", f"{allocated:.0f}")
        report("growth, KiB", f"{growth:.0f}", "a byte each", growth * 1024 < SUBMISSIONS)
        report("growth of resident memory, MiB", f"{bench.resident_mebibytes() - resident:.2f}")


def run(rounds: int) -> None:
    with contended_cluster(rules(), lua=(HERE / "timing.lua").read_text()) as cluster:
        bench = Bench(cluster)
        check_same_work(bench)
        measure_time(bench, rounds)
        measure_memory(bench)
