"""Submits a job twice, rewritten by the plugin and typed to bare Slurm, and takes down each."""

import re
from dataclasses import dataclass, field

from harness import HOST, SLURM, Client, Cluster, plugin_line, wait_for
from harness.records import parse_records

from support.plugin_tools import variables, wait_until_idle

# What differs between any two submissions, or between their two hosts.
UNSTABLE_FIELDS = re.compile(
    r"\w*JobId|HetJobIdSet|SLUID|(Submit|Eligible|Accrue|Start|End|Run|PreemptEligible)Time"
    r"|LastSchedEval|Scheduler|AllocNode:Sid|Sid|SubmitLine|JobState|Reason"
)
UNSTABLE_VARIABLES = re.compile(
    r"SLURM_(CONF|JOB_?ID|\w*SLUID|\w*PORTS?|TASK_PID|JOB_(START|END)_TIME|JOB_GPUS|STEP_GPUS"
    r"|PMI2_\w+)(_\w+_GROUP_\d)?|\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK|PMI_\w+"
)

# Only the first task reports, to a file, since options redirect and label the output.
REPORT = """#!/bin/sh
[ "${{SLURM_PROCID:-0}}" = 0 ] || exit 0
/usr/bin/env > {work}/environment
SLURM_CONF={conf} {slurm}/bin/scontrol show job "$SLURM_JOB_ID" > {work}/record
"""


@dataclass(frozen=True)
class Job:
    command: str
    options: str = ""
    directives: str = ""
    env: dict[str, str] = field(default_factory=dict)
    script: str = "file"
    queued_by: str = "--hold"


@dataclass(frozen=True)
class Outcome:
    messages: str
    records: list[dict[str, str]]
    environment: dict[str, str]


class Bench:
    """Two hosts that work in one folder: one with the plugin, and one without."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.ours = cluster.client(plugin_line("on_error=reject"))
        self.bare = cluster.client()
        self.work = self.ours.work
        self.ours.write(
            "report", REPORT.format(slurm=SLURM, work=self.work, conf=self.bare.slurm_conf)
        )
        files = {"this-host": f"{HOST}\n", "other-host": "c1\n"}
        for name, text in (files | {"exported-a": "A=1\0", "exported-b": "B=2\0"}).items():
            self.ours.write(name, text)

    def rewritten(self, job: Job, edits: str) -> Outcome:
        self.ours.write_policy(f'[[rule]]\nname = "edit"\n{edits}')
        return self._submit(self.ours, job)

    def typed(self, job: Job) -> Outcome:
        return self._submit(self.bare, job)

    def _submit(self, client: Client, job: Job) -> Outcome:
        script = f"#!/bin/sh\n{job.directives}\ntrue\n"
        self.ours.write("job.sh", script)
        operand = {"file": f"{self.work}/job.sh", "wrap": "--wrap true", "pipe": ""}[job.script]
        if job.command == "sbatch":
            line = f"sbatch {job.queued_by} {job.options} {operand}"
        else:
            wait_until_idle(self.cluster)
            line = f"{job.command} {job.options} {self.work}/report"
        env = {"HOME": str(self.work), **job.env}
        result = client.run(line, env=env, cwd=self.work, input=script, check=True, timeout=30)
        if job.command == "sbatch":
            records, environment = self._batch_job(result.job_id)
        else:
            records = parse_records(self._take("record"))
            environment = variables(self._take("environment"))
        return Outcome(
            re.sub(r"\d+", "N", _without_waiting(result.stdout + result.stderr)),
            [_stable(record, UNSTABLE_FIELDS, record["JobId"]) for record in records],
            _stable(environment, UNSTABLE_VARIABLES, records[0]["JobId"]),
        )

    def held(self, client: Client, line: str, components: int) -> list[dict[str, str]]:
        """The records of an interactive job that the one real node could not run."""
        before = len(self.cluster.job_ids())
        with client.start(line, cwd=self.work) as process:
            try:
                wait_for(lambda: len(self.cluster.job_ids()) == before + components, line, 20)
                records = self.cluster.show("job", self.cluster.job_ids()[before])
            finally:
                process.kill()
        return [_stable(record, UNSTABLE_FIELDS, record["JobId"]) for record in records]

    def _take(self, name: str) -> str:
        text = (self.work / name).read_text()
        (self.work / name).unlink()
        return text

    def _batch_job(self, job_id: int) -> tuple[list[dict[str, str]], dict[str, str]]:
        """The environment as the controller keeps it: a count, then strings that end in NUL."""
        [saved] = self.cluster.folder.glob(f"state/hash.*/job.{job_id}/environment")
        entries = saved.read_bytes()[4:].decode().replace("\0", "\n")
        return self.cluster.show("job", job_id), variables(entries)


def _without_waiting(messages: str) -> str:
    waiting = "Pending job|queued and waiting|has been allocated|Waiting for resource|are ready"
    waiting += "|has been revoked"
    return "".join(line for line in messages.splitlines(True) if not re.search(waiting, line))


def _stable(items: dict[str, str], unstable: re.Pattern[str], job_id: str) -> dict[str, str]:
    return {
        # Each job's priority is one less than the last one's.
        name: re.sub(rf"(?<=slurm-){job_id}|^429\d{{7}}$", "N", text)
        for name, text in items.items()
        if not unstable.fullmatch(name)
    }
