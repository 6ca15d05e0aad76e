"""What a cli_filter sets before Slurm parses the options counts as given."""

import json
import os
import pwd
import shlex
from pathlib import Path

import pytest
from differential.ours import table
from harness import Client, Cluster, plugin_line
from support.plugin_tools import COMMANDS, PREFIX, job_line, refused_by
from support.rewrite_cases import VALUES
from support.spolicy_tools import private_rsyslog, spolicy_json, with_dev_log

DEFAULTS = {"time": "15", "constraint": "intel", "account": "physics"}

POLICY = """
[[rule]]
name = "edit"
default.--time = "10"
add.--constraint = "el9"

[[rule]]
name = "account"
require.--account = true
"""

# It prints the options that Slurm is about to send, and stops it after the last component.
FILTER = """
function slurm_cli_setup_defaults(options, early)
  %s
  return slurm.SUCCESS
end
function slurm_cli_post_submit() return slurm.SUCCESS end
function slurm_cli_pre_submit(options, component)
  if not os.getenv("LAST") then return slurm.SUCCESS end
  io.stdout:write(slurm.json_cli_options(options), "\\0")
  return component == tonumber(os.getenv("LAST")) and slurm.ERROR or slurm.SUCCESS
end
"""


def lua_filter(defaults: dict[str, str]) -> str:
    lines = (f"options[{json.dumps(name)}] = {json.dumps(text)}" for name, text in defaults.items())
    return FILTER % "\n".join(lines)


def with_filter(cluster: Cluster, defaults: dict[str, str], policy: str) -> Client:
    line = plugin_line("on_error=reject")
    return cluster.client(line, policy=policy, cli_filter=lua_filter(defaults))


def rule(body: str) -> str:
    return f'[[rule]]\nname = "edit"\n{body}\n'


def with_home_in_work(client: Client) -> list[str | Path]:
    """Words to put before a command. user_defaults takes the home folder from /etc/passwd."""
    me = pwd.getpwuid(os.getuid())
    passwd = client.write(
        "passwd", f"{me.pw_name}:x:{me.pw_uid}:{me.pw_gid}::{client.work}:/bin/sh\n"
    )
    return ["unshare", "--mount", "sh", "-ec", 'mount --bind "$0" /etc/passwd; exec "$@"', passwd]


def last_job(cluster: Cluster) -> dict[str, str]:
    return cluster.job(cluster.job_ids()[-1])


def options_to_send(client: Client, line: str, **run: object) -> list[dict[str, str]]:
    """Slurm's own list of them, for each component."""
    last = line.count(" : ") + str(run.get("input", "")).count("hetjob")
    printed = client.run(line, env={"LAST": str(last)}, **run)
    listed = [json.loads(each) for each in printed.stdout.split("\0")[:-1]]
    assert len(listed) == last + 1, printed
    return [{name: text for name, text in each.items() if "spank:" not in name} for each in listed]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_users_own_defaults_count_as_given(cluster: Cluster, command: str) -> None:
    if os.geteuid() != 0:
        pytest.skip("needs root, to give the user another home folder")
    conf = ["CliFilterPlugins=user_defaults"]
    client = cluster.client(plugin_line("on_error=reject"), conf=conf, policy=POLICY)
    words = [*with_home_in_work(client), *shlex.split(job_line(command, ""))]
    assert refused_by(client.run(words)) == ["account"]
    client.write(".slurm/defaults", "".join(f"{name}={text}\n" for name, text in DEFAULTS.items()))
    client.run(words, check=True)
    job = last_job(cluster)
    assert (job["TimeLimit"], job["Features"], job["Account"]) == (
        "00:15:00",
        "intel&el9",
        "physics",
    )
    client.write_policy(rule("limit.time = { max = 5 }"))
    assert "  from a default in ~/.slurm/defaults\n" in client.run(words).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_cap_set_and_unset_act_on_a_filters_default(cluster: Cluster, command: str) -> None:
    edits = 'cap.--time = 5\nset.--mem-per-cpu = "1G"\nunset = ["--constraint"]'
    client = with_filter(cluster, DEFAULTS | {"mem": "2G"}, rule(edits))
    client.run(job_line(command, ""), check=True)
    job = last_job(cluster)
    assert (job["TimeLimit"], job["MinMemoryCPU"], job["Features"]) == ("00:05:00", "1G", "(null)")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_other_source_beats_a_filters_default(cluster: Cluster, command: str) -> None:
    client = with_filter(cluster, DEFAULTS, "")

    def time_shown(options: str, **run: object) -> str:
        program = "" if "input" in run else "--wrap true" if command == "sbatch" else "true"
        shown = client.run(
            f"{command} --site-check -v {options} {program}", check=True, **run
        ).stdout
        [line] = [line for line in shown.splitlines() if line.startswith("  --time=")]
        return " ".join(line.split())

    variable = PREFIX[command] + "TIMELIMIT"
    assert time_shown("") == "--time=00:15:00 cli_filter (cli_filter.lua)"
    assert time_shown("-t 15") == "--time=15 command line"
    assert time_shown("", env={variable: "15"}) == f"--time=15 ${variable}"
    if command == "sbatch":
        assert time_shown("", input="#!/bin/sh\n#SBATCH -t 15\n") == "--time=15 stdin:2"


