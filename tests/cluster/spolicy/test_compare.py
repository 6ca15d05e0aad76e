"""spolicy compare, on filters with the habits and the holes of real ones."""

import json
import shlex
from pathlib import Path
from typing import Any

import pytest
from harness import USER, Client, Cluster, plugin_line
from support.gated import rules_in
from support.spolicy_tools import spolicy

OLD_FILTER = """\
local limits = require("limits")

function slurm_job_submit(job_desc, part_list, uid)
  if job_desc.partition == "gpu" and not (job_desc.gres or ""):find("gpu") then
    slurm.log_user("The %s partition needs a GPU.", job_desc.partition)
    return slurm.ERROR
  end
  if job_desc.time_limit == slurm.NO_VAL then
    job_desc.time_limit = 60
  elseif job_desc.time_limit > limits.max_time then
    return slurm.ESLURM_INVALID_TIME_LIMIT
  end
  return slurm.SUCCESS
end

function slurm_job_modify() return slurm.SUCCESS end
"""
LIMITS = "return { max_time = 2 * 24 * 60 }\n"
TIME_RULES = """
[[rule]]
name = "default-time"
default.--time = {default}
[[rule]]
name = "max-time"
limit.time = {{ max = "{most}" }}
"""
GPU_RULE = '[[rule]]\nname = "gpu"\nwhen.partition = "gpu"\nrequire.gpus = true\n'
ONE_JOB = "JobID|User|SubmitLine\n1|ada|sbatch -p gpu -t 5 --wrap true\n"


@pytest.fixture
def laptop(tmp_path: Path) -> Client:
    """A host with no cluster."""
    client = Client(tmp_path, "", [])
    client.slurm_conf.unlink()
    return client


def compared(client: Client, body: str, status: int, flags: str = "", jobs: str = ONE_JOB) -> Any:
    """`body` is that of slurm_job_submit, unless it defines that."""
    wrapped = f"function slurm_job_submit(job_desc, part_list, uid)\n{body}\nend\n"
    client.write("job_submit.lua", body if "slurm_job_submit" in body else wrapped)
    client.write("jobs", jobs)
    result = spolicy(
        client, f"compare --json --lua job_submit.lua {flags} {'jobs' if jobs else ''}"
    )
    assert result.returncode == status, result
    return json.loads(result.stdout)


def test_it_finds_the_filters_holes_and_each_shows_on_a_real_cluster() -> None:
    files = {"job_submit.lua": OLD_FILTER}
    old = Cluster(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False)
    old.server.write_etc("limits.lua", LIMITS)
    found = f'package.path = "{old.server.etc}/?.lua"\n'
    old.server.write_etc("job_submit.lua", found + OLD_FILTER)
    with old:
        policy = TIME_RULES.format(default=30, most="2-00:01:00") + GPU_RULE
        judge = old.client(plugin_line(), policy=policy)
        judge.write("limits.lua", LIMITS)
        result = compared(judge, OLD_FILTER, 1, jobs="")
        assert result == compared(judge, OLD_FILTER, 1, jobs="")
        of_jobs = [each for each in result["differences"] if each["run"].startswith("sbatch")]
        assert {each["cause"]: each["run"].split()[1:-1] for each in of_jobs} == {
            "only the filter refuses it, at job_submit.lua:5": ["--gpus=1", "--partition=gpu"],
            "only the filter refuses it, at job_submit.lua:11": ["--time=2881"],
            "only the policy refuses it, by gpu": ["--partition=gpu,cpu"],
            "time_limit differs between job_submit.lua:9 and default-time": [],
        }
        assert sum(each["count"] for each in result["differences"]) == result["differing"]
        for each in of_jobs:
            words = [*shlex.split(each["run"]), "--hold"]
            by_filter = old.admin.run(words, user=USER).returncode != 0
            by_policy = bool(rules_in(judge.run(words, user=USER).stderr))
            assert by_filter == (each["kind"] == "filter_refuses"), each
            assert by_policy == (each["kind"] == "policy_refuses"), each


