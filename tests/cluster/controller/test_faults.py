"""Edits to the policy, and what goes wrong around it, under a running slurmctld."""

import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import USER, Cluster, built
from support.gated import gate_log, gated_cluster, verdict

TIME = '[[rule]]\nname = "time"\nrequire.--time = true\n'
COMMENT = '[[rule]]\nname = "note"\nrequire.--comment = true\n'
REJECT = 'site_policy.on_error = "reject"'


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster() as cluster:
        yield cluster


def test_an_edit_is_live_at_once(gated: Cluster) -> None:
    for policy, rules in [(TIME, {"time"}), (COMMENT, {"note"}), ("", set())] * 2:
        gated.server.write_policy(policy)
        assert verdict(gated) == rules


def test_an_edit_to_a_list_file_is_live_at_once(gated: Cluster) -> None:
    names = gated.server.write_etc("names.txt", "a\n")
    gated.server.write_policy('[[rule]]\nname = "listed"\nrequire.comment = { file = "names.txt" }')
    assert verdict(gated, "--comment=b") == {"listed"}
    names.write_text("b\n")
    assert verdict(gated, "--comment=b") == set()
    names.unlink()
    assert (verdict(gated, "--comment=a"), verdict(gated, "--comment=b")) == ({"listed"}, set())


@pytest.mark.parametrize("broken", ["[[rule", COMMENT + "requier.qos = true", None])
def test_a_broken_edit_keeps_the_last_good_policy_and_logs_once(
    gated: Cluster, broken: str | None
) -> None:
    gated.server.write_policy(TIME)
    assert verdict(gated) == {"time"}
    logged = len(gate_log(gated))
    if broken:
        gated.server.write_policy(broken)
    else:
        gated.server.policy.unlink()
    assert (verdict(gated), verdict(gated, "-t 5")) == ({"time"}, set())
    if broken == "[[rule":
        time.sleep(1.1)  # A fresh file is read a second time.
    assert verdict(gated) == {"time"}
    cause, consequence = gate_log(gated)[logged:]
    assert "site-policy.toml" in cause and "last good policy" in consequence
    gated.server.write_policy(COMMENT)
    assert verdict(gated) == {"note"}


def test_runs_its_lua_beside_the_controllers_own_lua(gated: Cluster) -> None:
    gated.server.write_policy(
        """
        [[rule]]
        name = "even"
        require.lua = "job.ntasks // 2 << 1 == job.ntasks and math.type(job.ntasks) == 'integer'"
        """
    )
    assert (verdict(gated, "-n 3"), verdict(gated, "-n 4")) == ({"even"}, set())
    loaded = Path(f"/proc/{gated.controller.pid}/maps").read_text()
    if len(set(re.findall(r"/liblua\S+", loaded))) == 1:
        pytest.skip("the rule ran, but this slurmctld has the same Lua")


@pytest.mark.parametrize(
    "lua",
    ["job.ntasks + {} > 0", "(function() while true do end end)()", "#('x'):rep(1 << 40) > 0"],
)
def test_a_fault_in_lua_refuses_the_job_and_is_logged_once(gated: Cluster, lua: str) -> None:
    gated.server.write_policy(f'{TIME}[[rule]]\nname = "faulty"\nrequire.lua = "{lua}"')
    logged = len(gate_log(gated))
    assert verdict(gated) == {"time", "faulty"} and verdict(gated, "-t 5") == {"faulty"}
    (line,) = gate_log(gated)[logged:]
    assert "site-policy.toml:6" in line and "[faulty]" in line


def test_holds_through_reconfigure_and_a_reload_of_the_shim(gated: Cluster) -> None:
    gated.server.write_policy(TIME)
    assert verdict(gated) == {"time"}
    gated.admin.run("scontrol reconfigure", check=True)
    assert (verdict(gated), verdict(gated, "-t 5")) == ({"time"}, set())
    gated.server.write_policy("[[rule")
    gated.admin.run(["touch", "-d", "1 hour", gated.server.etc / "job_submit.lua"], check=True)
    assert (verdict(gated), verdict(gated, "-t 5")) == ({"time"}, set())


def test_starts_with_a_bad_policy_and_enforces_its_sound_rules() -> None:
    with gated_cluster(TIME + '[[rule]]\nname = "bad"\nrequire.--tiem = true') as cluster:
        assert (verdict(cluster), verdict(cluster, "-t 5")) == ({"time"}, set())
        assert len([line for line in gate_log(cluster) if "--tiem" in line]) == 1


def test_a_sites_own_script_sets_the_path_and_on_error() -> None:
    own = f"""
    {REJECT}
    site_policy.policy = "policy.d"
    function slurm_job_submit(job_desc, part_list, uid)
      job_desc.comment = "ours"
      return site_policy.submit(job_desc, part_list, uid)
    end"""
    with gated_cluster(own_lua=own) as cluster:
        result = cluster.admin.run("sbatch -H --wrap true")
        assert result.returncode != 0 and "policy.d" in result.stderr
        cluster.server.write_etc("policy.d/1.toml", COMMENT)
        job_id = cluster.admin.run("sbatch -H --wrap true").job_id
        assert cluster.job(job_id)["Comment"] == "ours"
        cluster.server.write_etc("policy.d/2.toml", TIME)
        assert verdict(cluster) == {"time"}


def test_a_missing_module_follows_on_error_until_it_is_there(tmp_path: Path) -> None:
    module = tmp_path / "site_policy_controller.so"
    with gated_cluster(TIME, module=module) as cluster:
        job_id = cluster.admin.run("sbatch -H --begin=now+1day --wrap true", user=USER).job_id
        assert verdict(cluster) == set()
        (line,) = gate_log(cluster)
        assert str(module) in line
        moved = cluster.admin.run(f"scontrol update JobId={job_id} Partition=gpu", user=USER)
        assert "No such file" not in moved.stderr  # Slurm would report the failed load's errno.

        script = cluster.server.etc / "job_submit.lua"
        script.write_text(script.read_text() + REJECT)
        cluster.admin.run(["touch", "-d", "1 hour", script], check=True)
        result = cluster.admin.run("sbatch -H -t 5 --wrap true")
        assert result.returncode != 0 and "cannot check jobs" in result.stderr
        cluster.admin.run(f"scontrol release {job_id}", user=USER, check=True)
        cluster.admin.run(f"scontrol update JobId={job_id} Comment=root", check=True)

        shutil.copy(built(module.name), module)
        assert (verdict(cluster), verdict(cluster, "-t 5")) == ({"time"}, set())
