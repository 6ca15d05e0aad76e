"""A broken policy or a strange process never crashes a command, and on_error decides."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import USER, Client, Cluster, built, plugin_line
from support.plugin_tools import COMMANDS, NEEDS_TIME, job_line, refused_by, script_of, without_note

TIMED = "#!/bin/sh\n#SBATCH -H -t 5\ntrue\n"
UNTIMED = "#!/bin/sh\n#SBATCH -H\ntrue\n"

DAMAGE: dict[str, tuple[Callable[[Path], object], str]] = {
    "missing": (lambda path: None, ": cannot read the policy: No such file"),
    "dangling": (lambda path: path.symlink_to("gone"), ": cannot read the policy: No such file"),
    "fifo": (os.mkfifo, ": cannot read the policy: it is not a regular file"),
    "unreadable": (lambda path: path.touch(0o600), ": cannot read the policy: Permission denied"),
    "cut short": (lambda path: path.write_text('[[rule]]\nname = "a'), ":2:"),
    "binary": (lambda path: path.write_bytes(b"\x7fELF\xff\0"), ":1:"),
    "misspelt": (lambda path: path.write_text(NEEDS_TIME.replace("--time", "--tiem")), ":4:"),
    "too large": (lambda path: path.write_text("#" * (5 << 20)), ": cannot read the policy: it is"),
}


@pytest.mark.parametrize("on_error", ["allow", "reject"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_policy_follows_on_error(cluster: Cluster, damage: str, on_error: str) -> None:
    client = cluster.client(plugin_line(f"on_error={on_error}"))
    spoil, cause = DAMAGE[damage]
    client.policy.unlink()
    spoil(client.policy)
    for command in COMMANDS if damage in ("missing", "misspelt") else ["sbatch"]:
        result = client.run(job_line(command, ""), user=USER)
        assert result.returncode == (0 if on_error == "allow" else 1)
        assert f"{client.policy}{cause}" in result.stderr
    client.run("sbatch --help", user=USER, check=True)


def test_an_empty_policy_has_no_rules(cluster: Cluster) -> None:
    client = cluster.client(plugin_line("on_error=reject"), policy="")
    assert client.run(job_line("sbatch", ""), check=True).stderr == ""


def test_a_broken_policy_never_stops_a_step(cluster: Cluster) -> None:
    client = cluster.client(plugin_line("on_error=reject"))
    program = f"echo broken > {client.policy} && srun echo step && srun --site-a=b echo step"
    assert client.run(job_line("salloc", "", program), check=True).stdout == "step\nstep\n"


def test_the_plugins_arguments(client: Client) -> None:
    folder = client.write_etc("policy.d/time.toml", NEEDS_TIME).parent
    client.write_plugstack(plugin_line(f"policy={folder}", "on_eror=reject"))
    assert refused_by(client.run(job_line("sbatch", ""))) == ["needs-time"]
    assert "unknown argument on_eror=reject" in client.run("sbatch", input=TIMED, check=True).stderr


@pytest.mark.parametrize(
    "shell",
    [
        "sbatch job.sh <&-",
        "sbatch job.sh >&-",
        "sbatch job.sh 2>&-",
        "cat job.sh | sbatch >&- 2>&-",
        "cat job.sh | sbatch /dev/stdin 2>&-",
        "LC_ALL=C sbatch job.sh",
        "LC_ALL=tr_TR.ISO-8859-9 sbatch job.sh",
        "cat job.sh | unshare --mount sh -c 'mount -t tmpfs none /proc && sbatch'",
        "{ head -c 15 job.sh; sleep 0.2; tail -c +16 job.sh; } | sbatch",
        "setpriv --reuid=65534 --regid=65534 --groups=$(seq -s, 70001 71000) sbatch job.sh",
    ],
)
def test_a_strange_process_gets_the_usual_verdicts(
    client: Client, cluster: Cluster, shell: str
) -> None:
    client.write_policy(f"""{NEEDS_TIME}
