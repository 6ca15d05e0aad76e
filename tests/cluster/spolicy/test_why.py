"""spolicy why, run by an ordinary user. Slurm's own scheduler says whether it was right."""

import contextlib
import ctypes
import re
import subprocess
from collections.abc import Iterator

import pytest
from harness import built, wait_for
from support.pending_jobs import CASES, OWNER, Site, provoke, running_site
from support.spolicy_tools import spolicy

OTHER_USER = "daemon"


@pytest.fixture(scope="module")
def shared_site() -> Iterator[Site]:
    with running_site() as running:
        yield running


@pytest.fixture
def site(shared_site: Site) -> Iterator[Site]:
    yield shared_site
    shared_site.cluster.cancel_jobs()


@contextlib.contextmanager
def counted_requests(site: Site) -> Iterator[dict[str, int]]:
    """Is then filled with the number of each kind of request that OWNER can have sent."""

    def counts() -> dict[str, int]:
        report = site.cluster.admin.run("sdiag", check=True).stdout
        found = re.findall(r"REQUEST_(\w+_INFO\w*|BATCH_SCRIPT) +\( *\d+\) count:(\d+)", report)
        return {kind: int(count) for kind, count in found if kind != "STATS_INFO"}

    sent: dict[str, int] = {}
    before = counts()
    yield sent
    after = {kind: count - before.get(kind, 0) for kind, count in counts().items()}
    sent.update({kind: count for kind, count in after.items() if count})


def test_each_reason_of_the_installed_slurm_has_a_sentence() -> None:
    linked = subprocess.check_output(["ldd", built("submit_counts")], text=True)
    library = ctypes.CDLL(re.findall(r"=> (\S*/libslurm\.\S+)", linked)[0], mode=1)
    name_of = getattr(library, "slurm_job_state_reason_string", None)
    name_of = name_of or library.slurm_job_reason_string
    name_of.restype = ctypes.c_char_p
    # A number that is no reason is written as itself, or as "InvaildReason".
    names = {name_of(number).decode() for number in range(1000)} - {name_of(5000).decode()}
    names = {name for name in names if not name.isdigit()}
    assert len(names) > 180

    asked = [*sorted(names), "QOSMaxQubitsPerJob"]
    printed = subprocess.check_output([built("print_reasons"), *asked], text=True).splitlines()
    without = [name for name, sentence in zip(asked, printed, strict=True) if not sentence]
    assert without == ["QOSMaxQubitsPerJob"]


def test_each_job_is_explained_and_each_command_mends_its_job(site: Site) -> None:
    jobs, in_the_way = provoke(site)
    answers = dict(zip(jobs, site.why(" ".join(map(str, jobs.values()))), strict=True))
    assert len({re.match(r"\w+", each["reason"])[0] for each in answers.values()}) >= 30
    wrong = {
        name: answer
        for name, answer in answers.items()
        if answer["outlook"] != CASES[name].outlook
        or not re.search(CASES[name].says, answer["message"])
        or not re.search(CASES[name].mends or "^$", answer.get("command", ""))
    }
    assert not wrong, "\n".join(f"{name}: {answer}" for name, answer in wrong.items())

    everything = site.why("--all", user=None)
    assert {each["id"]: each["outlook"] for each in everything} == {
        each["id"]: each["outlook"] for each in answers.values()
    }
    shown = spolicy(site.login, "why --all", check=True).stdout
    never = [jobs[name] for name, case in CASES.items() if case.outlook == "never"]
    assert shown.startswith(f"Will never start: {len(never)} jobs\n")
    assert "bad DIMM \\x1b[31m" in shown

    # With nothing in their way, the jobs that waited for others start, and no other does.
    site.cluster.admin.run(["scancel", *map(str, in_the_way)], check=True)
    on_this_host = [
        "singleton",
        "licence",
        *(
            name
            for name in CASES
            if CASES[name].first == CASES[name].options and "-p" not in CASES[name].options
        ),
    ]
    site.wait_for_start(*(jobs[name] for name in on_this_host))
    assert set(never) <= set(site.reasons())
    site.cluster.admin.run(["scancel", *(str(jobs[name]) for name in on_this_host)], check=True)

    # No update takes a GPU away, so that job was told what to submit.
    site.wait_for_start(site.submit("-q gpujob --gres=gpu:1"))
    mended = [name for name, answer in answers.items() if "command" in answer]
    for name in mended:
        site.follow(answers[name])
    with contextlib.suppress(TimeoutError):
        site.wait_for_start(*(jobs[name] for name in mended))
    reasons = site.reasons()
    assert not {name: reasons[jobs[name]] for name in mended if jobs[name] in reasons}
    assert "Security violation" not in site.cluster.controller.output()


