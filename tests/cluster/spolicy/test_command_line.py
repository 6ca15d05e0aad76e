"""spolicy's command line, and the subcommands that need no cluster."""

import gzip
import json
import os
import pty
from pathlib import Path

import pytest
from harness import CHECKOUT, Client, built, plugin_line, slurm_release
from support.spolicy_tools import spolicy, spolicy_json

COMMANDS = ["check", "explain", "replay", "report", "install", "doctor"]
TIME = '[[rule]]\nname = "time"\nrequire.--time = true\n'


@pytest.fixture
def host(tmp_path: Path) -> Client:
    """A host with no Slurm configuration."""
    client = Client(tmp_path, "", [])
    client.slurm_conf.unlink()
    return client


def audit_line(user: str = "ada", day: int = 1, rules: tuple[str, ...] = ()) -> str:
    stamp = {"format": 1, "time": f"2030-01-{day:02}T00:00:00Z", "user": user, "host": "h"}
    gate = {"command": "srun", "gate": "plugin", "slurm": "22.05"}
    decision = {
        "verdict": "reject" if rules else "accept",
        "components": [{"given": {}, "facts": {}}],
        "findings": [{"rule": rule, "level": "reject", "component": 0} for rule in rules],
        "rewrites": [],
    }
    return json.dumps(stamp | gate | decision) + "\n"


def test_the_version_names_the_slurm_release(host: Client) -> None:
    assert "for Slurm {}.{:02}\n".format(*slurm_release()) in spolicy(host, "--version").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(host: Client, command: str) -> None:
    result = spolicy(host, f"{command} --help")
    assert result.returncode == 0
    assert f"spolicy {command}" in result.stdout.partition("Example:")[2]
    assert "--json" in result.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "Usage:"),
        ("chekc", '"spolicy check"'),
        ("check --jsno", "the nearest flag is --json"),
        ("check a b", '"b" is one word too many'),
        ("check gone.toml", "gone.toml: No such file"),
        ("explain", "needs -- sbatch"),
        ("explain --policy", "--policy needs a value"),
        ("explain --policy gone.toml -- srun true", "gone.toml: No such file"),
        ("explain -- squeue", 'start with "squeue"'),
        ("explain --on-error maybe -- srun true", "allow or reject"),
        ("explain --fact grups=a -- srun true", '"groups"'),
        ("explain --fact gpus=1 -- srun true", "the job's own options"),
        ("explain --fact today=monday -- srun true", "2030-01-31"),
        ("report gone.log", "gone.log: No such file"),
        ("report .", "Is a directory"),
        ("report --top many -", "--top takes a count"),
    ],
)
def test_a_slip_gets_its_cause_and_status_2(host: Client, words: str, said: str) -> None:
    result = spolicy(host, words)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr


def test_a_result_that_cannot_be_written_is_an_error(host: Client) -> None:
    with open("/dev/full", "w") as full:
        assert spolicy(host, "check", stdout=full).returncode == 2


def test_check_gives_errors_failed_tests_warnings_and_untested_rules(host: Client) -> None:
    host.write_policy(TIME.replace("--time", "--tmie"))
    (error,) = spolicy_json(host, "check", 1)["errors"]
    assert (error["file"], error["line"], error["rule"]) == (str(host.policy), 3, "time")

    doubtful = '[[rule]]\nname = "mem"\nlimit.mem = { max = 64 }\n'
    test = '[[test]]\nrun = "srun true"\nrejected_by = ["time"]\n'
    host.write_policy(TIME + doubtful + test)
    result = spolicy_json(host, "check", 0)
    assert (result["tests"], len(result["warnings"]), result["unexercised"]) == (1, 1, ["mem"])

    host.write_policy(TIME + test.replace("srun", "srun -t 5"))
    assert spolicy_json(host, "check", 1)["failed_tests"] == 1


