"""A job that both gates audit counts once, through a real rsyslogd."""

import json
import random
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from harness import USER, Client, plugin_line
from support.gated import gated_cluster, rule
from support.spolicy_tools import private_rsyslog, spolicy, spolicy_json, with_dev_log

POLICY = (
    "site.audit = true\n"
    + rule("limit.time = { max = 60 }", "max-time")
    + rule("default.--time = 30", "default-time")
    + rule('forbid.comment = "odd"\nlevel = "warn"', "odd")
)
GATE_ALONE = rule('forbid.comment = "no"\nmessage = "Not that."', "gate-alone")
WITH_PLUGIN = [
    "-t 5",
    "",
    "-t 90",
    "-t 5 --comment=odd",
    "-t 5 --comment=no",
    "-t 5 : -t 5 --comment=odd",
    "-t 5",
]
BARE = ["-t 5", "-t 90"]


@dataclass
class Log:
    client: Client
    lines: list[str]

    def of_gate(self, gate: str) -> list[str]:
        return [line for line in self.lines if f'"gate":"{gate}"' in line]

    def orders(self) -> list[str]:
        """As one host logs them, as two files hold them, and at random."""
        plugin, controller = self.of_gate("plugin"), self.of_gate("controller")
        shuffled = random.Random(1).sample(self.lines, len(self.lines))
        orders = (self.lines, plugin + controller, controller + plugin, shuffled)
        return ["\n".join(each) for each in orders]


@pytest.fixture(scope="module")
def log(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Log]:
    cluster = gated_cluster(POLICY + GATE_ALONE)
    with private_rsyslog(tmp_path_factory.mktemp("audit") / "syslog") as rsyslog:
        cluster.controller_prefix = with_dev_log(cluster.server, rsyslog.socket)
        with cluster:
            client = cluster.client(plugin_line(), policy=POLICY)
            prefix = with_dev_log(client, rsyslog.socket)
            for options in WITH_PLUGIN:
                client.run([*prefix, *shlex.split(f"sbatch -H {options} --wrap true")])
            for options in BARE:
                cluster.admin.run(f"sbatch -H {options} --wrap true", user=USER)
            yield Log(client, rsyslog.lines(2 * len(WITH_PLUGIN) + len(BARE)))


def counts(result: Any) -> list[int]:
    return [result[key] for key in ("submissions", "rejected", "warned", "rewritten")]


def test_report_counts_each_job_once_in_any_order(log: Log) -> None:
    for text in log.orders():
        result = spolicy_json(log.client, "report -", 0, input=text)
        assert counts(result) == [9, 3, 2, 1]
        by_rule = {name: each["submissions"] for name, each in result["rules"].items()}
        assert by_rule == {"max-time": 2, "default-time": 1, "odd": 2, "gate-alone": 1}
    assert "twice" not in spolicy(log.client, "report -", input=text).stdout
    for gate, jobs in [("plugin", 7), ("controller", 8)]:
        alone = spolicy_json(log.client, "report -", 0, input="\n".join(log.of_gate(gate)))
        picked = spolicy_json(log.client, f"report --gate {gate} -", 0, input=text)
        assert alone["submissions"] == picked["submissions"] == jobs


def test_replay_goes_by_what_was_typed(log: Log) -> None:
    """The job that got 30 minutes by a rewrite now gets 10, although the gate saw 30."""
    log.client.write("new.toml", rule("default.--time = 10") + rule("limit.time.max = 20", "t"))
    for text in log.orders():
        result = spolicy_json(log.client, "replay --policy new.toml -", 1, input=text)
        assert counts(result) == [9, 2, 0, 1]


def test_lists_one_decision_for_each_job(log: Log) -> None:
    for text in log.orders():
        listed = spolicy_json(log.client, "report --rule gate-alone -", 0, input=text)
        (refused,) = listed["decisions"]
        assert (refused["verdict"], refused["gate"]) == ("reject", "controller")
        assert [each["message"] for each in refused["findings"]] == ["Not that."]
        assert "--comment=no" in refused["run"]
        listed = spolicy_json(log.client, "report --user root -", 0, input=text)
        assert len(listed["decisions"]) == len(WITH_PLUGIN)


def test_a_policy_in_audit_mode_pairs_its_lines_too(tmp_path: Path) -> None:
    policy = 'site.mode = "audit"\n' + rule("limit.time = { max = 60 }")
    cluster = gated_cluster(policy, slurmd=True)
    with private_rsyslog(tmp_path / "syslog") as rsyslog:
        cluster.controller_prefix = with_dev_log(cluster.server, rsyslog.socket)
        with cluster:
            client = cluster.client(plugin_line(), policy=policy)
            for command in ("srun", "salloc"):
                words = [*with_dev_log(client, rsyslog.socket), command, "-t", "90", "true"]
                client.run(words, check=True)
            result = spolicy_json(client, "report -", 0, input="\n".join(rsyslog.lines(4)))
    assert (result["submissions"], result["audited"], result["lines"]["controller"]) == (2, 2, 2)


def test_lines_with_no_id_get_a_note(log: Log) -> None:
    records = [json.loads(line.partition("]: ")[2]) for line in log.lines]
    old = "\n".join(json.dumps({k: v for k, v in each.items() if k != "id"}) for each in records)
    shown = spolicy(log.client, "report -", input=old).stdout
    assert shown.startswith(f"{len(records)} submissions")
    assert "may count twice" in shown
