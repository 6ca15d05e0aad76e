"""Each error that slurmctld has for a submission, and each limit behind "violates accounting"."""

import contextlib
import functools
import re
import shlex
import signal
from collections import Counter
from collections.abc import Iterator

import pytest
from harness import (
    CHECKOUT,
    Client,
    Cluster,
    Result,
    built,
    plugin_line,
    slurm_program,
    slurm_release,
    wait_for,
)
from support.controller_errors import EXPLAINED, LEFT_TO_SLURM, NOT_PROVOKED, Case
from support.limited_cluster import OWNER, QUEUE_LIMITS, SIZE_LIMITS, Limit, limited_cluster
from support.plugin_tools import COMMANDS
from support.stalled_controller import ENDINGS, run_until_controller_stalls


@pytest.fixture(scope="module")
def limited() -> Iterator[Cluster]:
    with limited_cluster() as cluster:
        yield cluster


@pytest.fixture
def login(limited: Cluster) -> Iterator[Client]:
    yield limited.client(plugin_line())
    limited.cancel_jobs()


def submit(host: Client, options: str, user: str | None = OWNER) -> Result:
    """The job stays in the queue. Slurm would not fit a held one to the nodes."""
    later = "" if "--deadline" in options else "--begin=now+1day"
    return host.run(f"sbatch {later} {options} --wrap true", user=user)


def note_of(result: Result) -> str:
    return result.stderr.partition(": note: ")[2]


def following(hint: str, options: str) -> str:
    """The options after the first advice of the hint."""
    advice = re.split(r", or |\. |, and submit", hint.removesuffix("."))[0]
    used, removed = re.split("[Rr]emove |$", advice, maxsplit=1)
    added = [word.rstrip(",") for word in shlex.split(used) if word.startswith("--")]
    assert added or removed, hint
    gone = {word.partition("=")[0] for word in added} | set(re.findall(r"--[\w-]+", removed))
    kept = [word for word in shlex.split(options) if word.partition("=")[0] not in gone]
    return shlex.join([*kept, *added])


@functools.cache
def error_numbers() -> dict[str, int]:
    header = slurm_program("sbatch").parents[1] / "include/slurm/slurm_errno.h"
    text = re.sub(r"(?s)/\*.*?\*/", "", header.read_text())
    numbers, number = {}, 0
    for name, given in re.findall(r"(?m)^\s+(E?SLURM\w+)\s*(?:=\s*(\d+))?,", text):
        numbers[name.removeprefix("ESLURM_")] = number = int(given or number + 1)
    return numbers


def sentence_of(cluster: Cluster, error: str) -> str:
    return cluster.admin.run(f"scontrol errnumstr {error_numbers()[error]}").stdout.strip()


def test_the_plugin_knows_just_the_errors_that_are_explained_here() -> None:
    source = (CHECKOUT / "spank/plugin/output/refusal.cpp").read_text()
    known = {name.removeprefix("ESLURM_") for name in re.findall(r"\{(ESLURM\w+),", source)}
    others = {row[0] for row in LEFT_TO_SLURM} | set(" ".join(NOT_PROVOKED.values()).split())
    assert known == {case.error for case in EXPLAINED}
    assert not known & others
    if slurm_release() >= (26, 5):
        assert (known | others) - set(error_numbers()) == {"ERROR_ON_DESC_TO_RECORD_COPY"}


USUAL_REQUESTS = ["PARTITION_INFO", "NODE_INFO", "ASSOC_MGR_INFO"]
OWN_REQUEST = {"INVALID_LICENSES": "LICENSE_INFO", "RESERVATION_INVALID": "RESERVATION_INFO"}


@pytest.mark.parametrize("case", EXPLAINED, ids=lambda case: f"{case.error} {case.options[:50]}")
def test_an_error_gets_its_cause_and_a_fix_that_slurm_takes(
    limited: Cluster, login: Client, case: Case
) -> None:
    if not case.since <= slurm_release() < case.before:
        pytest.skip("this Slurm does not give that error for this job")
    with contextlib.ExitStack() as stack:
        if case.error == "DEFAULT_PARTITION_NOT_SET":
            update = "scontrol update PartitionName=cpu Default="
            limited.admin.run(update + "NO", check=True)
            stack.callback(limited.admin.run, update + "YES", check=True)
        with requests_counted(limited) as sent:
            refused = submit(login, case.options, case.user)
        assert set(sent.values()) <= {1}
        assert set(sent) <= {*USUAL_REQUESTS, "SUBMIT_BATCH_HET_JOB", OWN_REQUEST.get(case.error)}
        assert sentence_of(limited, case.error) in refused.stderr
        assert case.says in note_of(refused).partition("\n")[0]
        assert note_of(refused).partition("  hint: ")[2].strip() == case.hint
        assert case.hint.startswith(("Use ", "Remove ")) != bool(case.why)
        if not case.why:
            assert submit(login, following(case.hint, case.options), case.user).returncode == 0


