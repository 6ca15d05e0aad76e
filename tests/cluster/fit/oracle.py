"""Submits requests for real, and records what Slurm did and what the plugin said."""

import contextlib
import re
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass

from harness import Client, Cluster, wait_for

from .generate import USER, Options

# A job that one pass of the scheduler leaves waiting may yet start in the next, or by backfill.
SETTLES = 2.2
REFUSED = "submission failed|submit/allocate failed|Unable to allocate|has been revoked"


@dataclass
class Trial:
    command: str
    options: Options
    after: "Trial | None" = None  # The one whose hint it follows.
    printed: str = ""
    # "starts", "refused", the reason that it waits, or "invalid" for a line that the command itself
    # refuses, with a reason of its own.
    fate: str = ""

    @property
    def islands(self) -> set[str]:
        return {name.split("-")[0] for name in str(self.options["partition"]).split(",")}

    @property
    def words(self) -> list[str]:
        typed = [f"--{name}={text}" if text else f"--{name}" for name, text in self.options.items()]
        return [self.command, *typed, *(["--wrap=true"] if self.command == "sbatch" else ["true"])]

    @property
    def called_impossible(self) -> bool:
        return "[would-never-start]" in self.printed

    @property
    def outcome(self) -> str:
        if self.fate == "invalid":
            return "invalid"
        if self.fate == "starts":
            return "CRIED WOLF" if self.called_impossible else "starts"
        if self.called_impossible:
            return "called impossible"
        return "explained once refused" if self.cause else "missed"

    @property
    def cause(self) -> str | None:
        """What the user reads last: the note after a refusal, or else the rule's warning."""
        found = re.findall(
            r"^\w+: (?:note: (.*)|warning: (.*) \[would-never-start\])$", self.printed, re.M
        )
        return "".join(found[-1]) if found else None

    def following_hint(self) -> "Trial | None":
        hints = re.findall(r"^  hint: (.*)\.$", self.printed.split(str(self.cause))[-1], re.M)
        if not hints:
            return None
        used, _, removed = (
            hints[0]
            .split(", or ")[0]
            .removesuffix(" or less")
            .replace("Remove", "remove")
            .partition("remove")
        )
        options = dict(self.options)
        for word in shlex.split(used):
            if word.startswith("--"):
                name, _, text = word[2:].rstrip(",").partition("=")
                options[name] = text
        for name in re.findall(r"--([\w-]+)", removed):
            del options[name]
        return Trial(self.command, options, self)

    def __str__(self) -> str:
        return f"{shlex.join(self.words)}\n    -> {self.fate}\n{self.printed}"


def _fates(cluster: Cluster) -> dict[str, str]:
    listed = cluster.admin.run("squeue -h -o '%j %t %r'", check=True).stdout.splitlines()
    rows = (line.split(maxsplit=2) for line in listed)
    # An array starts if any of its tasks does, so those rows come last.
    ordered = sorted(rows, key=lambda row: row[1] != "PD")
    return {name: reason if state == "PD" else "starts" for name, state, reason in ordered}


def run_together(
    cluster: Cluster, client: Client, trials: Sequence[Trial], drained: Sequence[str]
) -> None:
    """Each needs an island to itself. Some nodes are drained while the plugin judges the jobs.

    Those must never have had a job. Slurm would wait for such a node to respond, and it cannot.
    """
    update = ["scontrol", "update", f"NodeName={','.join(drained)}"]
    if drained:
        cluster.admin.run([*update, "State=DRAIN", "Reason=trial"], check=True)
    with contextlib.ExitStack() as stack:
        running = {}
        for number, trial in enumerate(trials):
            words = [trial.command, f"--job-name={number}", *trial.words[1:]]
            running[str(number)] = stack.enter_context(client.start(words, user=USER))
            stack.callback(running[str(number)].kill)

        def all_are_sent() -> bool:
            listed = _fates(cluster)
            return all(name in listed or each.poll() is not None for name, each in running.items())

        wait_for(all_are_sent, "the submissions", 120)
        if drained:
            cluster.admin.run([*update, "State=RESUME"], check=True)
        time.sleep(SETTLES)
        fates = _fates(cluster)
        cluster.admin.run(f"scancel --quiet --user={USER}")
        for trial, (name, process) in zip(trials, running.items(), strict=True):
            process.kill()
            trial.printed = process.communicate()[1].decode()
            was_sent = re.search(REFUSED, trial.printed)
            trial.fate = fates.get(name, "refused" if was_sent else "invalid")
    wait_for(lambda: not _fates(cluster), "the jobs to end", 120)
