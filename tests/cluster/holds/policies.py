"""Generated policies. Each rule has its text, and beside it what the manual says that it means."""

import math
import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from .facts import MEMORY, Job, Options, from_options
from .site import ACCOUNTS, PARTITIONS, QOS, USERS

Test = Callable[[Job], bool]


@dataclass(frozen=True)
class Condition:
    text: str = ""
    holds: Test = lambda _: True


@dataclass(frozen=True)
class Rule:
    kind: str
    text: str
    holds: Test
    """Whether a job is as the rule wants it. For a rewrite, that is the job after it."""
    rewrite: Callable[[Options], Options] | None = None
    option: str = ""
    """The one that it rewrites."""
    at_submission: Test = lambda _: True
    """What a default promises. An update may change it later."""
    has_no_answer: Test = lambda _: False
    """The site's data for this job is broken, so only `must_hold` says what happens."""
    table: str = ""
    files: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Each file's text when the policy is checked, and what a cron job then replaces it with."""
    when: Condition = Condition()
    must_hold: bool = False

    @property
    def name(self) -> str:
        return f"rule-{self.kind}"


def _limit(fact: str, bounds: list[int], value: Callable[[Job], float]) -> Callable[[Random], Rule]:
    def make(chance: Random) -> Rule:
        most = chance.choice(bounds)
        unit = "M" if fact == "mem" else ""
        text = chance.choice(
            [
                f'limit.{fact} = {{ max = "{most}{unit}" }}',
                f'forbid.{fact} = {{ above = "{most}{unit}" }}',
            ]
        )
        text = text if fact.endswith(("time", "mem")) else text.replace('"', "")
        kind = re.sub(r"[._]", "-", fact.replace("--", "typed-"))
        return Rule(kind, text, lambda job: value(job) <= most)

    return make


def _one_of(fact: str, names: list[str]) -> Callable[[Random], Rule]:
    def make(chance: Random) -> Rule:
        banned = chance.choice(names)
        allowed = [name for name in names if name != banned]
        text = chance.choice([f'forbid.{fact} = "{banned}"', f"require.{fact} = {allowed}"])
        return Rule(fact, text, lambda job: getattr(job, fact) != banned)

    return make


def _needs_gpu(_: Random) -> Rule:
    text = 'require = [{ gpus = true }, { partition = ["cpu", "short", "long", "bigmem"] }]'
    return Rule("needs-gpu", text, lambda job: job.gpus > 0 or job.partition != "gpu")


def _lua(_: Random) -> Rule:
    """The expression raises an error on a comment that is no number."""
    text = 'require.lua = "tonumber(job.comment or 0) < 1000"'
    return Rule("lua", text, lambda job: bool(re.fullmatch(r"\d{0,3}", job.comment)))


def _regex(_: Random) -> Rule:
    text = 'limit.comment = { regex = "[0-9]+" }'
    return Rule("regex", text, lambda job: bool(re.fullmatch(r"[0-9]*", job.comment)))


def _partition_table(chance: Random) -> Rule:
    gpu, big, other = (chance.choice([30, 120, 1440]) for _ in range(3))
    table = f"""\
[table.limits]
key = "partition"
columns = {{ time = "time" }}
rows."*" = {{ time = {other} }}
rows."big*" = {{ time = {big} }}
rows.gpu = {{ time = {gpu} }}
rows.short = {{}}
"""
    most = {"gpu": gpu, "bigmem": big, "short": math.inf}
    text = 'limit.time = { max = "{limits.time}" }'
    return Rule("table", text, lambda job: job.time <= most.get(job.partition, other), table=table)


def _budget(chance: Random) -> Rule:
    fact = chance.choice(["cpu", "cpu", "gpu", "node"])
    left = {account: chance.choice([0, 4, 20, 100, 1000]) for account in ACCOUNTS}
    cells = {account: str(hours) for account, hours in left.items()}
    later = {account: cell + chance.choice(["", "", ".5"]) for account, cell in cells.items()}
    broken = chance.choice([*ACCOUNTS, "closed", "closed", None, None])
    if broken:
        later[broken] = "n/a"
    end = chance.choice(["\n", "\r\n"])
    first, second = (
        end.join(["Account,Hours left", *map(",".join, rows.items()), ""])
        for rows in (cells, later)
    )
    name = f"bank-{chance.getrandbits(48):x}.csv"
    return Rule(
        "budget",
        f'limit.{fact}_hours = {{ max = "{{bank.hours_left}}" }}',
        lambda job: job.hours(getattr(job, f"{fact}s")) <= left[job.account],
        has_no_answer=lambda job: job.account == broken,
        table=f'[table.bank]\nkey = "account"\ncolumns.hours_left = "count"\nfile = "{name}"\n',
        files={name: (first, second)},
    )