def test_report_counts_submissions_and_draws_bars(host: Client) -> None:
    lines = [audit_line(rules=("a", "a", "b")), audit_line("bo", 2, ("a",)), audit_line("bo", 2)]
    host.write("log", "".join(lines))
    result = spolicy_json(host, "report log", 0)
    assert {rule: each["rejected"] for rule, each in result["rules"].items()} == {"a": 2, "b": 1}
    assert result["users"]["bo"]["rejected_by"] == {"a": 1}
    rows = [line.split() for line in spolicy(host, "report log").stdout.splitlines() if line]
    bars = {row[0]: row[-1].count("#") for row in rows}
    assert [bars[name] for name in ("a", "b", "2030-01-01", "2030-01-02")] == [20, 10, 10, 20]
    assert spolicy_json(host, "report --gate controller log", 0)["submissions"] == 0


def test_report_lists_the_decisions_on_a_user_or_by_a_rule(host: Client) -> None:
    lines = [audit_line("bo", 3, ("a",)), audit_line(rules=("a", "b")), audit_line("bo", 2)]
    host.write("log", "".join(lines))

    def days(flags: str) -> list[int]:
        listed = spolicy_json(host, f"report {flags} log", 0)["decisions"]
        return [int(each["time"][8:10]) for each in listed]

    assert days("--user bo") == [2, 3]
    assert days("--rule a") == [1, 3]
    assert days("--rule a --user bo") == [3]
    assert days("--user cy") == []
    hostile = spolicy(host, "report --user ada -", input=audit_line(rules=("\x1b[2J",))).stdout
    assert "rejected by the plugin" in hostile and "\x1b" not in hostile


@pytest.mark.parametrize(
    ("condition", "warning"),
    [
        ('when = { user = "root", today.max = 2020-01-31 }', "this exemption has ended"),
        ('when.user = "root"\nunless.today.min = 2020-01-31', "this exemption has ended"),
        ('when.user = ["root", "no-such-user"]', 'this host knows no user "no-such-user"'),
        ('when.groups = "no-such-group"', 'this host knows no group "no-such-group"'),
        ('when.user.file = "gone.txt"', "this host knows no user in gone.txt"),
        ('when = { user = "root", today.max = 2999-01-31 }', None),
        ('when = [{ user = "root", today.max = 2020-01-31 }, { groups = "root" }]', None),
        ('when.user = "in-a-test"', None),
    ],
)
def test_check_warns_of_an_exemption_for_nobody(
    host: Client, condition: str, warning: str | None
) -> None:
    test = '[[test]]\nrun = "srun true"\nfacts.user = "in-a-test"\nrejected_by = []\n'
    host.write("gone.txt", "no-such-user\n")
    host.write("p.toml", f'[[rule]]\nname = "e"\nexempt = true\n{condition}\n{test}')
    result = spolicy_json(host, "check --strict p.toml", 1 if warning else 0)
    assert [each["message"] for each in result["warnings"]] == ([warning] if warning else [])


def test_a_name_in_a_log_cannot_drive_the_terminal(host: Client) -> None:
    result = spolicy(host, "report -", input=audit_line("\x1b[2J", rules=("\n",)))
    assert "\\x1b[2j" in result.stdout.lower()
    assert "\x1b" not in result.stdout


def test_a_damaged_line_is_named_and_stops_nothing(host: Client) -> None:
    host.write_policy(TIME)
    good = audit_line()
    host.write("log", f"{good}{good[:50]}\n\0\xff\n{'x' * (3 << 20)}\n\n{good.strip()}")
    result = spolicy(host, "replay --json log")
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["rejected"], summary["lines"]["damaged"]) == (1, 2, 3)
    assert [each["line"] for each in summary["first_damaged"]] == [2, 3, 4]
    assert "log:4: damaged line" in result.stderr


