"""What the lints say will happen does happen, on this release."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import SLURM, USER, Client, Cluster, Result, slurm_release
from support.plugin_tools import HERE, refused_by
from support.spolicy_tools import spolicy_json

LINTS = 'site.notices = "always"\n[[rule]]\nname = "mistakes"\nlint = true\n'


@pytest.fixture
def linted(client: Client) -> Client:
    client.write_policy(LINTS)
    return client


def lints_in(result: Result) -> list[str]:
    return re.findall(r"\(([a-z-]+)\) \[mistakes\]$", result.stderr, re.MULTILINE)


def run_job(client: Client, options: str, body: str = "echo ran") -> Result:
    """Submits it as an ordinary user. It may still be running."""
    client.write("job.sh", f"#!/bin/sh\n{body}\n")
    return client.run(f"sbatch {HERE} {options} job.sh", user=USER, check=True)


def test_a_path_is_reported_just_when_the_job_fails_for_it(
    linted: Client, cluster: Cluster
) -> None:
    (linted.work / "closed").mkdir(mode=0o755)
    linted.write("closed/taken", "", 0o644)
    good = ["-o a.out", "-o closed/../b.out -i job.sh", "-D closed -o ../c.out"]
    bad = [
        "-o closed/x",
        "-e closed/taken",
        "-o closed",
        "-D closed",
        "-o closed/new/x",
        "-i none.txt",
    ]
    made_by_slurm = ["-o logs/%j.out", "-o %j/out", "-o %u/%x/out -J name", "-D new"]
    results = {options: run_job(linted, options) for options in good + bad + made_by_slurm}
    for options, result in results.items():
        cluster.wait(result.job_id)
        failed = cluster.job(result.job_id)["JobState"] != "COMPLETED"
        assert lints_in(result) == ["unusable-path"] * failed, (options, result)
        assert failed == (options in bad + made_by_slurm * (slurm_release() < (23, 2))), options
    assert "if the job's node sees the same" in results["-o closed/x"].stderr


@pytest.fixture
def hung_mount(client: Client) -> Iterator[tuple[list[str], int]]:
    """Words that run a command with a file system at "hung" that never answers, and its device."""
    if not Path("/dev/fuse").exists():
        pytest.skip("needs /dev/fuse")
    (client.work / "hung").mkdir()
    device = os.open("/dev/fuse", os.O_RDWR)
    mount = f"mount -i -t fuse -o fd={device},rootmode=40000,user_id=0,group_id=0 none hung"
    yield ["unshare", "--mount", "sh", "-ec", f'{mount}; exec "$@"', "sh"], device
    os.close(device)


def test_a_file_system_that_hangs_holds_no_job(
    linted: Client, hung_mount: tuple[list[str], int]
) -> None:
    words, device = hung_mount
    script = (
        "timeout -sKILL 0.2 stat hung/x || test $? = 137; sbatch -H -o hung/x -e hung/y --wrap true"
    )
    result = linted.run([*words, "sh", "-ec", script], pass_fds=[device], timeout=20, check=True)
    assert (lints_in(result), result.job_id > 0) == ([], True)


@pytest.mark.parametrize(
    ("lint", "option", "body", "printed"),
    [
        ("export-comma", "ALL,IDS=1,2,3", "echo $IDS", "1"),
        ("export-without-all", "A=1", "echo $A$MINE", "1"),
        ("export-to-steps", "NONE", "ml() { export B=$1; }\nml 2\nsrun /bin/sh -c 'echo 1$B'", "1"),
    ],
)
def test_the_environment_is_as_the_lint_says(
    linted: Client, cluster: Cluster, lint: str, option: str, body: str, printed: str
) -> None:
    linted.write(
        "job.sh", f"#!/bin/sh\nexport SLURM_CONF={linted.slurm_conf} PATH={SLURM}/bin\n{body}\n"
    )
    result = linted.run(f"sbatch {HERE} -o out --export={option} job.sh", env={"MINE": "set"})
    cluster.wait(result.job_id)
    assert (lints_in(result), (linted.work / "out").read_text()) == ([lint], printed + "\n")


def test_a_log_is_named_as_the_lints_say(linted: Client, cluster: Cluster) -> None:
    results = {letter: run_job(linted, f"-o log%{letter}-%j") for letter in "AJNnstuxbrSY"}
    for letter, result in results.items():
        cluster.wait(result.job_id)
        is_literal = (linted.work / f"log%{letter}-{result.job_id}").exists()
        assert lints_in(result) == ["log-name"] * is_literal, letter


def test_only_the_last_of_a_repeated_list_counts(linted: Client, cluster: Cluster) -> None:
    features = run_job(linted, "-H -C intel -C ib")
    assert (lints_in(features), cluster.job(features.job_id)["Features"]) == (
        ["repeated-list"],
        "ib",
    )
    mail = run_job(linted, "-H --mail-type=BEGIN --mail-type=END")
    is_lost = "BEGIN" not in cluster.job(mail.job_id)["MailType"]
    assert lints_in(mail) == ["repeated-list"] * is_lost


def test_a_test_sees_the_lints_that_guess(client: Client) -> None:
    case = "[[test]]\nrun = 'sbatch --mem=16 --wrap true'\nrejected_by = []\nwarned_by = []\n"
    client.write_policy(LINTS + case)
    [failure] = spolicy_json(client, "check", 1)["test_failures"]
    assert "memory-unit" in failure["hint"]


def test_the_page_of_rules_says_that_a_guess_only_warns(client: Client) -> None:
    for lint, warns in [("true", True), ('["memory-unit"]', False)]:
        client.write_policy(LINTS.replace("true", lint) + 'level = "reject"')
        page = " ".join(client.run("sbatch --site-rules").stdout.split())
        assert "mistake is refused" in page
        assert ("you are warned of likely mistakes" in page) == warns
        assert (client.run("sbatch -H --mem=16 --wrap true").returncode == 0) == warns


def test_a_lint_that_guesses_refuses_only_by_name(client: Client) -> None:
    for lint, refused in [("true", []), ('["time-unit"]', ["mistakes"])]:
        client.write_policy(LINTS.replace("true", lint) + 'level = "reject"')
        result = client.run("sbatch -H -t 24:00 --wrap true")
        assert (lints_in(result), refused_by(result)) == (["time-unit"], refused)


@pytest.mark.parametrize(
    ("words", "script", "cause", "shown"),
    [
        ("job.sh", "#!/bin/sh\n#SBATCH \u2013o run.out\n", "an en dash", '"#SBATCH -o run.out"'),
        ("job.sh", "#!/bin/sh\n#SBATCH \u2014mem=1G\n", "an em dash", '"#SBATCH --mem=1G"'),
        ("job.sh", "#!/bin/sh\n#SBATCH -t 1\u20130\n", "an en dash", '"#SBATCH -t 1-0"'),
        ("job.sh", "#!/bin/sh\n#SBATCH -J \u201ca b\u201d\n", "a curly quote", '-J "a b"'),
        ("job.sh", "#!/bin/sh\n#SBATCH\u00a0-H\n", "a non-breaking space", '"#SBATCH -H"'),
        ("job.sh", "\ufeff#!/bin/sh\n", "byte order mark", "job.sh:1"),
        ("\u2013p gpu job.sh", "#!/bin/sh\n", "an en dash", '"-p"'),
    ],
)
def test_slurms_refusal_of_a_pasted_character_gets_its_line_and_cause(
    client: Client, bare: Client, words: str, script: str, cause: str, shown: str
) -> None:
    for host in (client, bare):
        host.write("job.sh", script + "true\n")
    ours, slurms = (host.run(f"sbatch {words}") for host in (client, bare))
    before, _, note = ours.stderr.partition("sbatch: note: ")
    assert (before, ours.returncode) == (slurms.stderr, slurms.returncode)
    assert cause in note.splitlines()[0] and shown in note


def test_another_refusal_is_not_blamed_on_a_pasted_character(client: Client) -> None:
    client.write("job.sh", "#!/bin/sh\n#SBATCH -J a\u2013b --time=soon\ntrue\n")
    result = client.run("sbatch job.sh")
    assert "note: --time takes" in result.stderr and "dash" not in result.stderr


def test_an_index_in_the_log_of_a_single_job_is_no_index(linted: Client, cluster: Cluster) -> None:
    result = run_job(linted, "-o run_%a.out")
    cluster.wait(result.job_id)
    assert lints_in(result) == ["index-without-array"]
    assert "4294967294" in result.stderr and (linted.work / "run_4294967294.out").exists()


def test_what_the_lints_on_sizes_and_line_ends_say_is_so(linted: Client, cluster: Cluster) -> None:
    linted.write("job.sh", "#!/bin/sh\r#SBATCH -J named\rtrue\r")
    for line, lint, field, value in [
        ("--mem=0G --wrap true", "zero-memory", "MinMemoryNode", "0"),
        ("--time=02:00 --wrap true", "clock-time", "TimeLimit", "00:02:00"),
        ("job.sh", "carriage-return", "JobName", "job.sh"),
    ]:
        result = linted.run(f"sbatch -H {line}")
        assert (lints_in(result), cluster.job(result.job_id)[field]) == ([lint], value)


def test_too_few_tasks_for_tasks_per_node(linted: Client, cluster: Cluster) -> None:
    mended = run_job(linted, "-N1 --ntasks=2 --ntasks-per-node=2", "srun echo task")
    assert (lints_in(mended), cluster.output(mended.job_id)) == ([], "task\ntask\n")
    result = run_job(linted, "-N1 -n1 --ntasks-per-node=2", "srun echo task")
    assert lints_in(result) == ["tasks-per-node"] and '"--ntasks=2"' in result.stderr
    if slurm_release() <= (24, 11):  # In 26.05 the job stays pending.
        assert cluster.output(result.job_id).splitlines().count("task") == 1