_CHECKS = [
    _limit("time", [60, 120, 1440], lambda job: job.time),
    _limit("--time", [60, 120, 1440], lambda job: job.time if "time" in job.given else 0),
    _limit("nodes", [1, 2, 3], lambda job: job.nodes),
    _limit("cpus", [2, 4, 8, 40], lambda job: job.cpus),
    _limit("mem", [2048, 4096, 16384], lambda job: job.mem),
    _limit("gpus", [1, 2, 4], lambda job: job.gpus),
    _limit("gpus_per_node", [1, 2], lambda job: job.gpus_per_node),
    _limit("licenses.matlab", [1, 2], lambda job: job.licenses.get("matlab", 0)),
    _limit("array_size", [3, 10], lambda job: job.array_size),
    _one_of("partition", list(PARTITIONS)),
    _one_of("account", ACCOUNTS),
    _one_of("qos", QOS),
    _needs_gpu,
    _lua,
    _regex,
    _partition_table,
    _budget,
    _budget,
]


def _cap(option: str, most: int, written: str) -> Rule:
    def rewrite(options: Options) -> Options:
        return {**options, option: min(options[option], most)} if option in options else options

    def holds(job: Job) -> bool:
        return option not in job.given or job.fields.get(option, 0) <= most

    return Rule(f"cap-{option}", f"cap.--{option} = {written}", holds, rewrite, option)


def _set(option: str, value: str) -> Rule:
    return Rule(
        f"set-{option}",
        f'set.--{option} = "{value}"',
        lambda job: getattr(job, option) == value,
        lambda options: {**options, option: value},
        option,
    )


def _default(option: str, value: Any, written: str) -> Rule:
    rivals = MEMORY if option in MEMORY else {option}
    return Rule(
        f"default-{option}",
        f'default.--{option} = "{written}"',
        lambda _: True,
        lambda options: options if rivals & options.keys() else {**options, option: value},
        option,
        at_submission=lambda job: bool(rivals & job.given) or getattr(job, option) == value,
    )


def _unset(option: str, is_there: Callable[[Job], object]) -> Rule:
    return Rule(
        f"unset-{option}",
        f'unset = ["--{option}"]',
        lambda job: not is_there(job),
        lambda options: {name: value for name, value in options.items() if name != option},
        option,
    )


_REWRITES = [
    _cap("time", 45, "45"),
    _cap("time", 600, '"10:00:00"'),
    _cap("mem", 4096, '"4G"'),
    _cap("mem-per-cpu", 4000, '"4000M"'),
    _cap("nodes", 2, "2"),
    _cap("cpus-per-task", 2, "2"),
    _cap("gres", 2, '"gpu:2"'),
    _set("qos", "low"),
    _set("account", "bio"),
    _set("partition", "long"),
    _set("comment", "7"),
    _default("time", 30, "30"),
    _default("time", 30, "0:30:00"),
    _default("mem", 1024, "1G"),
    _default("qos", "high", "high"),
    _default("partition", "bigmem", "bigmem"),
    _unset("nice", lambda job: job.nice),
    # Those of --tres-per-task, which is another option, show in the same field.
    _unset("licenses", lambda job: job.licenses and "licenses-per-task" not in job.fields),
    Rule(
        "add-constraint",
        'add.--constraint = "ib"',
        lambda job: "ib" in job.features,
        lambda options: {**options, "constraint": options.get("constraint", "") + "&ib"},
        "constraint",
    ),
    Rule(
        "add-licenses",
        'add.--licenses = "ansys"',
        lambda job: "ansys" in job.licenses,
        lambda options: {**options, "licenses": {"ansys": 1, **options.get("licenses", {})}},
        "licenses",
    ),
]