def wait_for_answer(site: Site, job: int, key: str, value: object) -> dict:
    """slurmdbd learns of a job after a few seconds."""
    with contextlib.suppress(TimeoutError):
        wait_for(lambda: site.why(job)[0][key] == value, f"{key} to be {value}", 20)
    [answer] = site.why(job)
    assert answer[key] == value, answer
    return answer


def test_a_job_that_shows_priority_and_can_never_start_is_never() -> None:
    accounts = "add qos small MaxTRESPerJob=cpu=2\nadd account lab\n"
    accounts += f"add user {OWNER} Account=lab QOS=normal,small"
    # The backfill scheduler would soon find the limit too.
    with running_site("SchedulerType=sched/builtin", accounts=accounts) as site:
        site.wait_for_start(site.submit("-p crowded -c 4"))
        site.submit("-p crowded")
        job = site.submit("-p crowded -q small -c 4")
        site.wait_for_reason(job, "Priority")
        answer = wait_for_answer(site, job, "outlook", "never")
        assert answer["reason"] == "Priority"
        assert "allows 2 CPUs for each job" in answer["message"]
        assert [each["outlook"] for each in site.why("--all")] == ["never", "waiting"]

        # One request to slurmdbd gives each job its own line. An operator has changed the last.
        array = site.submit("-p crowded -q small -c 3 --array=1-3")
        raised = site.submit("-p crowded -q small -c 2")
        wait_for_answer(site, array, "outlook", "never")
        site.scontrol(f"update job={raised} CPUsPerTask=4 NumCPUs=4")
        outlooks = {each["id"]: each["outlook"] for each in site.why("--all")}
        assert outlooks[str(job)] == outlooks[f"{array}_[1-3]"] == "never"
        assert outlooks[str(raised)] != "never"


@pytest.mark.full
def test_a_job_whose_reservation_has_ended_can_be_released(site: Site) -> None:
    site.scontrol(f"create reservation=brief Start=now End=now+5 Nodes=c10 Users={OWNER}")
    job = site.submit("--begin=now+20 --reservation=brief")
    wait_for(lambda: site.cluster.job(job)["Priority"] == "0", "its end", 90)
    [answer] = site.why(job)
    assert (answer["outlook"], answer["command"]) == ("held", f"scontrol release {job}")
    site.follow(answer)
    site.wait_for_start(job)


@pytest.mark.parametrize(
    ("options", "change"),
    [
        ("-p short", "TimeLimit=5:00:00"),
        ("-q wall -t 10", "TimeLimit=90"),
        ("-q cpujob", "NumCPUs=4 NumTasks=4"),
    ],
)
def test_a_job_that_an_administrator_has_exempted_is_not_never(
    site: Site, options: str, change: str
) -> None:
    job = site.submit(f"-H {options}")
    site.scontrol(f"update job={job} {change}")
    wait_for(lambda: site.cluster.admin.run(f"sacct -n -j {job}").stdout, "slurmdbd")
    [answer] = site.why(job)
    assert answer["outlook"] == "unknown"
    assert "an administrator may have made an exception" in answer["message"]
    site.scontrol(f"release {job}")
    site.wait_for_start(job)


def test_a_held_job_that_could_not_start_is_mended_and_released(site: Site) -> None:
    site.login.write("long.sh", "#!/bin/sh\n#SBATCH -p short -t 2:00:00\nsleep 100\n")
    job = site.login.run("sbatch -H long.sh", user=OWNER).job_id
    [answer] = site.why(job)
    assert (answer["outlook"], answer["reason"]) == ("never", "JobHeldUser")
    assert answer["command"] == f"scontrol update job={job} Partition=cpu && scontrol release {job}"
    site.follow(answer)
    site.wait_for_start(job)


