"""One round: install a policy, submit jobs, update them, and judge what Slurm has queued."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from harness import Cluster, slurm_release
from harness.records import parse_record
from support.spolicy_tools import spolicy_json

from . import requests
from .facts import MEMORY, Options, Record, from_options, from_record
from .policies import Policy, generate_policy
from .requests import Request
from .routes import Routes
from .site import PARTITIONS, USERS

SUBMISSIONS = ["plugin", "bare", "forged", "rest"]
# slurmrestd 23.02 sends no update without slurmdbd.
UPDATES = ["scontrol"] if slurm_release() == (23, 2) else ["scontrol", "rest update"]
_JOBS_IN_A_ROUND = 20
_UPDATES_OF_A_JOB = 2
_SHOWN = re.compile(
    r"Partition|Account|QOS|TimeLimit|Num\w+|CPUs/Task|(Req)?TRES|Min(CPUs|Mem)\w+|\w*Tres\w*"
    r"|Licenses|Features|ArrayTaskId|OverSubscribe|Exclusive|Nice"
)


@dataclass(frozen=True)
class Failure:
    kind: str
    details: str


@dataclass
class Tally:
    outcomes: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By route: "sent", "accepted", "refused" by a rule, and "plainly within" the rules."""
    rules: Counter[str] = field(default_factory=Counter)
    """How many there were, "in all" and "promised" to hold."""
    refusing_rules: set[str] = field(default_factory=set)
    failures: list[Failure] = field(default_factory=list)

    @property
    def cases(self) -> int:
        return sum(self.outcomes[route, "sent"] for route in SUBMISSIONS + UPDATES)


@dataclass
class Case:
    """A job, and the last request for it."""

    name: str
    user: str
    route: str = ""
    request: Request = field(default_factory=lambda: Request(None, set()))
    said: str = ""
    history: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    given: set[str] = field(default_factory=set)
    options: Options | None = None
    """Those of a plain job after the rewrites, until an update changes it."""

    def note(self, route: str, request: Request, said: str) -> None:
        self.route, self.request, self.said = route, request, said
        self.history.append(f"{route} as {self.user}: {request}")


def _replace_file(path: Path, text: str) -> None:
    new = path.with_suffix(".new")
    new.write_bytes(text.encode())
    new.chmod(0o644)
    new.replace(path)


def _shown(record: Record) -> str:
    return " ".join(
        f"{name}={text[:60]}" for name, text in record.items() if _SHOWN.fullmatch(name)
    )