def _condition(chance: Random, facts: Set[str], keys: tuple[str, ...]) -> Condition:
    fact = chance.choice(sorted(facts))
    names = {"partition": list(PARTITIONS), "account": ACCOUNTS, "qos": QOS}.get(fact, USERS)
    chosen = chance.sample(names, len(names) // 2)
    key = chance.choice(keys)
    attribute = "user" if fact == "groups" else fact
    return Condition(
        f"{key}.{fact} = {chosen}",
        lambda job: (getattr(job, attribute) in chosen) == (key == "when"),
    )


# No job has such a project, but some have a very long one.
_NEVER_LIFTED = Condition('unless.--site-project = { regex = "free[0-9]+" }')
_PROJECT = '[option.project]\nvalue = "CODE"\nhelp = "the project"\n'


@dataclass(frozen=True)
class Exemption:
    when: Condition
    rules: list[str] | None
    """None stands for every check."""

    def lifts(self, rule: Rule, job: Job) -> bool:
        named = not rule.rewrite if self.rules is None else rule.name in self.rules
        return named and self.when.holds(job)


@dataclass(frozen=True)
class Policy:
    rules: list[Rule]
    exemptions: list[Exemption]

    def text(self) -> str:
        parts = [_PROJECT, *(rule.table for rule in self.rules)]
        for rule in self.rules:
            lines = ["[[rule]]", f'name = "{rule.name}"', rule.when.text, rule.text]
            parts += ["\n".join(filter(None, [*lines, "must_hold = true" * rule.must_hold])) + "\n"]
        for number, each in enumerate(self.exemptions):
            lifted = each.rules or "true"
            parts += [f'[[rule]]\nname = "lift-{number}"\n{each.when.text}\nexempt = {lifted}\n']
        return "".join(parts)

    def applies(self, rule: Rule, job: Job) -> bool:
        return rule.when.holds(job) and not any(each.lifts(rule, job) for each in self.exemptions)

    def broken_by(self, job: Job, *, is_new: bool) -> set[str]:
        def is_broken(rule: Rule) -> bool:
            if rule.has_no_answer(job):
                return rule.must_hold
            return not rule.holds(job) or (is_new and not rule.at_submission(job))

        return {rule.name for rule in self.rules if self.applies(rule, job) and is_broken(rule)}

    def allows(self, job: Job) -> bool:
        return not any(
            self.applies(rule, job) and (rule.has_no_answer(job) or not rule.holds(job))
            for rule in self.rules
        )

    def rewritten(self, user: str, typed: Options) -> Options:
        options = typed
        for rule in self.rules:
            if rule.rewrite and self.applies(rule, from_options(user, options, set(typed))):
                options = rule.rewrite(options)
        return options

    def allows_submission(self, user: str, typed: Options) -> bool:
        job = from_options(user, self.rewritten(user, typed), set(typed))
        as_typed = from_options(user, typed, set(typed))
        return self.allows(job) and all(
            rule.holds(as_typed) for rule in self.rules if rule.kind == "typed-time"
        )


def generate_policy(chance: Random) -> Policy:
    """No two rules rewrite one option, and no rewrite depends on a fact that another changes."""
    rewrites = {rule.option: rule for rule in chance.sample(_REWRITES, chance.randint(0, 3))}
    checks = [make(chance) for make in chance.sample(_CHECKS, chance.randint(2, 4))]
    steady = {"user", "groups", "partition", "account"} - rewrites.keys()
    rules = []
    for rule in [*rewrites.values(), *{rule.kind: rule for rule in checks}.values()]:
        facts = steady if rule.rewrite else {"user", "partition", "account", "qos"}
        when = chance.choices(
            [Condition(), _condition(chance, facts, ("when", "unless")), _NEVER_LIFTED], [10, 9, 1]
        )[0]
        must_hold = chance.random() < 0.5 and when is not _NEVER_LIFTED
        rules.append(replace(rule, when=when, must_hold=must_hold))
    exemptions = [
        Exemption(
            _condition(chance, steady, ("when",)),
            chance.choice([None, [rule.name for rule in chance.sample(rules, 1)]]),
        )
        for _ in range(chance.choice([0, 0, 1, 1, 2]))
    ]
    return Policy(rules, exemptions)
