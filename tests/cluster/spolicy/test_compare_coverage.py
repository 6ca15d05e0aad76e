"""spolicy compare aims its jobs at each line and rule, and says what it has not tried."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from harness import USER, Client, Cluster
from support.gated import gated_cluster, rule
from support.spolicy_tools import spolicy


@pytest.fixture
def laptop(tmp_path: Path) -> Client:
    client = Client(tmp_path, "", [])
    client.slurm_conf.unlink()
    return client


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster() as cluster:
        yield cluster


def refusing(condition: str, in_update: str | None = None) -> str:
    """A filter that refuses a job on line 3, and an update on line 8."""
    body = "\n  if {} then\n    return slurm.ERROR\n  end\nend\n"
    text = "function slurm_job_submit(job, parts, uid)" + body.format(condition)
    if in_update:
        text += "function slurm_job_modify(job, rec, parts, uid)" + body.format(in_update)
    return text


def compared(client: Client, lua: str, policy: str, flags: str = "") -> Any:
    client.write("filter.lua", lua)
    client.write("port.toml", policy)
    words = f"compare --json --lua filter.lua --policy port.toml {flags}"
    result = spolicy(client, words, timeout=300)
    found = json.loads(result.stdout or "null")
    assert found and result.returncode == bool(found["differences"]), result
    return found


@pytest.mark.parametrize(
    ("condition", "shown"),
    [
        ("uid == 0", "root"),
        ("uid == 4711", "4711"),
        ('job.user_name == "ada"', "ada"),
        ("job.script and job.argc > 3", "./job.sh x x x"),
        ("job.argv and #(job.argv[1] or '') > 100", "x" * 101),
        ('(job.script or ""):find("module purge")', "--wrap=module purge"),
        ("job.min_nodes == 2 and job.max_nodes > 9 and job.num_tasks == 48", "--nodelist=node"),
        ('(job.gres or ""):find("gpu:0")', "gpu:0"),
        ('job.reservation == "course"', "--reservation=course"),
        ('job.qos == "long" and job.account == "chem" and job.time_limit == 91', "--time=91"),
    ],
)
def test_a_rule_that_the_port_lacks_is_found(laptop: Client, condition: str, shown: str) -> None:
    result = compared(laptop, refusing(condition), "")
    [found] = result["differences"]
    assert found["cause"] == "only the filter refuses it, at filter.lua:3"
    assert any(shown in each["run"] + each["user"] for each in found["examples"]), found
    assert result["unreached"] == []


@pytest.mark.parametrize(
    "body",
    [
        'when.user = "root"',
        'when.groups = "mail"',
        'when.script_args = "--debug"',
        'when.script = { glob = "*rm -rf*" }',
        'when = { qos = "a", account = "b", comment = "c", nodes = 7 }',
    ],
)
def test_a_rule_that_the_filter_lacks_is_found(laptop: Client, body: str) -> None:
    result = compared(laptop, refusing("false"), rule(body + '\nmessage = "No."'))
    assert [each["cause"] for each in result["differences"]] == ["only the policy refuses it, by r"]


ROUTING = """\
function slurm_job_submit(job)
  if job.time_limit > 600 then return slurm.ERROR end
  local memory = job.min_mem_per_node or 0
  if job.gres and not job.partition then
    job.partition = memory <= %s and "small" or "large"
  end
  return slurm.SUCCESS
end
"""
ROUTING_PORT = """\
[fact.size]
type = "count"
lua = "job['--mem'] ~= math.huge and job['--mem'] or 0"

[[rule]]
name = "time"
require.--time.max = 600

[[rule]]
name = "route"
when = [{ --gres = true }, { --gpus-per-node = true }]
default.--partition = { lua = "job.size <= %s and 'small' or 'large'" }
"""


@pytest.mark.parametrize(
    ("in_filter", "in_port", "shown"),
    [
        ("20480", "20480", None),
        ("20480", "20479", 20480),
        ("20480", "20481", 20481),
        # Neither file has the number that shows it.
        ("(70001 + 2) / 3", "(70001 - 1) / 3", 23334),
    ],
)
def test_a_wrong_bound_in_a_rewrite_is_found(
    laptop: Client, in_filter: str, in_port: str, shown: int | None
) -> None:
    # Only so many of a filter's numbers are tried as they stand.
    other_sizes = f"local memory_sizes = {{ {', '.join(map(str, range(5000, 5030)))} }} "
    result = compared(laptop, other_sizes + ROUTING % in_filter, ROUTING_PORT % in_port)
    if shown is None:
        assert result["differences"] == []
        return
    [found] = result["differences"]
    assert found["cause"] == "partition differs between filter.lua:5 and route"
    assert {f"--mem={shown}M", f"--mem={shown / 1024:g}G"} & set(found["run"].split()), found


def test_a_wrong_bound_in_one_row_of_a_table_is_found(laptop: Client) -> None:
    """There are more numbers than are tried as they stand."""
    sizes = [1000 * gpus + 7 for gpus in range(31, 61)]
    lua = f"""\
local sizes = {{ {", ".join(map(str, sizes))} }}
function slurm_job_submit(job)
  local gpus = tonumber((job.gres or ""):match("gpu:(%d+)$"))
  if not sizes[gpus] then return slurm.SUCCESS end
  return (job.min_mem_per_node or 0) > sizes[gpus] and slurm.ERROR or slurm.SUCCESS
