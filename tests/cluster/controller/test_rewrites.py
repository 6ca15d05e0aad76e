"""A job that no plugin has seen gets what the plugin would give it."""

import json
import random
import re
from collections.abc import Callable, Iterator
from typing import Any

import pytest
from harness import CHECKOUT, USER, Cluster, Result, plugin_line, slurm_release, wait_for
from support.gated import gate_log, gated_cluster, refused_by, rule, rules_in, shim
from support.gated_requests import generate
from support.plugin_tools import HERE, variables
from support.rest_api import post, post_job
from support.rewrite_bench import UNSTABLE_FIELDS
from support.rewrite_cases import VALUES
from support.spolicy_tools import spolicy_json

OFF = "site.rewrite_in_controller = false\n"
TABLE = (CHECKOUT / "spank/job_desc/field_table.cpp").read_text()
OPTIONS = [*re.findall(r'^    \{"([a-z-]+)", (?!.* unread)', TABLE, re.MULTILINE), "gpus-per-node"]
API_ONLY = ("cpus-per-tres", "mem-per-tres", "tres-per-job", "tres-per-socket")
OPTIONS = [each for each in OPTIONS if each not in API_ONLY]
if slurm_release() < (23, 2):
    OPTIONS = [each for each in OPTIONS if each not in ("extra", "tres-per-task")]
CASES = VALUES | {
    "nodes": ("3-4", "2"),
    "reservation": ("one", "two"),
    "begin": ("2035-01-01", "2036-02-02"),
}
# What Slurm needs beside an option.
BESIDE = dict.fromkeys(["cpus-per-gpu", "mem-per-gpu", "ntasks-per-gpu"], "--gpus=2") | {
    "gpus-per-socket": "--sockets-per-node=1",
    "gpus-per-task": "--ntasks=2",
    "batch": "--constraint=intel&el9",
    "time-min": "--time=60",
}
# The record differs in these between any two jobs, or between any two clients.
OWN = re.compile(r"Priority|Command|WorkDir|StdIn|SubmitLine|ArrayJobId|Cron\w*")
Job = dict[str, str]


