"""can_run and the explanations never cry wolf, and find the cause for nearly every other job."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest
from fit import any_cluster, any_request, generate
from fit.oracle import Trial, run_together
from harness import Client, Cluster, built, plugin_line
from support.accounting import accounted
from support.gated import gated_cluster, rules_in

ISLANDS = 120
COMMANDS = ["sbatch"] * 6 + ["salloc", "srun"]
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


def judging_hosts(cluster: Cluster) -> list[Client]:
    """One asks the controller, and the other reads the snapshot."""
    for name in ["cpu", "gpu", "short", "long", "bigmem"]:
        cluster.admin.run(f"scontrol delete PartitionName={name}", check=True)
    cluster.server.run([built("spolicy"), "snapshot"], check=True)
    hosts = [judging_host(cluster, False), judging_host(cluster, True)]
    for client in [*hosts, cluster.admin]:
        drop_node_lines(client)
    return hosts


def ask_gate(cluster: Cluster, trials: list[Trial]) -> None:
    for trial in trials:
        if (trial.command, trial.fate) == ("sbatch", "starts") and refused_by_gate(cluster, trial):
            trial.printed += "refused by the controller's gate [would-never-start]\n"


def trials_on_cluster(seed: int, requests_per_island: int) -> tuple[list[Trial], list[str]]:
    """With the lines of slurm.conf that they ran under."""
    chance = random.Random(seed)
    islands = [generate.island(chance, number) for number in range(ISLANDS)]
    conf = generate.cluster_conf(chance, seed) + [line for each in islands for line in each.lines]
    trials = [
        Trial(chance.choice(COMMANDS), generate.request(chance, each))
        for _ in range(requests_per_island)
        for each in islands
    ]
    cluster = gated_cluster(GATE, conf=conf, files={"gres.conf": generate.gres_conf(islands)})
    with accounted(cluster, "associations,limits,qos", generate.ACCOUNTS):
        hosts = judging_hosts(cluster)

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
        ask_gate(cluster, trials)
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


def set_up(cluster: Cluster, places: list[any_cluster.Place]) -> None:
    def run(command: str) -> None:
        cluster.admin.run(command, check=True, timeout=300)

    # Each of these waits for 0.4 s, and uses next to no CPU time.
    with ThreadPoolExecutor(25) as pool:
        list(pool.map(run, [f"sacctmgr -i {line}" for each in places for line in each.qos]))
    lines = ["Cluster - private", *(line for each in places for line in each.accounts), ""]
    cluster.admin.write("accounts", "\n".join(lines))
    run("sacctmgr -i load file=accounts")
    for each in places:
        if each.reservation:
            run(f"scontrol create reservation {each.reservation}")


def any_trials(seed: int, rounds: int) -> dict[str, tuple[list[str], list[Trial]]]:
    """For each island, the settings that bear on it and its trials."""
    chance = random.Random(seed)
    selection = any_cluster.selection_of(seed)
    places = [any_cluster.place(chance, number, selection) for number in range(100)]
    islands = [each.island for each in places]
    settings = any_cluster.cluster_conf(chance, seed)
    enforce = any_cluster.ENFORCE[seed % len(any_cluster.ENFORCE)]
    files = {"gres.conf": any_cluster.gres_conf(chance, islands)}
    lines = [line for each in islands for line in each.lines]
    all_qos = ",".join(line.split()[2] for each in places for line in each.qos)
    accounts = f"add qos {all_qos}\nadd account physics QOS=normal,{all_qos}\n"
    accounts += f"add user {generate.USER} Account=physics"
    batches = [[any_request.request(chance, each) for each in places] for _ in range(rounds)]
    trials = [
        [
            Trial("sbatch" if {"array", "batch"} & each.keys() else chance.choice(COMMANDS), each)
            for each in batch
        ]
        for batch in batches
    ]
    made = gated_cluster(GATE, conf=settings + lines, files=files)
    with accounted(made, enforce, accounts) as cluster:
        set_up(cluster, places)
        hosts = judging_hosts(cluster)
        for number, together in enumerate(trials):
            run_together(cluster, hosts[number % 2], together, [])
        ask_gate(cluster, [trial for together in trials for trial in together])
    common = " ".join([enforce, *settings[:-4], *re.findall("explicit", files["gres.conf"])[:1]])
    return {
        each.island.name: (
            [common, *each.island.lines, *each.qos, *each.accounts[1::2], each.reservation or ""],
            list(own),
        )
        for each, *own in zip(places, *trials, strict=True)
    }


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=[pytest.mark.full] if seed > 1 else [])
        for seed in range(len(any_cluster.SELECTIONS))
    ],
)
def test_no_job_that_starts_is_called_impossible_under_any_setting(seed: int, full: bool) -> None:
    """At full size, the twelve clusters together judge over 5,000 requests."""
    rounds = 5 if full else 2
    counts: Counter[str] = Counter()
    for settings, trials in any_trials(seed, rounds).values():
        for trial in trials:
            counts[trial.outcome] += 1
            if trial.outcome in ("CRIED WOLF", "missed"):
                print(f"{trial.outcome}:", *filter(None, settings), trial, sep="\n")
    print("counts:", dict(counts))
    assert not counts["CRIED WOLF"]
    assert counts["invalid"] < rounds * 25
    assert min(counts["starts"], counts["called impossible"]) > rounds * 4