@pytest.mark.parametrize("command", ["report", "replay"])
def test_a_file_with_only_damaged_lines_gets_one_message(host: Client, command: str) -> None:
    host.write_policy(TIME)
    host.write("damaged", f"{audit_line()[:50]}\n\n" * 500)
    host.write("good", audit_line())
    alone = spolicy(host, f"{command} damaged")
    assert (alone.returncode, alone.stdout, alone.stderr.count("\n")) == (2, "", 1)
    assert "damaged has no audit line, and 500 damaged lines; line 1: " in alone.stderr
    beside = spolicy(host, f"{command} damaged good")
    assert (beside.returncode != 2, beside.stderr.count("\n")) == (True, 1)
    assert "500 damaged lines" in beside.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"jobs":[],"errors":[{"description":"no slurmdbd"}]}', "sacct that failed: no slurmdbd"),
        ('{"jobs":[],"errors":' + "[" * 100_000, "nests too deeply"),
        ("JobID|User|ReqTRES\nnothing\n", "no row of jobs fits its header"),
    ],
    ids=["failed", "deep", "no-row"],
)
def test_a_useless_file_from_sacct_is_an_error(host: Client, text: str, message: str) -> None:
    host.write_policy(TIME)
    host.write("jobs", text)
    result = spolicy(host, "replay jobs")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_path_that_cannot_be_used_is_named_in_plain_words(host: Client) -> None:
    host.write("p.toml", TIME)
    (host.work / "loop").symlink_to("loop")
    result = spolicy(host, "install --to loop p.toml")
    assert result.returncode == 2
    assert result.stderr.startswith(f'spolicy: error: cannot use "{host.work}/loop": Too many')


def test_a_compressed_log_is_named_as_such(host: Client) -> None:
    host.write("log.gz", gzip.compress(audit_line().encode()))
    assert "zcat" in spolicy(host, "report log.gz").stderr


def test_replay_shows_what_leaving_audit_mode_would_change(host: Client) -> None:
    host.write_policy('site.mode = "audit"\n' + TIME)
    host.write("new.toml", TIME)
    host.write("log", audit_line())
    assert spolicy_json(host, "replay log", 1)["rejected"] == 1
    changes = spolicy_json(host, f"replay --policy new.toml --against {host.policy} log", 1)
    assert changes["against"]["newly_rejected"]["users"]["ada"]["rejected_by"] == {"time": 1}
    assert spolicy(host, "replay --policy new.toml --against new.toml log").returncode == 0
    host.write("new.toml", "[[rule")
    assert spolicy(host, "replay --policy new.toml log").returncode == 2


def test_progress_shows_only_on_a_terminal(host: Client) -> None:
    host.write("log", "\n" * 20000)
    assert spolicy(host, "report log").stderr == ""
    ours, theirs = pty.openpty()
    spolicy(host, "report log", stderr=theirs)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        assert b"log: 10000 lines, 50%" in terminal.read(1000)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "replay report"),
        ("replay --ag", "--against"),
        ("report --gate = c", "controller"),
        ("explain -- sb", "sbatch"),
        ("explain -- sbatch --", ""),
    ],
)
def test_bash_completes(host: Client, typed: str, offered: str) -> None:
    script = (
        '. "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _spolicy "$1"; echo "${COMPREPLY[@]}"'
    )
    completion = CHECKOUT / "spank/cli/completion.bash"
    result = host.run(["bash", "-c", script, completion, built("spolicy"), *typed.split()])
    assert result.stdout == offered + "\n"


def test_reads_slurm_conf_as_slurm_does(bare: Client) -> None:
    """sbatch and spolicy must arrive at the same plugstack.conf, and so at the same policy."""
    conf = bare.slurm_conf.read_text().replace("ClusterName=private", "ClusterName=Private")
    bare.write_etc("slurm.conf", conf + "include %c/%c.conf # comment\n")
    bare.write_etc("private/private.conf", "Include stack.conf\n")
    # Releases differ on which of these two that line means.
    for folder, name in [("", "top"), ("private/", "nested")]:
        policy = bare.write_etc(f"{name}.toml", TIME.replace('"time"', f'"{name}"'))
        bare.write_etc(f"{name} #1.conf", plugin_line(f"policy={policy}") + "\n")
        setting = f'PlugStackConfig = \\ # comment\n"{bare.etc}/{name} \\#1.conf"\n'
        bare.write_etc(f"{folder}stack.conf", setting)
    found = Path(spolicy_json(bare, "check", 0)["policy"])
    assert f"[{found.stem}]" in bare.run("sbatch -H --wrap true").stderr