def test_a_chain_of_dependencies_leads_to_the_job_that_blocks_it(site: Site) -> None:
    failed = site.submit("-H", command="false")
    running = site.submit()
    first = site.submit(f"-d afterok:{failed},after:{running}", command="true")
    second = site.submit(f"-d afterok:{first}", command="true")
    third = site.submit(f"-d afterok:{second}", command="true")
    either = site.submit(f"-d afterok:{failed}?afterany:{running}")
    cleanup = site.submit(f"-d afterany:{first}", command="true")
    [answer] = site.why(third)
    assert (answer["outlook"], answer["command"]) == ("waiting", f"scontrol release {failed}")
    assert f"The chain leads to job {failed}, which is held" in answer["message"]

    site.follow(answer)
    site.wait_for_reason(first, "DependencyNeverSatisfied")
    answers = site.why(f"{first} {third} {either} {cleanup}")
    assert [each["outlook"] for each in answers] == ["never", "never", "waiting", "waiting"]
    assert f"needs job {failed} to succeed, and that ended as FAILED" in answers[0]["message"]
    assert f"The chain leads to job {first}, which will never start" in answers[1]["message"]
    assert "command" not in answers[2]
    [held] = site.why(site.submit(f"-H -d afterok:{first}"))
    assert (held["outlook"], held.get("command")) == ("never", None)
    site.follow(answers[1])
    site.wait_for_start(first, second, third, cleanup)


def test_a_heterogeneous_job_shares_the_outlook_of_its_worst_component(site: Site) -> None:
    job = site.submit("-H -p cpu : -p short -t 2:00:00")
    wait_for(lambda: site.why(job)[0]["outlook"] == "never", "slurmdbd", 20)
    first, second = site.why(job)
    assert (first["id"], second["id"], second["outlook"]) == (f"{job}+0", f"{job}+1", "never")
    assert first["message"].startswith(f"it starts together with {job}+1, where the short")
    assert site.why(f"{job}+1") == [second]
    site.follow(first)
    assert [each["TimeLimit"] for each in site.cluster.show("job", job)] == ["01:00:00", "02:00:00"]
    wait_for(lambda: site.cluster.job(job)["JobState"] != "PENDING", "its start", 30)


def test_a_command_for_an_array_leaves_its_running_tasks_alone(site: Site) -> None:
    job = site.submit("-p short -a 1-6%1")
    wait_for(lambda: site.why(f"{job}_1")[0]["outlook"] == "started", "the first task")
    site.login.run(f"scontrol hold {job}_[2-6]", user=OWNER, check=True)
    answer = site.why(f"{job}_4")[0]
    assert answer["outlook"] == "held"
    site.follow(answer)
    assert site.why(f"{job}_4")[0]["outlook"] == "waiting"
    assert "no such job" in site.why(f"{job}_7")[0]["message"]


def test_what_the_site_changed_is_shown_while_the_record_has_it(site: Site) -> None:
    site.login.write("big.sh", "#!/bin/sh\n#SBATCH --mem=100G\ntrue\n")
    job = site.login.run("sbatch -H --comment=capped big.sh", user=OWNER).job_id
    untouched = site.submit("-H --comment=capped --mem=4G -C centos79")
    memory = {
        "rule": "small-memory",
        "component": 0,
        "option": "--mem",
        "value": "4G",
        "given": "100G",
    }
    feature = {"rule": "old-os", "component": 0, "option": "--constraint", "value": "centos79"}
    wait_for_answer(site, job, "rewrites", [memory, feature])
    shown = spolicy(site.login, f"why {job}", user=OWNER, check=True).stdout
    assert "The site set --mem=4G [small-memory]; you asked for 100G.\n" in shown
    assert site.why(untouched)[0]["rewrites"] == []
    # Only its owner may read the script.
    assert site.why(job, user=OTHER_USER)[0]["rewrites"] == []

    site.login.run(f"scontrol update job={job} MinMemoryNode=1024", user=OWNER, check=True)
    assert site.why(job)[0]["rewrites"] == [feature]


def test_the_requests_do_not_grow_with_the_queue(site: Site) -> None:
    site.wait_for_start(site.submit("-p tight -c 4"))
    sent = []
    for _ in range(2):
        for user in [OWNER, OTHER_USER] * 3:
            first = site.submit("-p tight -L ansys", user=user)
            last = site.submit(f"-d afterok:{first}", user=user)
        site.wait_for_reason(first, "Priority")
        with counted_requests(site) as requests:
            site.why("--all")
        sent.append(requests)
    assert sent[0] == sent[1]
    assert max(sent[1].values()) == 1

    with counted_requests(site) as requests:
        site.why(site.submit("-H"))
    assert "JOB_INFO" not in requests
    assert str(last) not in [each["id"] for each in site.why("")]
    assert len(site.why("", user=OTHER_USER)) == 12
