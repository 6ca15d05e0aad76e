"""Rules on the default account and QOS, as the plugin meets them."""

import re

import pytest
from controller.test_accounting import PHYSICIST, POLICY, STUDENT, gated
from harness import USER, Client, Cluster, plugin_line
from support.gated import refused_by
from support.spolicy_tools import spolicy, spolicy_json

__all__ = ["gated"]

LEFT = "cannot be judged here, and is left to the controller"


def client_of(cluster: Cluster, policy: str, *conf: str) -> Client:
    """One that does not look the defaults up."""
    policy = "site.look_up_defaults = false\n" + policy
    return cluster.client(plugin_line(), conf=conf, policy=policy)


def outcome_and_verdict(client: Client, rule: str, options: str, user: str) -> tuple[str, str]:
    """From --site-check. `spolicy explain` must agree."""
    checked = client.run(f"sbatch --site-check -v {options} --wrap true", user=user).stdout
    explained = spolicy(client, f"explain -- sbatch {options} --wrap true", user=user).stdout
    # --site-check leaves out the exemption for staff, which is not the user's.
    explained = re.sub(r"(?m)^  staff .*\n", "", explained)
    assert explained.partition("Rules:")[2].startswith(checked.partition("Rules:")[2])
    assert checked.splitlines()[0] == explained.splitlines()[-1]
    return re.findall(f"^  {rule} +(.*)$", checked, re.MULTILINE)[-1], checked.splitlines()[0]


def test_a_check_on_the_default_is_left_to_the_gate(gated: Cluster) -> None:
    client = client_of(gated, POLICY)
    for rule, options in [("long-account", "-p long"), ("gpu-qos", "-p gpu")]:
        outcome, verdict = outcome_and_verdict(client, rule, options, STUDENT)
        assert outcome == LEFT
        assert verdict.startswith("Verdict: undecided. The controller may refuse the job")
        line = f"sbatch -H {options} --wrap true"
        assert refused_by(client.run(line, user=STUDENT)) == {rule}
        assert refused_by(client.run(line, user=PHYSICIST)) == set()
    typed = outcome_and_verdict(client, "long-account", "-p long -A physics", STUDENT)
    assert typed == ("passes", "Verdict: accept")
    findings = spolicy_json(client, "doctor", 0)["findings"]
    assert [each["check"] for each in findings if each["level"] != "ok"] == ["user-defaults"]


@pytest.mark.parametrize(
    "rule",
    [
        'forbid.account = "teaching"',
        'limit.account = "physics"',
        'when.qos = "normal"\nforbid.--comment = true',
        """forbid.lua = 'job.account == "teaching"'""",
    ],
)
def test_no_rule_is_said_to_pass_on_an_unknown_default(gated: Cluster, rule: str) -> None:
    client = client_of(gated, f'[[rule]]\nname = "r"\n{rule}')
    assert outcome_and_verdict(client, "r", "--comment=x", STUDENT)[0] == LEFT
    client.write_etc("job_submit.lua", "-- A site's own, without the gate.")
    assert outcome_and_verdict(client, "r", "--comment=x", STUDENT) == (
        "cannot be judged here",
        "Verdict: accept, but 1 rule cannot be judged here.",
    )


WITH_EXCEPTIONS = """
[[rule]]
name = "staff"
when.account = "staff"
exempt = true

[[rule]]
name = "short"
unless.qos = "high"
limit.time = { max = 60 }

[[rule]]
name = "no-sudo"
forbid.script = { glob = "*sudo*" }

[[rule]]
name = "label"
unless.qos = "high"
default.--comment = "ordinary"
"""


def test_what_no_gate_would_judge_still_holds_in_the_plugin(gated: Cluster) -> None:
    client = client_of(gated, WITH_EXCEPTIONS)
    line = "sbatch -H -t 61 --wrap 'sudo true'"
    assert refused_by(client.run(line, user=STUDENT)) == {"no-sudo"}
    job_id = client.run("sbatch -H -t 5 --wrap true", user=STUDENT).job_id
    assert gated.job(job_id)["Comment"] == "ordinary"

    no_gate = client_of(gated, WITH_EXCEPTIONS, "JobSubmitPlugins=all_partitions")
    assert refused_by(no_gate.run(line, user=STUDENT)) == {"no-sudo", "short"}
    assert outcome_and_verdict(no_gate, "short", "-t 5", STUDENT)[0] == "passes"


@pytest.mark.parametrize("conf", [[], ["JobSubmitPlugins=lua"]])
def test_without_accounting_there_is_no_default(cluster: Cluster, conf: list[str]) -> None:
    policy = (
        '[[rule]]\nname = "r"\nrequire.account = true\n[[rule]]\nname = "q"\nforbid.qos = "high"'
    )
    client = cluster.client(plugin_line(), conf=conf, policy=policy)
    assert refused_by(client.run("sbatch -H --wrap true", user=USER)) == {"r"}
    assert outcome_and_verdict(client, "q", "-A a", USER) == ("passes", "Verdict: accept")


ON_DEFAULTS = """
site.rewrite_in_controller = true

[[rule]]
name = "short"
when.account = "teaching"
limit.time = { max = 60 }

[[rule]]
name = "label"
default.--comment = "{account}/{qos}"
"""


def test_the_plugin_alone_judges_by_the_default(gated: Cluster) -> None:
    conf = ["JobSubmitPlugins=all_partitions"]
    client = gated.client(plugin_line(), conf=conf, policy=ON_DEFAULTS)
    line = "sbatch -H -t 61 --wrap true"
    assert refused_by(client.run(line, user=STUDENT)) == {"short"}
    assert refused_by(client.run(line, user=PHYSICIST)) == set()


def test_a_rewrite_gives_the_same_record_in_either_gate(gated: Cluster) -> None:
    client = gated.client(plugin_line(), policy=ON_DEFAULTS)
    gated.server.write_policy(ON_DEFAULTS)
    try:
        for user, label in [(STUDENT, "teaching/normal"), (PHYSICIST, "physics/high")]:
            for host in (client, gated.admin):
                job = gated.job(host.run("sbatch -H -t 5 --wrap true", user=user).job_id)
                assert job["Comment"] == f"{job['Account']}/{job['QOS']}" == label
    finally:
        gated.server.write_policy(POLICY)


def test_check_warns_that_a_default_meets_a_requirement(client: Client) -> None:
    client.write_policy('[[rule]]\nname = "r"\nrequire.account = true')
    [warning] = spolicy_json(client, "check", 0)["warnings"]
    assert "holds for anyone who has a default account" in warning["message"]
    for rule in ("require.--account = true", 'require.account = "physics"'):
        client.write_policy(f'[[rule]]\nname = "r"\n{rule}')
        assert spolicy_json(client, "check", 0)["warnings"] == []
