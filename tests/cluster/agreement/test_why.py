"""On generated clusters, no job that starts was called `never`, and each command mends its job."""

import random
import re
import time
from collections import Counter

import pytest
from fit import any_cluster, any_request, generate
from fit.oracle import SETTLES, Trial
from harness import Cluster, wait_for
from support.accounting import accounted
from support.spolicy_tools import spolicy_json

from .test_can_run import drop_node_lines, set_up


def ask(cluster: Cluster, jobs: list[int] | list[str]) -> dict[int, dict]:
    words = f"why {' '.join(map(str, jobs))}"
    answers = spolicy_json(cluster.admin, words, 0, user=generate.USER, timeout=600)["jobs"]
    return {int(re.match(r"\d+", each["id"])[0]): each for each in answers}


def started_jobs(cluster: Cluster) -> set[int]:
    time.sleep(SETTLES)
    return set(map(int, cluster.admin.run("squeue -h -t R,CF -o %F", check=True).stdout.split()))


def run_round(cluster: Cluster, trials: list[Trial], counts: Counter[str]) -> list[str]:
    """The jobs are held at first, so Slurm has no reason of its own to go by."""
    jobs = {}
    for trial in trials:
        result = cluster.admin.run(["sbatch", "-H", *trial.words[1:]], user=generate.USER)
        if result.returncode == 0:
            jobs[result.job_id] = trial
    wait_for(lambda: cluster.admin.run(f"sacct -n -j {max(jobs)}").stdout, "slurmdbd")
    held = ask(cluster, list(jobs))
    cluster.admin.run(["scontrol", "release", *map(str, jobs)], user=generate.USER)
    started = started_jobs(cluster)
    stuck = ask(cluster, [job for job in jobs if job not in started])
    counts.update(f"held, starts, called {held[job]['outlook']}" for job in started)
    counts.update(f"held, stuck, called {held[job]['outlook']}" for job in stuck)
    counts.update(f"released, stuck, called {each['outlook']}" for each in stuck.values())
    wrong = [
        f"CRIED WOLF: {jobs[job]}{held[job]}" for job in started if held[job]["outlook"] == "never"
    ]

    # A job that is moved may find its new partition busy, so that one may be waiting.
    cluster.admin.run(["scancel", *map(str, started)], check=True)
    mended = [job for job, answer in stuck.items() if "command" in answer]
    said = {
        job: cluster.admin.run(["sh", "-c", stuck[job]["command"]], user=generate.USER)
        for job in mended
    }
    started = started_jobs(cluster)
    # Where Slurm has split an array, a command is for one task.
    after = ask(cluster, [stuck[job]["id"].partition("_[")[0] for job in mended])
    counts.update(f"mended, {each['outlook']}" for each in after.values())
    wrong += [
        f"BAD COMMAND: {jobs[job]}{stuck[job]}\n{said[job].stderr}{after[job]}"
        for job in mended
        if said[job].returncode != 0 or after[job]["outlook"] not in {"started", "waiting"}
    ]
    wrong += [
        f"CRIED WOLF: {jobs[job]}{stuck[job]}"
        for job in started - set(mended)
        if stuck[job]["outlook"] == "never"
    ]
    cluster.admin.run(f"scancel --quiet --user={generate.USER}")
    wait_for(lambda: not cluster.admin.run("squeue -h").stdout, "the jobs to end", 120)
    return wrong


@pytest.mark.full
def test_no_job_that_starts_was_called_never() -> None:
    seed = 0  # Its cluster has the SelectType that the model covers.
    chance = random.Random(seed)
    selection = any_cluster.selection_of(seed)
    places = [any_cluster.place(chance, number, selection) for number in range(100)]
    islands = [each.island for each in places]
    conf = any_cluster.cluster_conf(chance, seed) + [
        line for each in islands for line in each.lines
    ]
    files = {"gres.conf": any_cluster.gres_conf(chance, islands)}
    all_qos = ",".join(line.split()[2] for each in places for line in each.qos)
    accounts = f"add qos {all_qos}\nadd account physics QOS=normal,{all_qos}\n"
    accounts += f"add user {generate.USER} Account=physics"
    counts: Counter[str] = Counter()
    wrong = []
    made = Cluster(conf=conf, files=files, slurmd=False)
    with accounted(made, "associations,limits,qos", accounts) as cluster:
        set_up(cluster, places)
        for name in ["cpu", "gpu", "short", "long", "bigmem"]:
            cluster.admin.run(f"scontrol delete PartitionName={name}", check=True)
        drop_node_lines(cluster.admin)
        for _ in range(3):
            trials = [Trial("sbatch", any_request.request(chance, each)) for each in places]
            wrong += run_round(cluster, trials, counts)
    print(*sorted(counts.items()), *wrong, sep="\n")
    assert not wrong
    assert counts["mended, started"] > 1
    assert min(counts["held, stuck, called never"], counts["held, starts, called held"]) > 10