@pytest.mark.parametrize("row", LEFT_TO_SLURM, ids=lambda row: row[0])
def test_an_error_with_nothing_to_add_gets_no_note(limited: Cluster, row: tuple[str, ...]) -> None:
    error, command, conf, _ = row
    with (
        Cluster(conf=conf.split(), slurmd=False)
        if conf
        else contextlib.nullcontext(limited) as cluster
    ):
        if error == "NODES_BUSY":
            job = cluster.admin.run("sbatch --nodelist=c1 --wrap true", user=OWNER).job_id
            wait_for(lambda: cluster.job(job)["JobState"] != "PENDING", "a busy node")
        refused = cluster.client(plugin_line()).run(command, user=OWNER)
        assert sentence_of(cluster, error) in refused.stderr and not note_of(refused)


def strictly(options: str) -> str:
    changed = re.sub(r"--partition=\w+", r"\g<0>-strict", options)
    return changed if changed != options else f"--partition=cpu-strict {options}"


@pytest.mark.parametrize("limit", [*SIZE_LIMITS, *QUEUE_LIMITS], ids=lambda limit: limit.reason)
def test_a_job_that_can_never_be_taken_is_told_the_limit_and_its_owner(
    login: Client, limit: Limit
) -> None:
    options = strictly(f"{limit.option} {limit.over}")
    refused = submit(login, options)
    assert f"error: {limit.reason}\n" in refused.stderr
    message, *_, hint = note_of(refused).splitlines()
    assert f"{'your account' if limit.is_of_account else 'the QOS'} {limit.name} " in message
    assert limit.says in message and message.endswith("; waiting does not help")
    # It keeps to the QOS and the account.
    mended = following(hint.partition("hint: ")[2], options)
    assert limit.option in mended and submit(login, mended).returncode == 0


def test_can_run_is_false_just_for_the_jobs_that_a_limit_keeps_pending(
    limited: Cluster, login: Client
) -> None:
    def can_run(options: str) -> bool:
        shown = submit(login, f"--site-check {options}").stdout
        return {"yes": True, "no": False}[re.findall(r"Can run: +(.*)", shown)[0]]

    def queued(limit: Limit, size: str) -> str:
        options = f"{limit.option} {'--time=5' * ('--time' not in size)} {size}"
        assert can_run(options) == (size == limit.within), options
        return str(limited.admin.run(f"sbatch {options} --wrap true", user=OWNER).job_id)

    def queue() -> dict[str, str]:
        lines = limited.admin.run("squeue -h -t pending -o '%i %r'").stdout.splitlines()
        return dict(line.split(maxsplit=1) for line in lines)

    for limit in QUEUE_LIMITS:
        assert [can_run(f"{limit.option} {each}") for each in (limit.within, limit.over)] == [1, 0]
    # The jobs that are within the limits go first, since Slurm may keep them behind the others.
    for limit in SIZE_LIMITS:
        queued(limit, limit.within)
    wait_for(lambda: not queue(), "the start of each job that is within its limit")
    limited.cancel_jobs()
    reasons = {queued(limit, limit.over): limit.reason for limit in SIZE_LIMITS}
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: queue() == reasons, "the reason of each job", 20)
    assert queue() == reasons


@contextlib.contextmanager
def requests_counted(cluster: Cluster) -> Iterator[Counter[str]]:
    """Gives a counter, which is then filled with the requests that came, but for the job's own."""

    def counts() -> Counter[str]:
        report = cluster.admin.run("sdiag", check=True).stdout
        found = re.findall(r"REQUEST_(\w+) +\( *\d+\) count:(\d+)", report)
        ignored = ("STATS_INFO", "SUBMIT_BATCH_JOB")
        return Counter({kind: int(count) for kind, count in found if kind not in ignored})

    sent: Counter[str] = Counter()
    before = counts()
    yield sent
    sent.update(counts() - before)


def take_snapshot(host: Client) -> None:
    host.write_policy('site.snapshot = "cluster.snapshot"')
    host.run([built("spolicy"), "snapshot"], check=True)


@pytest.mark.parametrize("limit", QUEUE_LIMITS, ids=lambda limit: limit.reason)
def test_a_full_queue_costs_one_request_or_none_with_a_snapshot(
    limited: Cluster, login: Client, limit: Limit
) -> None:
    def explained() -> tuple[str, Counter[str]]:
        with requests_counted(limited) as sent:
            message = note_of(submit(login, limit.option)).partition("\n")[0]
        return message, sent

    assert submit(login, f"{limit.option} {limit.within}").returncode == 0
    owner = "your account" if limit.is_of_account else "the QOS"
    start = f"{owner} {limit.name} {limit.says.partition(',')[0]}"
    message, sent = explained()
    assert re.fullmatch(f"{start}, and [a-z ]+ 3; waiting helps", message)
    assert sent == {"ASSOC_MGR_INFO": 1}
    take_snapshot(login)
    assert explained() == (f"{start}; waiting helps", {})


