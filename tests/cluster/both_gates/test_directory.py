"""Rules on groups in both gates, with a directory service that is large, slow or down."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pytest
from harness import USER, Client, Cluster, Result, built, plugin_line, sanitizers, wait_for
from support.gated import gate_log, gated_cluster, refused_by
from support.spolicy_tools import private_rsyslog, spolicy_json, with_dev_log

SBATCH = "sbatch -H --wrap true"
DOWN = ["busy", "unavailable", "silent"]
GIDS = list(range(70000, 70200))


def rule(body: str, name: str = "member") -> str:
    return f'[[rule]]\nname = "{name}"\n{body}\n'


MEMBER = rule('require.groups = "g70100"')


class Directory:
    """Controls libraries/directory.c, in the programs that have `env`."""

    def __init__(self, host: Client) -> None:
        self._state = host.work / "directory.state"
        self._log = host.write("directory.log", "", 0o666)
        preload = [*sanitizers.environment.get("LD_PRELOAD", "").split(), built("directory.so")]
        self.env: Mapping[str, str] = {
            "LD_PRELOAD": ":".join(map(str, preload)),
            "DIRECTORY_STATE": str(self._state),
            "DIRECTORY_LOG": str(self._log),
        }
        self.set("up")

    def set(self, state: str, extra_gid: int = 0) -> None:
        staged = self._state.with_suffix(".new")
        staged.write_text(f"{state} {extra_gid}")
        staged.chmod(0o644)
        staged.rename(self._state)

    def take_lookups(self) -> list[str]:
        lookups = self._log.read_text().split()
        self._log.write_text("")
        return lookups


def submit(client: Client, directory: Directory, line: str = SBATCH) -> Result:
    return client.run(line, user=USER, extra_groups=GIDS, env=directory.env)


@pytest.mark.parametrize(
    ("body", "rules", "most"),
    [
        ('require.groups = "g70100"', set(), 1),
        ('require.groups = "g70250"', {"member"}, 1),
        ('forbid.groups = ["g70250", "g70199"]', {"member"}, 2),
        ('require.groups = "no-such-group"', {"member"}, 4),
        ('require.groups = { file = "groups.txt" }', set(), 2),
        ('require.groups = "{comment}"', set(), 1),
        ('require.comment = "{groups}"', set(), 1),
        ('require.groups = { glob = "g7019?" }', set(), 200),
    ],
)
def test_the_plugin_looks_up_only_the_groups_that_a_rule_needs(
    client: Client, body: str, rules: set[str], most: int
) -> None:
    directory = Directory(client)
    client.write_etc("groups.txt", "g70250\ng70003\n")
    client.write_policy("[site]\naudit = true\n" + rule(body))
    assert refused_by(submit(client, directory, SBATCH + " --comment=g70007")) == rules
    assert 0 < len(directory.take_lookups()) <= most


def test_an_exemptions_group_is_looked_up_only_for_a_job_that_needs_it(client: Client) -> None:
    directory = Directory(client)
    exemption = rule('when.groups = "g70100"\nexempt = true')
    client.write_policy(exemption + rule("require.can_run = true", "fits"))
    assert submit(client, directory).job_id
    assert directory.take_lookups() == []
    assert submit(client, directory, f"{SBATCH} -p short -t 70").job_id
    assert len(directory.take_lookups()) == 1


@pytest.mark.parametrize("state", DOWN)
@pytest.mark.parametrize("on_error", ["allow", "reject"])
def test_a_directory_that_is_down_is_a_fault_in_the_plugin(
    cluster: Cluster, state: str, on_error: str
) -> None:
    client = cluster.client(plugin_line(f"on_error={on_error}"))
    directory = Directory(client)
    directory.set(state)
    client.write_etc("groups.txt", "".join(f"g{gid}\n" for gid in range(70000, 70300)))
    matchers = ['"g70100"', '{ file = "groups.txt" }']
    for matcher in matchers if state == "silent" else [*matchers, '{ glob = "g*" }']:
        client.write_policy(rule(f"require.groups = {matcher}"))
        result = submit(client, directory)
        assert (result.returncode == 0) == (on_error == "allow"), result
        assert "user database" in result.stderr and "must be" not in result.stderr


def test_an_audit_line_replays_without_the_users_groups(client: Client) -> None:
    client.write_policy(
        "[site]\naudit = true\n"
        + rule('require.groups = "root"')
        + rule('require.groups = "daemon"', "other")
    )
    with private_rsyslog(client.etc.parent / "syslog") as rsyslog:
        client.run([*with_dev_log(client, rsyslog.socket), *SBATCH.split()])
        [record] = rsyslog.records(1)
        replay = spolicy_json(client, f"replay {rsyslog.file()}", 1)
    assert record["member_of"] == {"root": True, "daemon": False}
    assert (replay["users"]["root"]["rejected_by"], replay["unjudged"]) == ({"other": 1}, {})


class Gate:
    """A new controller with the directory, under on_error = "reject" so that a fault shows."""

    def __init__(self) -> None:
        self.cluster = gated_cluster(MEMBER, own_lua='site_policy.on_error = "reject"')
        self.directory = Directory(self.cluster.server)
        variables = (f"{name}={value}" for name, value in self.directory.env.items())
        self.cluster.controller_prefix = ["env", *variables]

    def verdict(self, options: str = "") -> set[str] | str:
        result = self.cluster.admin.run(f"{SBATCH} {options}", user=USER)
        return "fault" if "user database" in result.stderr else refused_by(result)

    def reaches(self, verdict: set[str]) -> None:
        """On a busy machine, even a quick look-up may outlast one request."""
        wait_for(lambda: self.verdict() == verdict, f"the verdict {verdict}", 10)


@pytest.fixture
def gate() -> Iterator[Gate]:
    made = Gate()
    with made.cluster:
        yield made


def test_the_controller_looks_up_only_what_a_refusal_rests_on(gate: Gate) -> None:
    audited = "[site]\naudit = true\n" + MEMBER + rule("forbid.comment = true", "note")
    gate.cluster.server.write_policy(audited)
    gate.reaches(set())
    assert gate.directory.take_lookups().count("group") == 1
    assert (gate.verdict("--comment=x"), gate.verdict()) == ({"note"}, set())
    assert gate.directory.take_lookups() == []


def test_a_user_who_has_just_joined_or_left_is_not_refused(gate: Gate) -> None:
    gate.cluster.server.write_policy(rule('require.groups = "g70250"'))
    gate.reaches({"member"})
    gate.directory.set("up", 70250)
    gate.reaches(set())
    gate.cluster.server.write_policy(rule('forbid.groups = "g70250"'))
    assert gate.verdict() == {"member"}
    gate.directory.set("up")
    gate.reaches(set())


@pytest.mark.parametrize("state", [*DOWN, "short", "hung"])
def test_the_last_good_groups_stay_in_force(gate: Gate, state: str) -> None:
    # Each refusal by the second rule looks the user's groups up again.
    other = rule('when.comment = true\nrequire.groups = "g70250"', "other")
    gate.cluster.server.write_policy(MEMBER + other)
    wait_for(lambda: gate.verdict("--comment=x") == {"other"}, "the first look-ups", 10)
    gate.directory.set(state)
    for _ in range(2):
        assert (gate.verdict("--comment=x"), gate.verdict()) == ({"other"}, set())
    assert any("last good answer" in line for line in gate_log(gate.cluster))


def test_with_no_earlier_answer_it_is_a_fault_that_is_not_kept(gate: Gate) -> None:
    for state in ["busy", "unavailable"]:
        gate.directory.set(state)
        assert gate.verdict() == "fault"
    gate.directory.set("up")
    gate.reaches(set())


def lookup_threads(cluster: Cluster) -> list[str]:
    """The status of each."""
    tasks = Path(f"/proc/{cluster.controller.pid}/task")
    shown = cluster.admin.run(["sh", "-c", f"cat {tasks}/*/status"]).stdout.split("Name:\t")
    return [each for each in shown if each.startswith("policy-lookup")]


def test_a_look_up_that_hangs_goes_on_in_the_background(gate: Gate) -> None:
    gate.directory.set("hung")
    assert [gate.verdict() for _ in range(3)] == ["fault"] * 3
    [thread] = lookup_threads(gate.cluster)
    [blocked] = re.findall(r"SigBlk:\t(\w+)", thread)
    assert int(blocked, 16) & 0x7FFFFFFF == 0x7FFBFEFF  # All but SIGKILL and SIGSTOP.
    gate.directory.set("up")
    wait_for(lambda: not lookup_threads(gate.cluster), "the thread's end", 10)
    gate.directory.set("hung")
    assert gate.verdict() == set()


def test_the_controller_exits_during_a_look_up(gate: Gate) -> None:
    gate.directory.set("hung")
    assert gate.verdict() == "fault"
    gate.cluster.stop_controller()
    assert gate.cluster.controller.process.returncode == 0