def test_a_faithful_port_has_no_difference(laptop: Client) -> None:
    laptop.write("limits.lua", LIMITS)
    laptop.write_policy(TIME_RULES.format(default=60, most="2-0") + 'unless.command = "update"')
    never_of_gpus = OLD_FILTER.replace('job_desc.partition == "gpu"', "uid < 0")
    result = compared(laptop, never_of_gpus, 0, jobs="")
    assert (result["differing"], result["differences"]) == (0, [])
    assert result["submissions"] > 100
    assert result["unreached"] == ["job_submit.lua:5", "job_submit.lua:6"]


@pytest.mark.parametrize(
    ("body", "edit", "status"),
    [
        ('job_desc.licenses = "b:1,a"', 'set.--licenses = "a,b"', 0),
        ('job_desc.features = "b&a"', 'set.--constraint = "a&b"', 0),
        ('job_desc.features = "a|b,c"', 'set.--constraint = "a|b&c"', 0),
        ('job_desc.exc_nodes = "n2,,n[1-3]"', 'set.--exclude = "n1,n[2-3]"', 0),
        ('job_desc.exc_nodes = "n[1-3]"', 'set.--exclude = "n[1-2]"', 1),
        ('job_desc.exc_nodes = ""', 'set.--exclude = "n1"', 1),
        ('job_desc.gres = "gpu:1"', 'set.--gpus-per-node = "1"', 0),
        ('job_desc.account = "ABC"', 'set.--account = "abc"', 0),
        ("job_desc.cpus_per_task = 2", "set.--cpus-per-task = 2", 0),
        ("job_desc.min_mem_per_cpu = 1024", 'set.--mem-per-cpu = "1G"', 0),
        ('job_desc.environment.A = "1"', 'set.env.A = "1"', 0),
        ("job_desc.time_limit = job_desc.time_limit", 'default.--time = "9"', 0),
        ("job_desc.min_mem_per_node = 1024", 'set.--mem-per-cpu = "1G"', 1),
        ('job_desc.environment.A = "1"', 'set.env.A = "2"', 1),
        ('job_desc.admin_comment = "x"', 'default.--time = "9"', 1),
        ("job_desc.pn_min_cpus = 1", 'default.--time = "9"', 0),
        ("", 'set.--signal = "USR1@60"', 1),
    ],
)
def test_the_resulting_jobs_are_compared_by_meaning(
    laptop: Client, body: str, edit: str, status: int
) -> None:
    laptop.write_policy(f'[[rule]]\nname = "r"\n{edit}')
    result = compared(laptop, body, status)
    assert {each["kind"] for each in result["differences"]} == (
        {"job_differs"} if status else set()
    )


def test_past_jobs_are_grouped_under_their_shortest_command(laptop: Client) -> None:
    audit = {"format": 1, "time": "2030-01-30T09:00:00Z", "user": "bo", "host": "login1"}
    audit |= {"command": "srun", "gate": "plugin", "slurm": "24.11", "verdict": "accept"}
    given = {"--partition": {"text": "gpu", "from": "x"}, "--qos": {"text": "a", "from": "x"}}
    audit |= {"components": [{"given": given, "facts": {}}], "findings": [], "rewrites": []}
    laptop.write("audit.log", json.dumps(audit) + "\n")
    jobs = ONE_JOB + "2|ada|sbatch -p cpu job.sh\n3+0|ada|sbatch -n1 : -n2 job.sh\n"
    result = compared(
        laptop, 'if job_desc.partition == "gpu" then return -1 end', 1, "audit.log", jobs
    )
    assert (result["submissions"], result["differing"], result["skipped"]) == (3, 2, 1)
    [group] = result["differences"]
    assert (group["count"], group["run"]) == (2, "sbatch --partition=gpu --wrap=true")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return job_desc.comment:len()", "job_submit.lua:3: attempt to index"),
        ("while true do end", "it does not end"),
        ("while true do pcall(function() while true do end end) end", "it does not end"),
        ('("a"):rep(99):find(("a*"):rep(30) .. "b")', "it does not end"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("os.exit(0)", "it calls os.exit"),
        ('slurm.log_info("%d", "x")', "bad argument"),
    ],
)
def test_an_error_or_an_endless_loop_is_a_result(laptop: Client, body: str, said: str) -> None:
    script = f"if job_desc.time_limit == 6 then return -1 end\ndo {body} end"
    result = compared(laptop, script, 1, jobs=ONE_JOB + "2|ada|srun -t 6 true\n")
    failing, refused = sorted(result["differences"], key=lambda each: each["kind"])
    assert (failing["kind"], refused["kind"]) == ("filter_fails", "filter_refuses")
    assert said in failing["filter"]