class Site:
    """A controller with the gate, and a host with the plugin. Each has the policy or has none."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.host = cluster.client(plugin_line("on_error=reject"))
        self.bare = cluster.client()

    def install(self, controller: str, plugin: str = "") -> None:
        self.cluster.server.write_policy(controller)
        self.host.write_policy(plugin)

    def job(self, send: Callable[[], object]) -> Job | None:
        """The record and the saved SLURM_* variables of the job that `send` makes, if any."""
        before = set(self.cluster.job_ids())
        send()
        if not (added := set(self.cluster.job_ids()) - before):
            return None
        return self.record(min(added))

    def record(self, job_id: int) -> Job:
        record = self.cluster.job(job_id)
        job = {
            name: re.sub(rf"(?<=slurm-){job_id}", "N", text)
            for name, text in record.items()
            if not UNSTABLE_FIELDS.fullmatch(name) and not OWN.fullmatch(name)
        }
        job["held"] = str(record["Priority"] == "0")
        job["begin"] = record["EligibleTime"][:10] if record["EligibleTime"] > "203" else ""
        for saved in self.cluster.folder.glob(f"state/hash.*/job.{job_id}/environment"):
            exported = variables(saved.read_bytes()[4:].decode().replace("\0", "\n"))
            job |= {
                f"${name}": text
                for name, text in exported.items()
                if not re.match("SLURM_(CONF|SPANK_POLICY_)|HOME", name)
            }
        return job

    def sbatch(self, options: str, *, plugin: bool) -> Job | None:
        host = self.host if plugin else self.bare
        result = host.run(f"sbatch {options} --wrap true", cwd=self.bare.work)
        return self.record(result.job_id) if result.returncode == 0 else None

    def interactive(self, line: str, *, plugin: bool) -> Job | None:
        before = self.cluster.job_ids()
        with (self.host if plugin else self.bare).start(line, cwd=self.bare.work) as process:
            try:
                wait_for(lambda: process.poll() or self.cluster.job_ids() != before, line, 20)
                added = set(self.cluster.job_ids()) - set(before)
                return None if process.poll() else self.record(min(added))
            finally:
                process.kill()

    def scrontab(self, options: str) -> Job | None:
        table = self.bare.write("table", f"#SCRON {options}\n0 0 1 1 * true\n")
        job = self.job(lambda: self.bare.run(["scrontab", table]))
        self.bare.run("scrontab -r")
        return job


@pytest.fixture(scope="module")
def site() -> Iterator[Site]:
    conf = ["ScronParameters=enable", "SelectTypeParameters=CR_Core_Memory", "DefMemPerCPU=100"]
    strict = 'site_policy.on_error = "reject"'
    with gated_cluster(own_lua=strict, conf=conf, slurmd=True) as cluster:
        for name, node in [("one", "c9"), ("two", "c10")]:
            cluster.admin.run(
                f"scontrol create reservation Reservation={name} Nodes={node} Users=-games "
                "StartTime=now+300days Duration=1-0",
                check=True,
            )
        yield Site(cluster)


def cases(options: list[str]) -> list[Any]:
    """Without --full, every fourth option."""
    return [
        pytest.param(each, marks=[pytest.mark.full] if at % 4 else [])
        for at, each in enumerate(options)
    ]


def edits_of(option: str) -> list[tuple[str, str]]:
    """What the user gives, and what the policy does."""
    own, ours = CASES[option]
    base = BESIDE.get(option, "")
    given = f"{base} --{option}" + (f"='{own}'" if own else "")
    value = json.dumps(ours) if ours else "true"
    edits = [
        (base, f"default.--{option} = {value}"),
        (given, f"default.--{option} = {value}"),
        (given, f"set.--{option} = {value}"),
        (given, f'unset = ["--{option}"]'),
    ]
    # Its CPUs arrive as those of --cpus-per-task.
    return edits[:-1] if option == "tres-per-task" else edits


def differences(ours: Job | None, theirs: Job | None) -> dict[str, tuple[str | None, str | None]]:
    if ours is None or theirs is None:
        return {} if ours is theirs else {"accepted": (str(bool(ours)), str(bool(theirs)))}
    return {
        name: (ours.get(name), theirs.get(name))
        for name in ours.keys() | theirs.keys()
        if ours.get(name) != theirs.get(name)
    }


@pytest.mark.parametrize("option", cases(OPTIONS))
def test_with_no_plugin_a_job_gets_the_same_record_and_variables(site: Site, option: str) -> None:
    queued = "--begin=2040-01-01" if option == "hold" else "-H"
    accepted = 0
    for given, edit in edits_of(option):
        site.install("", rule(edit))
        by_plugin = site.sbatch(f"{queued} {given}", plugin=True)
        site.install(rule(edit), rule(edit))
        for plugin in (False, True):
            by_gate = site.sbatch(f"{queued} {given}", plugin=plugin)
            assert not differences(by_plugin, by_gate), (given, edit, plugin)
        accepted += by_plugin is not None
    assert accepted >= 3


SEVERAL = [
    'cap.--time = "2:00:00"\ncap.--cpus-per-task = 2\ncap.--mem = "1G"',
    "cap.--ntasks = 4\ncap.--ntasks-per-node = 2",
    "cap.--nodes = 2",
    'cap.--gres = "gpu:1"\ncap.--gpus-per-node = 1\ncap.--gpus = 2',
    'default.--mem-per-cpu = "500M"\ndefault.--time = 30\ndefault.--job-name = "{user}"',
    'add.--constraint = "el9"\nadd.--licenses = "ansys"\nadd.--mail-type = "FAIL"',
    'add.--exclude = "c3"\nadd.--partition = "long"',
    'when.gpus = true\nunless.--partition = true\nset.--partition = "gpu"',
    'set.--mem-per-cpu = "{mem_per_cpu}"\nset.--comment = "{cpus} CPUs, {comment}"',
    'set.--gres = "gpu:a100:1"',
]


def hides_what_was_typed(line: str) -> bool:
    """sbatch would have sent the same by itself, or replaces it with a number from the GPUs."""
    is_one_node = " -N1 " in line or " -N" not in line
    fills_it = " -n4 " in line and "--ntasks-per-node=4" in line
    return bool(
        "-J wrap" in line
        or "--tres-per-task=cpu" in line
        or (is_one_node and fills_it and slurm_release() < (23, 2))
        or (re.search(r" -n\d", line) and "--ntasks-per-gpu" in line)
        or (re.search(r" -N\d-\d", line) and re.search(" (--gpus=|-G )", line))
    )


def test_generated_jobs_get_the_same_from_either_gate_and_from_both(site: Site, full: bool) -> None:
    chance = random.Random(5)
    lines = [line for line in generate(chance, 1500 if full else 100) if line.startswith("sbatch")]
    lines = [line for line in lines if not hides_what_was_typed(line)]
    found, changed = [], 0
    for line in lines:
        options = "-H" + line.removeprefix("sbatch").removesuffix("--wrap true")
        policy = rule(chance.choice(SEVERAL))
        site.install("", policy)
        if not (plain := site.sbatch(options, plugin=False)):
            continue
        by_plugin = site.sbatch(options, plugin=True)
        changed += by_plugin != plain
        site.install(policy, policy)
        for plugin in (False, True):
            if differ := differences(by_plugin, site.sbatch(options, plugin=plugin)):
                found.append(f"{options} | {policy.splitlines()[2:]} | {plugin}: {differ}")
    assert not found, f"{len(found)} of {len(lines)} differ:\n" + "\n".join(found[:40])
    assert changed > len(lines) / 6


@pytest.mark.parametrize("command", ["salloc", "srun"])
def test_an_interactive_job_gets_the_same_record(site: Site, command: str) -> None:
    line = f"{command} -H -t 5:00:00 -N2 -n8 -c4 --mem=2G --gres=gpu:2 --comment=x true"
    for edits in [each for each in SEVERAL if "--nodes" not in each]:
        site.install("", rule(edits))
        by_plugin = site.interactive(line, plugin=True)
        site.install(rule(edits), rule(edits))
        for plugin in (False, True):
            assert not differences(by_plugin, site.interactive(line, plugin=plugin)), edits


def check_against_plugin(
    site: Site, send: Callable[[], Job | None], options: str, edit: str
) -> bool:
    """Whether the rewrite shows. What the two clients differ in anyway is left out."""
    site.install("", rule(edit))
    plain, sent = site.sbatch(f"-H {options}", plugin=False), send()
    by_plugin = site.sbatch(f"-H {options}", plugin=True)
    if not (plain and sent and by_plugin):
        return False
    site.install(rule(edit))
    rewritten = send()
    assert rewritten, (options, edit, gate_log(site.cluster))
    own = differences(plain, sent).keys() - differences(plain, by_plugin).keys()
    # A client that sends no value for a field keeps that, where sbatch would have sent the default.
    found = {
        name: pair
        for name, pair in differences(by_plugin, rewritten).items()
        if name not in own
        and not (name == "MailUser" and "mail-type" in edit)  # It is the sender.
        and not (edit.startswith("unset") and name.startswith(("$", "Std", "JobName")))
    }
    assert not found, (options, edit)
    return plain != by_plugin


@pytest.mark.parametrize("option", cases([each for each in OPTIONS if each != "hold"]))
def test_a_job_from_the_rest_api_gets_the_same(site: Site, option: str) -> None:
    base, edit = edits_of(option)[0]
    needed = "".join(
        f"\ndefault.{name} = {json.dumps(value)}"
        for name, _, value in (each.partition("=") for each in base.split())
    )
    fields: dict[str, Any] = {"current_working_directory": str(site.bare.work)}

    def send() -> Job | None:
        return site.job(lambda: post_job(site.cluster, None, None, **fields))

    assert check_against_plugin(site, send, "", f"{needed}\n{edit}") or option in UNSEEN


# A record does not show these here, or shows the same without them.
UNSEEN = {"mail-user", "qos", "wckey", "requeue", "overcommit", "tmp", "batch", "prefer"}


def test_what_a_rest_client_gave_is_capped_and_routed(site: Site) -> None:
    edit = 'cap.--time = 60\ncap.--cpus-per-task = 2\ncap.--gres = "gpu:1"\nset.--partition = "gpu"'

    def send() -> Job | None:
        fields = {"cpus_per_task": 8, "current_working_directory": str(site.bare.work)}
        return site.job(lambda: post_job(site.cluster, 600, "gpu:4", **fields))

    assert check_against_plugin(site, send, "-t 600 -c 8 --gres=gpu:4", edit)


# Slurm decides these for a job that repeats.
NOT_FOR_SCRONTAB = ("hold", "begin", "array", "no-requeue")


@pytest.mark.program("scrontab")
@pytest.mark.parametrize(
    "option", cases([each for each in OPTIONS if each not in NOT_FOR_SCRONTAB])
)
def test_a_job_from_scrontab_gets_the_same(site: Site, option: str) -> None:
    shown = [
        check_against_plugin(
            site, lambda each=given: site.scrontab(f"-D {site.bare.work} {each}"), given, edit
        )
        for given, edit in edits_of(option)[::2]
    ]
    assert any(shown) or option in UNSEEN


# Each would change the job again if it ran twice, or would fire only the second time.
NOT_TWICE = {
    "appends": rule('set.--comment = "{comment}!"'),
    "replaces": rule('unset = ["--mem"]', "a") + rule('default.--mem = "1G"', "b"),
    "sets, then adds": rule('set.--constraint = "intel"', "a")
    + rule('add.--constraint = "ib"', "b"),
    "caps, then routes": rule('when.partition = "long"\ncap.--time = 5', "a")
    + rule('default.--partition = "long"', "b"),
    "caps one spelling": rule('cap.--gres = "gpu:1"'),
    "reads what was typed": rule('when.--partition = true\nset.--comment = "chosen"', "a")
    + rule('default.--partition = "long"', "b"),
}


@pytest.mark.parametrize("policy", NOT_TWICE.values(), ids=NOT_TWICE)
def test_a_job_that_the_plugin_rewrote_is_left_unchanged(site: Site, policy: str) -> None:
    options = "-H -t 60 --mem=4G --comment='a b' --gpus-per-node=2"
    made = []
    for in_controller in ("", policy):
        site.install(in_controller, policy)
        made.append(site.sbatch(options, plugin=True))
        made.append(site.interactive(f"salloc {options} true", plugin=True))
    assert all(made) and made[:2] == made[2:]


def with_mark(site: Site, mark: str, options: str, session: str = "$$") -> Result:
    script = f'MARK="{session} {mark}" exec sbatch -H {options} --wrap true'
    host = site.cluster.client(plugin_line(name="forged_mark.so"))
    return host.run(["setsid", "--wait", "sh", "-c", script], user=USER)


@pytest.mark.parametrize(
    "mark", ["", "time=5 -comment", "time=600 -reboot -partition", "'unclosed"]
)
def test_a_forged_mark_skips_no_check_cap_unset_or_fixed_value(site: Site, mark: str) -> None:
    edits = 'unset = ["--nice"]\nset.--comment = "ours"\ncap.--time = 60\ndefault.--wckey = "k"'
    site.install(
        rule(f'when.partition = "long"\n{edits}') + rule("limit.nodes = { max = 1 }", "one")
    )
    job = site.cluster.job(with_mark(site, mark, "-p long -t 600 --nice=9 --comment=x").job_id)
    assert (job["TimeLimit"], job["Nice"], job["Comment"]) == ("01:00:00", "0", "ours")
    assert refused_by(with_mark(site, mark, "-N2")) == {"one"}


def test_only_the_jobs_own_mark_counts(site: Site) -> None:
    site.install(rule('set.--comment = "{comment}!"'))
    own = with_mark(site, "comment=a", "--comment=a!")
    assert site.cluster.job(own.job_id)["Comment"] == "a!"
    inherited = with_mark(site, "comment=a", "--comment=a!", session="1")
    assert site.cluster.job(inherited.job_id)["Comment"] == "a!!"


def test_a_mark_that_does_not_fit_escapes_no_default_or_addition(site: Site) -> None:
    site.install(rule('default.--comment = "given"\nadd.--constraint = "ib"'))
    for mark in ("", "-comment -constraint"):
        job = site.cluster.job(with_mark(site, mark, "").job_id)
        assert (job["Comment"], job["Features"]) == ("given", "ib")


def test_the_checks_judge_the_rewritten_job(site: Site) -> None:
    checks = rule("require.qos = true\nlimit.cpus_per_node = { max = 2 }", "needs")
    policy = rule('default.--qos = "normal"\ncap.--cpus-per-task = 2') + checks
    site.install(policy)
    assert refused_by(site.bare.run("sbatch -H -c 8 --wrap true")) == set()
    assert rules_in(post_job(site.cluster, 5, None)) == set()
    site.cluster.server.write_policy(OFF + policy)
    assert rules_in(post_job(site.cluster, 5, None)) == {"needs"}


def test_the_steps_of_a_rewritten_job_run(site: Site) -> None:
    edits = 'cap.--ntasks = 2\ncap.--cpus-per-task = 1\nset.--mem = "100M"\n'
    site.install(rule(edits) + rule('set.env.A = "{ntasks} tasks"\nunset = ["env.B*"]', "env"))
    parent = {"SLURM_JOB_ID": "1", "SLURM_MEM_PER_CPU": "5", "B1": "x"}
    line = f"sbatch {HERE} -n 8 -c 2 --wrap 'srun printenv A && echo ${{B1-gone}}'"
    job_id = site.bare.run(line, env=parent, user=USER).job_id
    assert site.cluster.output(job_id) == "2 tasks\n2 tasks\ngone\n"


def test_a_site_option_is_rewritten_too(site: Site) -> None:
    option = '[option.project]\nvalue = "CODE"\nhelp = "h"\n'
    needs = rule('require.site_project = "ab"', "needs")
    site.install(option + rule('default.--site-project = "ab"') + needs)
    job = site.sbatch("-H", plugin=False)
    assert job and job["$SITE_PROJECT"] == "ab"


def test_a_user_is_told_once_by_whichever_gate_comes_first(site: Site) -> None:
    policy = rule('cap.--time = 60\nmessage = "Now 100% of {time}."')
    policy += rule('limit.nodes = { max = 1 }\nlevel = "warn"', "wide")
    site.install(policy, policy)
    for host in (site.bare, site.host):
        said = host.run("sbatch -H -t 600 -N2 --wrap true", check=True).stderr
        assert said.count("Now 100% of 01:00:00.") == said.count("[wide]") == 1
    assert "Now 100% of 01:00:00." in post_job(site.cluster, 600, None)


def test_audit_mode_changes_no_job(site: Site) -> None:
    site.install('site.mode = "audit"\n' + rule("cap.--time = 60"))
    job = site.sbatch("-H -t 600", plugin=False)
    assert job and job["TimeLimit"] == "10:00:00"


def test_a_copy_of_the_first_shim_rewrites_too() -> None:
    cluster = gated_cluster(rule('cap.--time = 60\nmessage = "Capped."'))
    old = (CHECKOUT / "tests/compatibility/88b3453/job_submit.lua").read_text()
    module = re.compile(r'"\S*site_policy_controller\.so"')
    cluster.server.write_etc("job_submit.lua", module.sub(module.findall(shim())[0], old))
    with cluster:
        job_id = cluster.admin.run("sbatch -H -t 600 --wrap true").job_id
        assert cluster.job(job_id)["TimeLimit"] == "01:00:00"


@pytest.mark.since(23, 2)
def test_a_refused_rest_update_gets_the_reason(site: Site) -> None:
    if slurm_release() == (23, 2):
        pytest.skip("this slurmrestd sends no update without slurmdbd")
    site.install(rule('forbid.comment = "no"', "quiet"))
    job_id = site.bare.run("sbatch -H --wrap true", user=USER).job_id
    answer = post(site.cluster, f"job/{job_id}", {"comment": "no"})
    print(answer)
    assert "[quiet]" in answer.stdout + answer.stderr
    assert "Comment" not in site.cluster.job(job_id)


def test_check_lists_the_rewrites_that_cannot_run_there(site: Site) -> None:
    bodies = {
        "runs": "default.--time = 5",
        "no-field": 'default.--export = "NONE"',
        "hidden": 'default.--comment = "{env.HOME}"',
        "no-snapshot": 'default.--partition = { first_fit = ["cpu"] }',
        "in-part": 'default.--qos = "a"\ndefault.--mem-bind = "local"',
        "batch-only": 'set.env.A = "b"',
    }
    policy = "".join(rule(body, name) for name, body in bodies.items())
    site.bare.write_policy(policy)
    listed = spolicy_json(site.bare, "check --controller", 0)
    assert listed["client_only"].keys() == {"no-field", "hidden", "no-snapshot"}
    assert listed["partly_judged"].keys() == {"in-part", "batch-only"}
    site.bare.write_policy(OFF + policy)
    reasons = spolicy_json(site.bare, "check --controller", 0)["client_only"]
    advised = {name for name, reason in reasons.items() if "rewrite_in_controller" in reason}
    assert advised == {"runs", "in-part", "batch-only"}


def test_check_advises_the_gate_only_for_a_rule_that_it_would_run(site: Site) -> None:
    bodies = [
        "require.gpus = true",
        "default.--time = 5",
        'require.os = "x"',
        'level = "warn"\nmessage = "m"',
    ]
    rules = (rule(f'when.account = "a"\n{body}', f"r{at}") for at, body in enumerate(bodies))
    site.bare.write_policy(OFF + "site.look_up_defaults = false\n" + "".join(rules))
    warnings = spolicy_json(site.bare, "check", 0)["warnings"]
    assert ["in the controller too" in each["hint"] for each in warnings] == [
        True,
        False,
        False,
        False,
    ]