def test_the_audit_line_names_the_filter(cluster: Cluster) -> None:
    client = with_filter(cluster, DEFAULTS, "[site]\naudit = true\n" + POLICY)
    with private_rsyslog(client.etc.parent / "syslog") as rsyslog:
        client.run(
            [*with_dev_log(client, rsyslog.socket), "sbatch", "-H", "--wrap=true"], check=True
        )
        [record] = rsyslog.records(1)
        assert spolicy_json(client, f"report {rsyslog.file()}", 0)["submissions"] == 1
    given = record["components"][0]["given"]["--account"]
    assert (record["format"], given) == (
        1,
        {"text": "physics", "from": "cli_filter (cli_filter.lua)"},
    )


def test_the_filter_runs_no_more_often_and_may_read_the_options(cluster: Cluster) -> None:
    body = 'io.stderr:write("ran\\n") if options["qos"] == "high" then options["time"] = "20" end'
    ours = cluster.client(
        plugin_line(), policy=rule("default.--time = 10"), cli_filter=FILTER % body
    )
    line = job_line("sbatch", "-q high")
    result = ours.run(line)
    assert cluster.job(result.job_id)["TimeLimit"] == "00:20:00"
    assert result.stderr == cluster.client(cli_filter=FILTER % body).run(line).stderr != ""


HETEROGENEOUS = [
    ("sbatch -t 60 -C amd : -n1 : -t 5 --wrap true", ""),
    ("sbatch -n1 : -t 60 --wrap true", ""),
    ("sbatch", "#!/bin/sh\n#SBATCH -t 60 -C amd\n#SBATCH hetjob\n#SBATCH -n1\n"),
    ("salloc -t 60 -C amd : -n1 : -t 5 true", ""),
    ("salloc -n1 : -n1 true", ""),
    ("srun -t 60 -C amd true : -n1 true : -t 5 true", ""),
]


@pytest.mark.parametrize("defaults", [DEFAULTS, DEFAULTS | {"time": "45"}, {"account": "a"}])
@pytest.mark.parametrize(("line", "script"), HETEROGENEOUS)
def test_each_component_has_the_defaults_that_slurm_gives_it(
    cluster: Cluster, defaults: dict[str, str], line: str, script: str
) -> None:
    policy = POLICY.replace('default.--time = "10"', "cap.--time = 30")
    expected = options_to_send(cluster.client(cli_filter=lua_filter(defaults)), line, input=script)
    for options in expected:
        options["constraint"] = "&".join(filter(None, [options.get("constraint"), "el9"]))
        if "time" in options:
            options["time"] = min(options["time"], "00:30:00")
    assert options_to_send(with_filter(cluster, defaults, policy), line, input=script) == expected


def test_a_later_component_meets_a_requirement_by_its_default(cluster: Cluster) -> None:
    policy = rule("cap.--time = 5") + '[[rule]]\nname = "c"\nrequire.--constraint = true'
    job_id = with_filter(cluster, DEFAULTS, policy).run("sbatch -H : -n1 --wrap true").job_id
    assert [job["TimeLimit"] for job in cluster.show("job", job_id)] == ["00:05:00"] * 2


def test_each_component_gets_a_tested_fix(cluster: Cluster) -> None:
    client = with_filter(cluster, DEFAULTS, rule("limit.cpus.max = 8"))
    said = client.run("sbatch -H -n2 -c8 : -n4 -c8 --wrap true").stderr
    hints = [line for line in said.splitlines() if "hint:" in line]
    assert hints == ["  hint: Use --cpus-per-task=4.", "  hint: Use --cpus-per-task=2."]


@pytest.mark.parametrize("directive", ["", "--mail-type=BEGIN"])
def test_add_keeps_the_mail_types_that_slurm_would_send(cluster: Cluster, directive: str) -> None:
    run = {"input": f"#!/bin/sh\n#SBATCH {directive}\n"}
    defaults = {"mail-type": "END"}
    [bare] = options_to_send(cluster.client(cli_filter=lua_filter(defaults)), "sbatch", **run)
    client = with_filter(cluster, defaults, rule('add.--mail-type = "FAIL"'))
    [ours] = options_to_send(client, "sbatch", **run)
    assert set(ours["mail-type"].split(",")) == {*bare["mail-type"].split(","), "FAIL"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_default_survives_being_read_and_set_again(cluster: Cluster, command: str) -> None:
    """A rewrite of another component sets the option again, from the text that Slurm prints."""
    rows = table(command)
    defaults = {
        option: value or ""
        for option, (value, _) in VALUES.items()
        if option in rows and (value or rows[option]["arity"] == "none")
    }
    # Slurm refuses these beside the others, or would look for their files.
    for option in [
        *("mem-per-cpu", "mem-per-gpu", "cpus-per-gpu", "tres-per-task", "ntasks-per-gpu", "whole"),
        *("core-spec", "thread-spec", "nodefile", "export-file", "distribution", "gpus-per-node"),
        *("uid", "gid", "no-bell", "no-requeue", "hint", "ntasks-per-core", "extra-node-info"),
        *("container", "container-id"),
    ]:
        defaults.pop(option, None)
    defaults["mem"] = "0"
    edits = json.dumps([f"--{option}" for option in defaults])
    client = with_filter(cluster, defaults, rule(f"when.component = 1\nunset = {edits}"))
    program = "--wrap true" if command == "sbatch" else "true"
    line = f"{command} {'true' if command == 'srun' else '-n4'} : -n4 {program}"

    def first_component(host: Client) -> dict[str, str]:
        printed = host.run(line, env={"LAST": "0"})
        assert printed.stdout, printed
        listed = json.loads(printed.stdout.rstrip("\0"))
        return {name: text for name, text in listed.items() if "spank:" not in name}

    assert first_component(client) == first_component(
        cluster.client(cli_filter=lua_filter(defaults))
    )