@pytest.mark.parametrize(
    ("body", "action"),
    [
        ('os.execute("touch made")', "running touch made"),
        ('for _ in io.popen("touch made"):lines() do end', "running touch made"),
        ('local f = assert(io.open("made", "a")) f:write("x") io.close(f)', "writing made"),
        ('io.output("made") io.write("x")', "writing made"),
        ('os.rename("kept", "made")', "renaming kept"),
    ],
)
def test_a_side_effect_is_stopped_unless_a_flag_allows_it(
    laptop: Client, body: str, action: str
) -> None:
    laptop.write("kept", "")
    result = compared(laptop, f'print("noise")\n{body}', 0)
    assert result["stopped"] == [{"action": action, "count": 1, "place": "job_submit.lua:3"}]
    assert not (laptop.work / "made").exists()
    assert compared(laptop, body, 0, "--allow-side-effects")["stopped"] == []
    assert (laptop.work / "made").exists()


def test_a_c_module_works_and_is_stopped_too(laptop: Client) -> None:
    has_posix = "--lua-version=5.3"  # Debian 12 has no lua-posix for 5.4.
    reads = 'if require("posix").getpasswd(0).name ~= "root" then return -1 end'
    assert compared(laptop, reads, 0, has_posix)["submissions"] == 1
    [group] = compared(laptop, 'require("posix.sys.stat").mkdir("made")', 1, has_posix)[
        "differences"
    ]
    assert "it was stopped" in group["filter"]
    assert not (laptop.work / "made").exists()


@pytest.mark.parametrize("version", ["5.3", "5.4"])
def test_a_missing_module_is_reported_at_the_filters_line(laptop: Client, version: str) -> None:
    [group] = compared(laptop, 'local m = require("nosuch")', 1, f"--lua-version={version}")[
        "differences"
    ]
    assert "fails: job_submit.lua:2: module 'nosuch' not found" in group["filter"]


def test_files_are_read_where_they_are_or_else_beside_the_filter(laptop: Client) -> None:
    laptop.write("users.txt", "ada\n")
    laptop.write("more.lua", "wanted = 'ada'")
    body = """
        dofile("/no/such/folder/more.lua")
        for name in io.lines("/no/such/folder/users.txt") do
          if name == wanted and io.open("users.txt"):read("*a") == "ada\\n" then return 0 end
        end
        return -1"""
    assert compared(laptop, body, 0)["submissions"] == 1


@pytest.mark.parametrize(
    ("test", "flags", "version"),
    [
        ("unpack({ job_desc.time_limit }) .. '' == '5'", "", "5.1"),
        ("job_desc.time_limit // 2 == 2 and job_desc.bitflags & 1 == 0", "", "5.4"),
        ("math.tointeger(job_desc.time_limit) == 5", "", "5.4"),
        ("job_desc.time_limit .. '' == '5.0'", "--lua-version 5.3", "5.3"),
    ],
)
def test_a_filter_runs_in_the_lua_that_it_is_written_for(
    laptop: Client, test: str, flags: str, version: str
) -> None:
    assert compared(laptop, f"return {test} and 0 or -1", 0, flags)["lua_version"] == version


def test_a_users_text_stays_text(laptop: Client) -> None:
    text = "]]\"'$(touch${IFS}made)%s\\"
    jobs = f"JobID|User|SubmitLine\n1|ada|sbatch --comment={text} job.sh\n"
    body = 'if job_desc.comment then slurm.log_user("%s", job_desc.comment) return -1 end'
    [group] = compared(laptop, body, 1, jobs=jobs)["differences"]
    assert group["filter"] == f"refuses it: {text}"
    assert shlex.split(group["run"]) == ["sbatch", f"--comment={text}", "--wrap=true"]


@pytest.mark.parametrize(
    ("source", "said"),
    [("function (", "job_submit.lua:1:"), ("x = 1", "it defines no slurm_job_submit")],
)
def test_a_filter_that_does_not_load_is_an_error(laptop: Client, source: str, said: str) -> None:
    laptop.write("job_submit.lua", source)
    result = spolicy(laptop, "compare --lua job_submit.lua")
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr
