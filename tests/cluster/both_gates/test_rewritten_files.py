"""A list, the policy or site.lua is rewritten in place while users submit."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import USER, Client, Cluster, wait_for
from support.gated import gate_log, gated_cluster, refused_by

SBATCH = "sbatch -H --wrap true"
LISTED = '[[rule]]\nname = "listed"\nrequire.user = { file = "users.txt" }\n'
LUA = '[site]\nlua = "site.lua"\n[[rule]]\nname = "listed"\nrequire.lua = "users[job.user]"\n'


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(own_lua='site_policy.on_error = "reject"') as cluster:
        yield cluster


def verdicts(host: Client) -> tuple[set[str], set[str]]:
    """For USER, and for root."""
    return refused_by(host.run(SBATCH, user=USER)), refused_by(host.run(SBATCH))


def install(host: Client, name: str, text: str) -> Path:
    return host.write_etc("staged", text).rename(host.etc / name)


def make_old(path: Path) -> None:
    with path.open("a") as file:
        os.utime(file.fileno(), (0, time.time() - 11))


@pytest.mark.parametrize(
    ("policy", "name", "start", "rest"),
    [
        (LISTED, "users.txt", "ada\n", "{}\n"),
        (LUA, "site.lua", "users = {}\n", "users.{} = true\n"),
        (
            None,
            "site-policy.toml",
            "# No rule yet.\n",
            LISTED.replace('{ file = "users.txt" }', '"{}"'),
        ),
    ],
    ids=["list", "site.lua", "policy"],
)
def test_the_controller_keeps_a_file_until_it_is_finished(
    gated: Cluster, policy: str | None, name: str, start: str, rest: str
) -> None:
    path = install(gated.server, name, start + rest.format(USER))
    if policy:
        install(gated.server, "site-policy.toml", policy)
    wait_for(lambda: gated.admin.run(SBATCH, user=USER).returncode == 0, "the user's name", 10)
    assert verdicts(gated.admin) == (set(), {"listed"})
    logged = len(gate_log(gated))
    with path.open("w", buffering=1) as file:
        assert verdicts(gated.admin) == (set(), {"listed"})
        file.write(start)
        assert verdicts(gated.admin) == (set(), {"listed"})
        file.write(rest.format("root"))
    assert verdicts(gated.admin) == ({"listed"}, set())
    [line] = gate_log(gated)[logged:]
    assert f"{name} is empty" in line


def test_other_edits_are_live_while_a_list_is_empty_and_then_it_is_too(gated: Cluster) -> None:
    path = install(gated.server, "users.txt", f"{USER}\n")
    install(gated.server, "site-policy.toml", LISTED)
    assert verdicts(gated.admin) == (set(), {"listed"})
    path.write_text("")
    gated.server.write_policy(LISTED.replace("listed", "renamed"))
    assert verdicts(gated.admin) == (set(), {"renamed"})
    make_old(path)
    assert verdicts(gated.admin) == ({"renamed"}, {"renamed"})
    assert "has stayed empty" in gate_log(gated)[-1]


def rewrite_for_ever(host: Client) -> list[str]:
    users = f"seq 2000; sleep 0.02; echo {USER}"
    return ["sh", "-c", f"while true; do {{ {users}; }} > {host.etc}/users.txt; sleep 0.01; done"]


def test_no_job_is_refused_by_the_controller_during_rewrites(gated: Cluster) -> None:
    install(gated.server, "users.txt", f"{USER}\n")
    install(gated.server, "site-policy.toml", LISTED)
    assert verdicts(gated.admin) == (set(), {"listed"})
    with gated.admin.start(rewrite_for_ever(gated.server)) as writer:
        try:
            for _ in range(40):
                assert verdicts(gated.admin) == (set(), {"listed"})
        finally:
            writer.kill()


def test_the_plugin_waits_for_a_list_before_it_refuses(client: Client) -> None:
    client.write_policy(LISTED)
    path = client.write_etc("users.txt", "ada\n")
    line = ["sh", "-c", f"touch {path}; (sleep 0.3; echo root >> {path}) & {SBATCH}"]
    assert client.run(line, check=True).stderr == ""


def test_a_list_that_was_just_emptied_is_a_fault_in_the_plugin(client: Client) -> None:
    client.write_policy(LISTED)
    path = client.write_etc("users.txt", "")
    assert "being rewritten" in client.run(SBATCH, user=USER, check=True).stderr
    make_old(path)
    assert refused_by(client.run(SBATCH, user=USER)) == {"listed"}
    client.write_policy(LISTED.replace("require", "forbid"))
    path.write_text("")
    assert client.run(SBATCH, user=USER, check=True).stderr == ""