[[rule]]
name = "rewrite"
unless.groups = "nobody-is-in-this"
default.--comment = "caf\u00e9"
message = "says something"
""")
    before = cluster.job_ids()
    client.write("job.sh", UNTIMED)
    assert client.run(["sh", "-c", shell]).returncode == 1
    client.write("job.sh", TIMED)
    client.run(["sh", "-c", shell], check=True)
    [job_id] = cluster.job_ids()[len(before) :]
    assert cluster.job(job_id)["Comment"] == "caf\u00e9"
    assert script_of(client, job_id) == TIMED


def test_a_warning_to_a_pipe_with_no_reader_stops_nothing(client: Client) -> None:
    client.write_policy(NEEDS_TIME + 'level = "warn"')
    reader, writer = os.pipe()
    os.close(reader)
    assert client.run("sbatch", input=UNTIMED, stderr=writer).job_id > 0
    os.close(writer)


def test_the_last_of_a_thousand_groups_counts(client: Client) -> None:
    client.write_policy('[[rule]]\nname = "member"\nrequire.groups = "71000"')
    for last, refused in [(70999, ["member"]), (71000, [])]:
        groups = ",".join(map(str, range(70001, last + 1)))
        line = f"setpriv --reuid=65534 --regid=65534 --groups={groups} sbatch"
        assert refused_by(client.run(line, input=TIMED)) == refused


def test_a_user_with_no_passwd_entry_goes_by_number(client: Client, bare: Client) -> None:
    line = "setpriv --reuid=54321 --regid=54321 --clear-groups sbatch"
    client.write_policy('[[rule]]\nname = "known"\nforbid.user = "54321"')
    assert refused_by(client.run(line, input=TIMED)) == ["known"]
    client.write_policy('[[rule]]\nname = "known"\nforbid = { user = "root", groups = "root" }')
    ours, theirs = client.run(line, input=TIMED), bare.run(line, input=TIMED)
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("mkdir gone; cd gone; rmdir ../gone; sbatch", TIMED.encode()),
        ("mkdir gone; cd gone; rmdir ../gone; srun -t5 true", b""),
        ("sbatch <&-", b""),
        ("sbatch", b""),
        ("sbatch", TIMED.encode() + b"a\0b\n"),
        ("sbatch", TIMED.encode() + b"#" * (5 << 20)),
        ("sbatch -Q", TIMED.encode() + b"# \xff\xfe\n"),
    ],
    ids=["cwd gone", "srun's cwd gone", "closed", "empty", "NUL", "too large", "not UTF-8"],
)
def test_the_result_is_bare_slurms(cluster: Cluster, shell: str, script: bytes) -> None:
    policy = NEEDS_TIME + '[[rule]]\nname = "where"\nforbid.workdir = "/"'
    client = cluster.client(plugin_line("on_error=reject"), policy=policy)
    theirs = cluster.admin.run(["sh", "-c", shell], input=script)
    assert without_note(client.run(["sh", "-c", shell], input=script)) == theirs


def test_bytes_that_are_not_utf8_arrive_and_are_escaped_in_messages(client: Client) -> None:
    client.write_policy('[[rule]]\nname = "name"\nlimit.--job-name = "a"\nlevel = "warn"')
    script = b"#!/bin/sh\n#SBATCH -H -J \xff\x1b[2J\n"
    result = client.run("sbatch", input=script)
    assert script_of(client, result.job_id).encode(errors="surrogateescape") == script
    assert "\\xff\\x1b[2j" in result.stderr.lower()
    assert result.stderr.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "past",
    [
        "list file",
        "components",
        *(pytest.param(each, marks=pytest.mark.full) for each in ["script", "words"]),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap(cluster: Cluster, past: str) -> None:
    client = cluster.client(plugin_line("on_error=reject"))
    script = client.write("job.sh", TIMED)
    if past == "script":
        with script.open("a") as text:
            text.writelines(["#" * (1 << 20) + "\n"] * 513)
    elif past == "list file":
        client.write_policy('[[rule]]\nname = "listed"\nrequire.user = { file = "users.txt" }')
        os.truncate(client.write_etc("users.txt", "root\n"), 65 << 20)
    elif past == "components":
        client.write("job.sh", "#!/bin/sh\n" + "#SBATCH -n1\n#SBATCH hetjob\n" * 200)
    else:
        client.write("job.sh", "#!/bin/sh\n" + ("#SBATCH" + " -H" * 16 + "\n") * 131073)
    result = client.run(f"prlimit --as={2 << 30} --cpu=50 sbatch job.sh")
    script.unlink()
    assert result.returncode == 1
    assert any(word in result.stderr for word in ["limit", "more than", "large"]), result


def test_replacing_the_policy_under_load_loses_no_job(full: bool) -> None:
    installs, submissions, processes = (1000, 5000, 16) if full else (30, 150, 8)
    with Cluster(slurmd=False) as cluster:
        client = cluster.client(plugin_line("on_error=reject"))
        versions = []
        for name, padding in [("short", 0), ("long", 3000)]:
            text = "# padding\n" * padding + NEEDS_TIME
            text += f'[[rule]]\nname = "mark"\nset.--comment = "{name}"\n'
            versions.append(client.write(f"{name}.toml", text))
        client.write_policy(versions[0].read_text())
        turns = threading.Semaphore(0)

        def install() -> None:
            for number in range(1, installs + 1):
                assert turns.acquire(timeout=120)
                words = [built("spolicy"), "install", versions[number % 2], "--to", client.policy]
                client.run(words, check=True)

        def submit(number: int) -> int | None:
            if number % (submissions // installs) == 0:
                turns.release()
            result = client.run("sbatch", input=TIMED if number % 2 else UNTIMED)
            assert refused_by(result) == ([] if number % 2 else ["needs-time"])
            return result.job_id if number % 2 else None

        with ThreadPoolExecutor(1) as installer, ThreadPoolExecutor(processes) as users:
            installed = installer.submit(install)
            job_ids = [each for each in users.map(submit, range(submissions)) if each]
            installed.result()
        assert len(job_ids) == submissions // 2
        assert sorted(job_ids) == cluster.job_ids()
        assert set(cluster.admin.run("squeue -h -o %k").stdout.split()) == {"short", "long"}
