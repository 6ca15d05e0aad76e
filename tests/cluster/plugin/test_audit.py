"""Audit lines, from the plugin in a real sbatch, through a real rsyslogd, into spolicy."""

import os
import shlex
import signal
import socket
from collections.abc import Iterator, Mapping
from pathlib import Path

import pytest
from harness import CHECKOUT, HOST, USER, Client, Cluster, Daemon, Result, built, wait_for
from support.spolicy_tools import TEMPLATES, Rsyslog, private_rsyslog, spolicy_json, with_dev_log

AUDIT = "[site]\naudit = true\n"
MAX_TIME = '[[rule]]\nname = "max-time"\nlimit.time = { max = 60 }\n'


@pytest.fixture
def rsyslog(client: Client) -> Iterator[Rsyslog]:
    with private_rsyslog(client.etc.parent / "syslog") as started:
        yield started


def logged(client: Client, rsyslog: Rsyslog | None, line: str, **env: str) -> Result:
    prefix = with_dev_log(client, rsyslog.socket if rsyslog else None)
    return client.run([*prefix, *shlex.split(line)], env=env)


def test_records_accepted_and_rejected_jobs(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy(AUDIT + MAX_TIME)
    assert logged(client, rsyslog, "sbatch -H -t 5 --wrap true").stderr == ""
    assert logged(client, rsyslog, "srun -t 90 true").returncode == 1
    accepted, rejected = rsyslog.records(2)
    assert (accepted["format"], accepted["gate"], accepted["host"]) == (1, "plugin", HOST)
    assert (accepted["command"], accepted["verdict"]) == ("sbatch", "accept")
    assert accepted["components"][0]["given"]["--time"] == {"text": "5", "from": "command line"}
    assert (rejected["command"], rejected["verdict"]) == ("srun", "reject")
    assert [each["rule"] for each in rejected["findings"]] == ["max-time"]
    for template in TEMPLATES:
        rsyslog.lines(2, template)
        report = spolicy_json(client, f"report {rsyslog.file(template)}", 0)
        assert (report["submissions"], report["rejected"], report["lines"]["damaged"]) == (2, 1, 0)


@pytest.mark.parametrize(
    "policy", [MAX_TIME + 'level = "audit"\n', '[site]\nmode = "audit"\n' + MAX_TIME]
)
def test_audit_level_records_only_what_fires_and_stops_nothing(
    client: Client, rsyslog: Rsyslog, policy: str
) -> None:
    client.write_policy(policy)
    for minutes in (5, 90):
        result = logged(client, rsyslog, f"sbatch -H -t {minutes} --wrap true")
        assert (result.returncode, result.stderr) == (0, "")
    (record,) = rsyslog.records(1)
    assert record["components"][0]["facts"]["time"] == 90
    assert (record["verdict"], record["findings"][0]["level"]) == ("accept", "audit")


def test_a_line_is_whole_json_whatever_was_typed(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy(AUDIT + '[[rule]]\nname = "c"\nwhen.comment = true\nmessage = "{comment}"')
    awkward = '"}\n\\ %s%n \x1b[2J \x7f é \udcff'
    for comment in (awkward, "\x01" * 1000, "x" * 100_000):
        logged(client, rsyslog, f"sbatch --comment {shlex.quote(comment)} --wrap true")
    client.write("many.sh", "#!/bin/sh\n" + "#SBATCH hetjob\n".join(["#SBATCH --comment=c\n"] * 60))
    logged(client, rsyslog, "sbatch many.sh")
    typed, escaped, long, many = rsyslog.records(4)
    assert typed["components"][0]["given"]["--comment"]["text"] == awkward[:-1] + "\ufffd"
    assert escaped["components"][0]["given"]["--comment"]["withheld"]
    assert long["components"][0]["given"]["--comment"]["withheld"]
    assert many["truncated"]
    assert [each["rule"] for each in many["findings"]] == ["c"]


def test_no_secret_reaches_syslog(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy("""
        [site]
        audit = true
        [[rule]]
        name = "copy"
        set.--comment = "{env.TOKEN}"
        [[rule]]
        name = "bad-value"
        set.--time = "{env.TOKEN}"
        [[rule]]
        name = "quote"
        when.command = "sbatch"
        message = "{argv} {script} {script_args} {comment}"
        [[rule]]
        name = "worded"
        require.--export = "NONE"
        [[rule]]
        name = "lints"
        lint = true
        [[rule]]
        name = "throws"
        require.lua = "error(job.script)"
    """)
    client.write("job.sh", "#!/bin/sh\necho hunter2\n#SBATCH --export=KEY=hunter2\n")
    for line in ("job.sh hunter2 --time=hunter2", "--wrap 'echo hunter2'"):
        result = logged(client, rsyslog, f"sbatch --export=KEY=hunter2 {line}", TOKEN="hunter2")
        assert "hunter2" in result.stderr
    lines = rsyslog.lines(6)
    assert not [line for line in lines if "hunter2" in line]
    assert {"quote", "worded"} <= {each["rule"] for each in rsyslog.records(6)[0]["findings"]}
    assert sum("fault: " in line and "[throws]" in line for line in lines) == 2


def test_a_broken_policy_is_logged_with_its_place(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy('[[rule]]\nname = "slip"\nrequire.--tmie = true\n')
    assert logged(client, rsyslog, "sbatch -H --wrap true").job_id
    assert f"fault: {client.policy}:3:" in rsyslog.lines(1)[0]


def test_a_job_does_not_need_syslog(client: Client) -> None:
    client.write_policy(AUDIT)
    result = logged(client, None, "sbatch -H --wrap true")
    assert (result.returncode, result.stderr) == (0, "")


def fill_queue(path: str) -> None:
    """A sender's own buffer may fill first, so it is full only when a new sender fails at once."""
    sent = True
    while sent:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
            try:
                sender.sendto(b"<14>filler: x", path)
            except BlockingIOError:
                sent = False


def test_a_job_does_not_wait_for_a_stuck_syslog(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy(AUDIT)
    os.kill(rsyslog.daemon.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, rsyslog.daemon.pid, os.WSTOPPED)
    fill_queue(str(rsyslog.socket))
    result = logged(client, rsyslog, "sbatch -H --wrap true")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_replay_gives_the_verdicts_of_the_day(client: Client, rsyslog: Rsyslog) -> None:
    client.write_policy("""
        [site]
        audit = true
        [[rule]]
        name = "to-gpu"
        when.gpus = true
        default.--partition = "gpu"
        [[rule]]
        name = "max-time"
        limit.time = { max = "3:00:00" }
        [[rule]]
        name = "max-mem"
        limit.mem = { max = "6G" }
        [[rule]]
        name = "cpu-nodes"
        when.partition = "cpu"
        limit.nodes = { max = 2 }
    """)
    jobs = [
        "",
        "-t 5 --mem 1g",
        "-t 5 --mem 1g -N 1-4",
        "-t 5 --mem 1g -N4 --gres gpu:1",
        "-p short",
        "-p short -c 8",
        "-p bigmem",
        "-p short -t 5 : -p long",
    ]
    for options in jobs:
        logged(client, rsyslog, f"sbatch -H {options} --wrap true")
    rsyslog.lines(len(jobs))
    report = spolicy_json(client, f"report {rsyslog.file()}", 0)
    replay = spolicy_json(client, f"replay {rsyslog.file()}", 1)
    assert (report["rejected"], report["rewritten"]) == (4, 1)
    assert replay["rules"] == report["rules"]
    assert replay["open"] == 0


class LoggingCluster(Cluster):
    """Its controller has the gate, and `syslog` as its /dev/log."""

    def __init__(self, policy: str, syslog: Path) -> None:
        module = built("site_policy_controller.so")
        shim = (CHECKOUT / "conf/job_submit.lua").read_text()
        files = {
            "job_submit.lua": shim.replace(f"/usr/lib/slurm/{module.name}", str(module)),
            "site-policy.toml": policy,
        }
        super().__init__(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False)
        self._syslog = syslog

    def start_daemon(self, *words: str | Path, env: Mapping[str, str] | None = None) -> Daemon:
        return super().start_daemon(*with_dev_log(self.server, self._syslog), *words, env=env)


def test_the_controllers_lines_replay_too(client: Client, rsyslog: Rsyslog) -> None:
    with LoggingCluster(AUDIT + MAX_TIME, rsyslog.socket) as gated:
        job = gated.admin.run(
            "sbatch -H -t 5 --export=KEY=hunter2 --wrap hunter2", user=USER
        ).job_id
        assert gated.admin.run("sbatch -H -t 90 --wrap true", user=USER).returncode == 1
        assert gated.admin.run(f"scontrol update job={job} timelimit=4", user=USER).returncode == 0
        log = rsyslog.file()
        wait_for(lambda: log.exists() and '"command":"update"' in log.read_text(), "the lines", 20)
    assert "hunter2" not in log.read_text()
    client.write_policy(MAX_TIME + '[[rule]]\nname = "os"\nrequire.os = "rocky9"\n')
    replay = spolicy_json(client, f"replay {log}", 1)
    assert (replay["lines"]["controller"], replay["skipped"]) == (3, 1)
    assert replay["users"][USER]["rejected_by"] == {"max-time": 1}
    assert replay["unjudged"] == {"os": 2}
