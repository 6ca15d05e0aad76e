"""can_run and the explanations never cry wolf, and find the cause for nearly every other job."""

import random
from collections.abc import Iterator

from fit import generate
from fit.oracle import Trial, run_together
from harness import Client, Cluster, built, plugin_line
from support.accounting import accounted
from support.gated import gated_cluster, rules_in

ISLANDS = 120
WARNS = """
site.notices = "always"

[[rule]]
name = "would-never-start"
require.can_run = true
level = "warn"
"""
GATE = """
site.snapshot = "cluster.snapshot"

[[rule]]
name = "would-never-start"
when.comment = "gate"
require.can_run = true
"""


def rounds_of(trials: list[Trial]) -> Iterator[list[Trial]]:
    """Splits them so that no two in a round share an island."""
    while trials:
        taken: set[str] = set()
        chosen, rest = [], []
        for trial in trials:
            (rest if trial.islands & taken else chosen).append(trial)
            taken |= trial.islands
        yield chosen
        trials = rest


def refused_by_gate(cluster: Cluster, trial: Trial) -> bool:
    words = ["sbatch", "--hold", "--comment=gate", *trial.words[1:]]
    return bool(rules_in(cluster.admin.run(words, user=generate.USER).stderr))


def drop_node_lines(client: Client) -> None:
    """A command needs none of them, and Slurm takes 0.1 s to parse them."""
    lines = client.slurm_conf.read_text().splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith(("NodeName=i", "PartitionName=i"))]
    client.write_etc("slurm.conf", "".join(kept))


def judging_host(cluster: Cluster, by_snapshot: bool) -> Client:
    snapshot = f'site.snapshot = "{cluster.server.etc}/cluster.snapshot"\n' if by_snapshot else ""
    return cluster.client(plugin_line("on_error=reject"), policy=snapshot + WARNS)


def trials_on_cluster(seed: int, requests_per_island: int) -> tuple[list[Trial], list[str]]:
    """With the lines of slurm.conf that they ran under."""
    chance = random.Random(seed)
    islands = [generate.island(chance, number) for number in range(ISLANDS)]
    conf = generate.cluster_conf(chance, seed) + [line for each in islands for line in each.lines]
    commands = ["sbatch"] * 6 + ["salloc", "srun"]
    trials = [
        Trial(chance.choice(commands), generate.request(chance, each))
        for _ in range(requests_per_island)
        for each in islands
    ]
    cluster = gated_cluster(GATE, conf=conf, files={"gres.conf": generate.gres_conf(islands)})
    with accounted(cluster, "associations,limits,qos", generate.ACCOUNTS):
        for name in ["cpu", "gpu", "short", "long", "bigmem"]:
            cluster.admin.run(f"scontrol delete PartitionName={name}", check=True)
        cluster.server.run([built("spolicy"), "snapshot"], check=True)
        hosts = [judging_host(cluster, False), judging_host(cluster, True)]
        for client in [*hosts, cluster.admin]:
            drop_node_lines(client)

        def run(batch: list[Trial], drained: list[str]) -> None:
            for number, together in enumerate(rounds_of(batch)):
                run_together(cluster, hosts[number % 2], together, drained if number == 0 else [])

        run(trials, [chance.choice(each.hosts) for each in chance.sample(islands, 60)])
        # Many hints name the same other partition, and each of those would need a round of its own.
        followers = [each for trial in trials if (each := trial.following_hint())]
        followers = [
            each for batch in list(rounds_of(followers))[:requests_per_island] for each in batch
        ]
        run(followers, [])
        for trial in trials:
            if (trial.command, trial.fate) == ("sbatch", "starts") and refused_by_gate(
                cluster, trial
            ):
                trial.printed += "refused by the controller's gate [would-never-start]\n"
    return trials + followers, conf


def test_no_job_that_starts_is_called_impossible_and_the_others_get_a_cause(full: bool) -> None:
    wolves: list[str] = []
    missed: list[str] = []
    stuck: list[str] = []
    counts = {"requests": 0, "start": 0, "hints followed": 0}
    for seed in range(5 if full else 1):
        trials, conf = trials_on_cluster(seed, 9 if full else 3)
        for trial in trials:
            lines = [
                line
                for line in conf
                if any(
                    f"={name}{end}" in line.split()[0] for name in trial.islands for end in "abc-"
                )
            ]
            shown = "\n".join([f"seed {seed}, {conf[0]}, {conf[1]}", *lines, str(trial)])
            starts = trial.fate == "starts"
            if starts and trial.called_impossible:
                wolves.append(shown)
            if (trial.after or trial).fate == "invalid":
                continue
            if trial.after:
                counts["hints followed"] += 1
                if not starts and trial.cause in (None, trial.after.cause):
                    stuck.append(f"{shown}    after {trial.after}")
                continue
            counts["requests"] += 1
            counts["start"] += starts
            if not starts and not trial.cause:
                missed.append(shown)
    others = counts["requests"] - counts["start"]
    for title, cases in [("CRIED WOLF", wolves), ("NO CAUSE", missed), ("BAD HINT", stuck)]:
        print("".join(f"{title}: {case}\n" for case in cases), end="")
    print(counts, f"{len(missed)} of {others} without a cause, {len(stuck)} bad hints")
    assert not wolves
    assert min(others, counts["start"]) > counts["requests"] / 4
    assert len(missed) <= others * 0.05
    assert counts["hints followed"] > others / 2
    assert len(stuck) <= counts["hints followed"] * 0.05