def test_a_full_queue_of_the_partition_or_of_an_account_above_names_its_owner(
    limited: Cluster, login: Client
) -> None:
    for options, note in [
        ("--partition=full", "the QOS single allows 1 job in the queue for each user, and you"),
        ("--account=child", "the account parent allows 1 job in the queue in all, and it has 1"),
    ]:
        assert submit(login, options).returncode == 0
        with requests_counted(limited) as sent:
            assert note_of(submit(login, options)).startswith(note)
        assert sent.total() == 1


def test_each_component_counts_against_a_limit_on_jobs(login: Client) -> None:
    qos = "--qos=qosgrpsubmitjobslimit"
    four = submit(login, " : ".join([qos] * 4))
    if four.returncode == 0 and slurm_release() > (24, 11):
        pytest.skip("this Slurm does not hold the components together against the limit")
    assert "has 4; waiting does not help" in note_of(four)
    assert submit(login, f"{qos} --array=1-2").returncode == 0
    assert "no room for 2 more; waiting helps" in note_of(submit(login, f"{qos} : {qos}"))


def test_a_job_that_was_to_start_at_once_is_told_what_is_in_use(
    limited: Cluster, login: Client
) -> None:
    options = "--qos=qosmaxcpuperuserlimit --cpus-per-task=3"
    job = login.run(f"sbatch {options} --wrap 'sleep 60'", user=OWNER).job_id
    wait_for(lambda: limited.job(job)["JobState"] != "PENDING", "the start of the job")
    assert note_of(login.run(f"salloc --immediate {options} true", user=OWNER)).startswith(
        "the QOS qosmaxcpuperuserlimit allows 4 CPUs for each user; you have 3 CPUs in use, "
        "and the job needs 3 CPUs; waiting helps\n"
    )


def test_a_job_that_is_held_cannot_start_at_once(login: Client) -> None:
    refused = login.run("salloc --immediate --hold true", user=OWNER)
    assert "Job dependency problem" in refused.stderr
    assert note_of(refused).startswith("--hold keeps the job from starting at once")
    assert note_of(refused).endswith("Remove --immediate.\n")


@pytest.mark.parametrize("options", ["--array=1-2000", "--dependency=afterany:", "--nice=-5"])
def test_a_wrong_value_costs_no_request(limited: Cluster, login: Client, options: str) -> None:
    with requests_counted(limited) as sent:
        assert note_of(submit(login, options))
    assert not sent


@pytest.mark.parametrize("options", ["--account=usaul", "--qos=nromal", "--licenses=matlab:11"])
def test_a_wrong_name_takes_the_nodes_from_the_snapshot(
    limited: Cluster, login: Client, options: str
) -> None:
    take_snapshot(login)
    with requests_counted(limited) as sent:
        assert "hint: Use" in note_of(submit(login, options))
    assert sent and "NODE_INFO" not in sent


def test_a_value_that_a_rule_made_too_long_names_the_rule(login: Client) -> None:
    login.write_policy('[[rule]]\nname = "fast-network"\nadd.--constraint = "ib"')
    note = note_of(submit(login, f"--constraint={'&'.join(['intel'] * 169 + ['centos79'])}"))
    assert "1024 bytes in --constraint" in note and "as set by the rule fast-network" in note


def test_no_hint_offers_a_size_that_no_job_could_use() -> None:
    conf = ["SelectTypeParameters=CR_Core_Memory", "NodeName=bare State=CLOUD"]
    with Cluster(conf=[*conf, "PartitionName=bare Nodes=bare"], slurmd=False) as cluster:
        update = "scontrol update State=INACTIVE PartitionName="
        for name in ("cpu", "gpu", "short", "long", "bigmem"):
            cluster.admin.run(update + name, check=True)
        login = cluster.client(plugin_line())
        assert note_of(submit(login, "--partition=bare --mem=4G")).endswith("Remove --mem.\n")
        assert submit(login, "--partition=bare").returncode == 0


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_slow_controller_does_not_hold_the_command(
    limited: Cluster, command: str, ending: signal.Signals | None
) -> None:
    line = f"{command} --partition=gpuu {'--wrap ' * (command == 'sbatch')}true"
    status, errors = run_until_controller_stalls(limited, line, ending, answers=1, user=OWNER)
    assert "Invalid partition name" in errors and "note" not in errors
    assert status == (-ending if ending else 1)
