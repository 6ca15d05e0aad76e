"""spolicy compare gives a filter the updates, scripts and cli_filter options that Slurm gives."""

import json
from collections.abc import Iterator
from typing import Any

import pytest
from harness import USER, Client, Cluster
from support.gated import rule
from support.spolicy_tools import spolicy

SHOWN = """\
local function shown(record, names)
  local all = {}
  for name in names:gmatch("%S+") do
    local value = record[name]
    if type(value) == "number" then value = ("%.0f"):format(value) end
    if type(value) == "table" then value = (value[0] or "") .. " " .. table.concat(value, " ") end
    all[#all + 1] = name .. "=" .. tostring(value)
  end
  return table.concat(all, ";")
end
local function keep(text)
  local file = io.open(OUTPUT, "a")
  file:write(text, "\\n")
  file:close()
  return text
end
"""
OF_BOTH = """account comment features gres licenses max_nodes min_cpus min_mem_per_cpu
    min_mem_per_node min_nodes name nice partition pn_min_cpus qos time_limit time_min user_id"""
OF_CHANGE = f"""{OF_BOTH} bitflags contiguous cpus_per_task exc_nodes mail_type mail_user num_tasks
    req_nodes reservation script shared wckey work_dir"""
OF_RECORD = f"{OF_BOTH} job_state max_cpus num_tasks priority resv_name work_dir"
# Each has a line of its own in the filter, and so is a cause with its own examples.
UPDATES = [
    "job.time_limit == 7",
    'job.partition == "gpu"',
    "job.min_nodes == 2",
    "job.num_tasks == 2",
    "job.cpus_per_task == 2",
    "job.min_mem_per_node and rec.min_mem_per_cpu",
    "job.gres and rec.gres",
    'job.name and rec.partition == "short"',
]


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    started = Cluster(conf=["JobSubmitPlugins=lua"], slurmd=False)
    lines = [
        f"  if {each} then slurm.log_user('%s', seen(job, rec)) return -1 end" for each in UPDATES
    ]
    started.server.write_etc(
        "job_submit.lua",
        f"OUTPUT = '{started.folder}/seen' dofile('{started.server.etc}/shown.lua')\n"
        "function slurm_job_submit(job)\n"
        "  if job.argc > 2 then slurm.log_user('%s', submitted(job)) return -1 end\n"
        "end\n"
        "function slurm_job_modify(job, rec)\n" + "\n".join(lines) + "\nend\n",
    )
    started.server.write_etc(
        "shown.lua",
        f"{SHOWN}function seen(job, rec)\n"
        f"  return keep(shown(job, [[{OF_CHANGE}]]) .. ';rec ' .. shown(rec, [[{OF_RECORD}]]))\n"
        "end\n"
        "function submitted(job) return keep(shown(job, 'name argc argv')) end\n",
    )
    with started:
        yield started


def compared(client: Client, flags: str) -> Any:
    result = spolicy(client, f"compare --json --policy port.toml {flags}", timeout=300)
    assert result.stdout, result
    return json.loads(result.stdout)


def test_an_update_and_a_scripts_arguments_are_the_same(cluster: Cluster) -> None:
    client, output = cluster.admin, cluster.folder / "seen"
    client.write("port.toml", "")
    client.write("job.sh", "#!/bin/sh\ntrue\n")
    result = compared(client, f"--lua {cluster.server.etc}/job_submit.lua --user {USER}")
    assert len(result["differences"]) == len(UPDATES) + 1, result["unreached"]
    differing = set()
    for each in result["differences"]:
        output.unlink(missing_ok=True)
        assert client.run(["sh", "-c", each["run"]], user=USER).returncode != 0, each
        assert output.exists(), each
        real = output.read_text().rstrip("\n").split(";")
        ours = each["filter"].removeprefix("refuses it: ").split(";")
        differing |= {f"{each['run']}: {a} {b}" for a, b in zip(real, ours, strict=True) if a != b}
    assert not differing, "\n".join(sorted(differing))


OPTIONS = """type argv account array begin chdir comment constraint contiguous cores-per-socket
    cpus-per-gpu cpus-per-task dependency error exclude exclusive export gpus gpus-per-node
    gpus-per-socket gpus-per-task gres gres-flags hint hold job-name jobid licenses mail-type
    mail-user mem mem-per-cpu mem-per-gpu mincpus nice no-requeue no-shell no-such-option nodelist
    nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket output overcommit
    oversubscribe partition prefer priority pty qos requeue reservation signal sockets-per-node
    switches threads-per-core time time-min tmp verbose wckey wrap"""