class Round:
    def __init__(self, cluster: Cluster, routes: Routes, tally: Tally, seed: str) -> None:
        self._cluster, self._routes, self._tally, self._seed = cluster, routes, tally, seed
        self._chance = Random(seed)
        self._policy = generate_policy(self._chance)
        self._promised: set[str] = set()

    def run(self) -> None:
        self._install(self._policy)
        cases = [self._submit(f"{self._seed}-{number}") for number in range(_JOBS_IN_A_ROUND)]
        queue = self._queue()
        cases = [case for case in cases if self._judge_submission(case, queue[case.name])]
        for _ in range(_UPDATES_OF_A_JOB):
            for case in cases:
                self._update(case)
            queue = self._queue()
            cases = [case for case in cases if self._judge_update(case, queue[case.name])]
        self._cluster.admin.run("scancel --state=PENDING", check=True)

    def _install(self, policy: Policy) -> None:
        server = self._cluster.server
        files = {name: texts for rule in policy.rules for name, texts in rule.files.items()}
        for name, (text, _) in files.items():
            _replace_file(server.etc / name, text)
        _replace_file(server.policy, policy.text())
        checked = spolicy_json(server, f"check --controller {server.policy}", 0)
        for name, (_, text) in files.items():
            _replace_file(server.etc / name, text)
        listed = checked["client_only"] | checked["partly_judged"]
        self._promised = {r.name for r in policy.rules if r.must_hold or r.name not in listed}
        self._tally.rules.update({"in all": len(policy.rules), "promised": len(self._promised)})

    def _queue(self) -> defaultdict[str, list[Record]]:
        listing = self._cluster.admin.run("scontrol show job", check=True).stdout
        queue = defaultdict(list)
        for text in listing.split("\n\n"):
            if f"JobName={self._seed}-" in text:
                record = parse_record(text)
                queue[record["JobName"]].append(record)
        return queue

    def _submit(self, name: str) -> Case:
        chance = self._chance
        case = Case(name, chance.choice(USERS))
        route = chance.choice(SUBMISSIONS)
        if route == "rest":
            request = requests.rest_request(chance)
            case.note(route, request, self._routes.rest(case.user, name, request))
            return case
        request = requests.sbatch_request(chance)
        if route == "forged":
            mark = requests.forged_mark(chance, request.given)
            request = replace(request, env={**request.env, "MARK": mark})
        case.note(route, request, self._routes.sbatch(route, case.user, name, request))
        return case

    def _update(self, case: Case) -> None:
        job_id = case.records[0]["JobId"]
        is_plain = self._chance.random() < (0.25 if case.options is None else 0.6)
        if self._chance.random() < 0.7 or "rest update" not in UPDATES:
            request = requests.scontrol_request(self._chance, is_plain)
            case.note("scontrol", request, self._routes.scontrol(case.user, job_id, request))
        else:
            request = requests.rest_update_request(self._chance, is_plain)
            case.note("rest update", request, self._routes.rest_update(case.user, job_id, request))

    def _judge_submission(self, case: Case, records: list[Record]) -> bool:
        """Whether the job is queued and within the rules, so that it can be updated."""
        typed = case.request.plain
        is_within = typed is not None and self._policy.allows_submission(case.user, typed)
        case.records, case.given = records, set(case.request.given)
        case.options = None if typed is None else self._policy.rewritten(case.user, typed)
        self._count(case, is_accepted=bool(records), is_within=is_within)
        if is_within and not records:
            self._fail(case, "a good job was refused")
        return bool(records) and self._rules_hold(case)

    def _judge_update(self, case: Case, records: list[Record]) -> bool:
        assert records, case
        is_within = self._is_plainly_within(case)
        is_changed = [*map(_stable, records)] != [*map(_stable, case.records)]
        if is_changed:
            case.given |= {"update"} | _taken(case.request.given, case.records[0], records[0])
            case.records, case.options = records, None
        self._count(case, is_accepted=is_changed, is_within=is_within)
        if is_within and _rules_named(case.said):
            self._fail(case, "a good update was refused")
        if not is_changed:
            case.history.pop()
        return not is_changed or self._rules_hold(case)

    def _is_plainly_within(self, case: Case) -> bool:
        """It must be so whether the job keeps what it got by default, or gets new defaults."""
        change = case.request.plain
        if change is None or case.options is None:
            return False
        before = from_options(case.user, case.options, case.given)
        kept = {"time": before.time, "qos": before.qos, "account": before.account}
        kept |= {"ntasks": case.options.get("ntasks", before.nodes), "nodes": before.nodes}
        record = from_record(case.records[0], case.given)[0]
        kept |= {name: size for name, size in record.fields.items() if name in MEMORY}
        for options in (case.options, {**kept, **case.options}):
            after = {n: v for n, v in options.items() if not (n in MEMORY and MEMORY & set(change))}
            after |= change
            if after.get("ntasks", 99) < after.get("nodes", 1):
                return False
            if not self._policy.allows(from_options(case.user, after, set(after))):
                return False
        return self._policy.allows(before)

    def _rules_hold(self, case: Case) -> bool:
        jobs = [job for record in case.records for job in from_record(record, case.given)]
        is_new = case.route in SUBMISSIONS
        broken = {name for job in jobs for name in self._policy.broken_by(job, is_new=is_new)}
        if names := sorted(broken & self._promised):
            self._fail(case, f"{'a job' if is_new else 'an update'} got past {', '.join(names)}")
        return not broken

    def _count(self, case: Case, *, is_accepted: bool, is_within: bool) -> None:
        refusing = set() if is_accepted else _rules_named(case.said)
        self._tally.refusing_rules |= refusing
        outcomes = {"sent": True, "accepted": is_accepted, "refused": bool(refusing)}
        for outcome, is_so in (outcomes | {"plainly within": is_within}).items():
            self._tally.outcomes[case.route, outcome] += is_so

    def _fail(self, case: Case, kind: str) -> None:
        lines = [f"round {self._seed}", self._policy.text().rstrip(), *case.history]
        lines += [text for rule in self._policy.rules for _, text in rule.files.values()]
        lines += [*map(_shown, case.records), case.said.strip()[:800]]
        self._tally.failures.append(Failure(kind, "\n".join(lines)))


def _rules_named(said: str) -> set[str]:
    return set(re.findall(r"\[(rule-[\w-]+)\]", said))


def _stable(record: Record) -> Record:
    return {name: text for name, text in record.items() if not name.endswith(("Time", "Eval"))}


def _taken(given: set[str], before: Record, after: Record) -> set[str]:
    """Slurm may take only a part of an update, and the rest then does not count as given."""
    shown_in = {"time": "TimeLimit", "nodes": "NumNodes", "node-range": "NumNodes"}
    shown_in |= {"mem": "MinMemoryNode", "mem-per-cpu": "MinMemoryCPU", "gres": "TresPerNode"}
    shown_in |= {"cpus-per-task": "CPUs/Task"}
    ignored = {name for name, shown in shown_in.items() if before.get(shown) == after.get(shown)}
    job = from_record(after, given)[0]
    if before["Partition"] != after["Partition"]:
        # A job with no time shows its partition's limit.
        limits = {PARTITIONS[name].max_time for name in after["Partition"].split(",") if name}
        ignored |= {"time"} if job.time in limits else set()
    return given - ignored