end
"""
    sizes[-1] += 1
    laptop.write("sizes.lua", f"sizes = {{ {', '.join(map(str, sizes))} }}")
    gpus = "tonumber((job['--gpus-per-node'] or job['--gres'] or ''):match('%d+$'))"
    check = f"(job['--mem'] or 0) > (sizes[{gpus}] or math.huge)"
    policy = '[site]\nlua = "sizes.lua"\n' + rule(f'forbid.lua = "{check}"\nmessage = "No."')
    runs = [each["run"] for each in compared(laptop, lua, policy)["differences"]]
    assert "sbatch --gres=gpu:30 --mem=60008M --wrap=true" in runs


def test_a_bound_is_found_from_a_job_that_is_over_it(laptop: Client) -> None:
    size = 'tonumber((job.gres or ""):match("disk:(%d+)") or 0)'
    lua = refusing(f"{size} > 3^7") + 'local gres_example = "gpu:2,disk:9000G"'
    typed = size.replace("job.gres", "job['--gres']").replace('"', "'")
    [found] = compared(laptop, lua, rule(f'forbid.lua = "{typed} > 3^7 + 1"'))["differences"]
    assert "disk:2188 " in found["run"]


@pytest.mark.parametrize("version", ["5.1", "5.4"])
def test_an_if_on_one_line_is_reached_once_it_returns(laptop: Client, version: str) -> None:
    lua = """\
local function is_odd(text)
  if text == "odd" then return true end
  if os.time() == 0 then return true end
end
function slurm_job_submit(job)
  if os.time() == 0 then slurm.log_user("No."); return slurm.ERROR end
  if is_odd(job.comment) or is_odd(nil) then return slurm.ERROR end
  return slurm.SUCCESS
end
"""
    result = compared(laptop, lua, rule('forbid.comment = "odd"'), f"--lua-version={version}")
    assert (result["differing"], result["unreached"]) == (0, ["filter.lua:3", "filter.lua:6"])


UNREACHED = """\
local limits = require("limits")
local function unused(text)
  -- A comment.
  return text .. [[
    function]]
end

function slurm_job_submit(job)
  for _, name in ipairs({ "a", "b" }) do
    if name == "a" then
      break
    end
  end
  if os.time() == 0 then
    job.comment = unused("x")
  else
    limits.check(
      job
    )
  end
end
"""
LIMITS = "return { check = function(job)\n  if not job then\n    error()\n  end\nend }"


@pytest.mark.parametrize("version", ["5.1", "5.3", "5.4"])
def test_it_lists_what_never_ran_or_fired(laptop: Client, version: str) -> None:
    laptop.write("limits.lua", LIMITS)
    policy = rule('when.today = { max = 2001-01-01 }\nmessage = "No."', "old")
    source = UNREACHED.replace("\n", "\r\n") if version == "5.3" else UNREACHED
    result = compared(laptop, source, policy, f"--lua-version={version}")
    assert sorted(result["unreached"]) == ["filter.lua:15", "filter.lua:4", "limits.lua:3"]
    assert (result["differing"], result["unfired"]) == (0, ["old"])
    lines = spolicy(laptop, "compare --lua filter.lua --policy port.toml").stdout.splitlines()
    assert '  filter.lua:15  job.comment = unused("x")' in lines
    assert lines[-1] == result["trust"]
    assert "not complete: 3 lines of the filter never ran, 1 rule never fired" in lines[-1]


def test_it_says_when_everything_was_tried(laptop: Client) -> None:
    result = compared(laptop, refusing('job.comment == "no"'), rule('forbid.comment = "no"'))
    assert result["trust"].startswith("Every line of the filter ran and every rule fired.")


def is_refused(client: Client, example: Any) -> bool:
    user = None if example["user"] == "root" else example["user"]
    return client.run(["sh", "-c", example["run"]], user=user).returncode != 0


def test_the_gate_alone_and_updates_come_out_as_on_a_real_controller(gated: Cluster) -> None:
    policy = (
        rule('forbid.script = { glob = "*secret*" }', "script")
        + rule('default.--comment = "none"', "comment")
        + rule("limit.time = { max = 90 }\nwhen.--time = true", "time")
        + rule('cap.--mem = "2G"', "memory")
    )
    lua = refusing(
        '(job.script or ""):find("secret") or '
        "job.time_limit > 90 and job.time_limit ~= slurm.NO_VAL",
        in_update='job.name == "fixed"',
    ).replace("uid)", 'uid) job.comment = job.comment or "none"', 1)
    gated.server.write_policy(policy)
    alone = compared(gated.admin, lua, policy, f"--user={USER} --without-plugin")["differences"]
    causes = {
        "only the policy changes min_mem_per_node, by memory",
        "in an update, only the filter refuses it, at filter.lua:8",
        "in an update, only the policy refuses it, by memory",
        "in an update, only the policy refuses it, by time",
        "only the filter refuses it, at filter.lua:3",
    }
    assert {each["cause"] for each in alone} == causes
    for each in alone:
        assert each["run"].startswith("scontrol update") == ("update" in each["cause"])
        for example in each["examples"]:
            assert is_refused(gated.admin, example) == (each["kind"] == "policy_refuses"), example


def test_examples_that_could_run_come_first(gated: Cluster) -> None:
    gated.server.write_policy("")
    lua = refusing('job.min_cpus > 2 or job.features == "nosuch"')
    policy = rule('forbid.reservation = "nosuch"')
    result = compared(gated.admin, lua, policy, f"--user={USER}")
    usual, *others = result["differences"]
    assert len({each["run"] for each in usual["examples"]}) == 3
    assert 0 < usual["cannot_run"] < usual["count"]
    for each in usual["examples"]:
        gated.admin.run(["sbatch", "--test-only", *shlex.split(each["run"])[1:]], check=True)
    assert others and all(each["cannot_run"] == each["count"] for each in others)
    assert result["cannot_run"] == sum(each["cannot_run"] for each in result["differences"])