CLI_FILTER = f"""{SHOWN}
function slurm_cli_setup_defaults(options)
  options.qos, options["time-min"] = "usual", 5
  return slurm.SUCCESS
end
function slurm_cli_pre_submit(options)
  keep(shown(options, [[{OPTIONS}]]))
  options.time, options.gres, options.tmp, options.nodes = 90, "gpu:1,nvme", 2048, "3-3"
  keep(shown(options, "time gres tmp nodes"))
  return slurm.ERROR
end
function slurm_cli_post_submit() return slurm.SUCCESS end
"""
FOR_ALL = [
    "",
    "-p gpu,cpu -A physics -q high -t 1-0 --time-min=10 --comment=c",
    "-t 0 --mem=0 --exclusive",
    "-t 90 -N 2-4 --mem=1G --oversubscribe -O -J name",
    "-N2 -n4 -c2 --mem-per-cpu=1500 --exclusive=user --wckey=w",
    "-N2 --ntasks-per-node=3 --ntasks-per-socket=2 --ntasks-per-core=1 --mincpus=2 --tmp=2T",
    "--gres=gpu:a100:2,nvme --gres-flags=enforce-binding --cpus-per-gpu=2 --mem-per-gpu=4096",
    "--gpus=a100:4 --gpus-per-node=2 --ntasks-per-gpu=2",
    "--gpus-per-task=1 -n2 --threads-per-core=1 --cores-per-socket=2 --sockets-per-node=2",
    "-C amd&ib --prefer=el9 -L matlab:2 --contiguous -w c[1-2] -x c3 -H --nice=5 -D /tmp",
    "--mail-type=END --mail-user=a -d singleton --reservation=course --hint=nomultithread",
]
LINES = [f"sbatch {each} --wrap=true" for each in FOR_ALL]
LINES += [f"{command} {each} true" for command in ("srun", "salloc") for each in FOR_ALL]
LINES += ["sbatch -a 1-9%2 --requeue -o out -e /tmp/err --export=NONE --wrap=true"]
LINES += ["sbatch --no-requeue --wrap=true", "srun --pty true", "salloc --no-shell true"]


def test_a_cli_filters_options_are_the_same(cluster: Cluster) -> None:
    output = cluster.folder / "options"
    output.touch()
    output.chmod(0o666)
    client = cluster.client(cli_filter=f"OUTPUT = '{output}'\n{CLI_FILTER}")
    for line in LINES:
        client.run(line, user=USER)
    by_slurm = output.read_text().splitlines()
    assert len(by_slurm) == 2 * len(LINES)
    output.write_text("")
    rows = [f"{n}|{USER}|{' '.join(line.split())}\n" for n, line in enumerate(LINES, 1)]
    client.write("jobs", "".join(["JobID|User|SubmitLine\n", *rows]))
    client.write("port.toml", rule('message = "No."'))
    compared(client, f"--lua {client.etc}/cli_filter.lua --allow-side-effects jobs")
    differing = [
        f"{LINES[at // 2]}: {real} {ours}"
        for at, pair in enumerate(zip(by_slurm, output.read_text().splitlines(), strict=True))
        for real, ours in zip(*(each.split(";") for each in pair), strict=True)
        if real != ours
    ]
    assert not differing, "\n".join(differing)


def test_a_cli_filter_is_compared_and_its_steps_are_named(cluster: Cluster) -> None:
    cluster.admin.write(
        "cli_filter.lua",
        """function slurm_cli_setup_defaults(options)
  if not os.getenv("SLURM_JOB_ID") then options["mem-per-cpu"] = "1G" end
end
function slurm_cli_pre_submit(options)
  if options.type == "srun" and options.jobid ~= "unset" then
    options["cpu-bind"] = "cores"
  elseif options.partition == "gpu" and tonumber(options["cpus-per-task"]) > 8 then
    slurm.log_error("Too many CPUs.")
    return slurm.ERROR
  end
end
""",
    )
    default = rule('default.--mem-per-cpu = "1G"', "memory")
    limit = 'when.--partition = {{ regex = "gpu" }}\nlimit.--cpus-per-task = {{ max = {} }}'
    cluster.admin.write("port.toml", default + rule(limit.format(9)))
    result = compared(cluster.admin, "--lua cli_filter.lua")
    [found] = [each for each in result["differences"] if each["kind"] != "policy_refuses"]
    assert found["run"] == "sbatch --cpus-per-task=9 --partition=gpu --wrap=true"
    assert found["filter"] == "refuses it: Too many CPUs."
    assert (result["steps"], result["unreached"], result["updates"]) == (
        ["cli_filter.lua:6"],
        [],
        0,
    )
    assert "no rule acts on steps" in result["trust"]
