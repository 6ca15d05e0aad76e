"""spolicy compare gives a filter what a real slurmctld gives it, field by field."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest
from harness import Cluster, slurm_release
from support.accounting import accounted
from support.spolicy_tools import spolicy

USER = "mail"
JOB_FIELDS = """
    account acctg_freq admin_comment argc argv array_inx assoc_qos batch_features begin_time
    bitflags boards_per_node burst_buffer
    clusters comment container contiguous core_spec cores_per_socket
    cpu_freq_gov cpu_freq_max cpu_freq_min cpus_per_task cpus_per_tres cron_job default_account
    default_qos delay_boot dependency end_time exc_nodes extra features gres group_id het_job_offset
    immediate licenses mail_type mail_user max_cpus max_nodes mcs_label mem_per_tres min_cpus
    min_mem_per_cpu min_mem_per_node min_nodes name network nice no_such_field ntasks_per_board
    ntasks_per_core ntasks_per_gpu ntasks_per_node ntasks_per_socket ntasks_per_tres num_tasks
    oversubscribe pack_job_offset partition pn_min_cpus pn_min_memory pn_min_tmp_disk power_flags
    prefer priority qos reboot req_context req_nodes req_switch requeue reservation script
    segment_size selinux_context shared site_factor sockets_per_board sockets_per_node spank_job_env
    spank_job_env_size std_err std_in std_out thread_spec threads_per_core time_limit time_min
    tres_bind tres_freq tres_per_job tres_per_node tres_per_socket tres_per_task user_id user_name
    wait4switch wckey work_dir
"""
PARTITION_FIELDS = """
    allow_accounts allow_alloc_nodes allow_groups allow_qos alternate billing_weights_str
    def_mem_per_cpu def_mem_per_node default_time deny_accounts deny_qos flag_default flags
    max_cpus_per_node max_cpus_per_socket max_mem_per_cpu max_mem_per_node max_nodes max_nodes_orig
    max_oversubscribe max_share max_time min_nodes min_nodes_orig name nodes priority_job_factor
    priority_tier qos state_up total_cpus total_nodes
"""
RESERVATION_FIELDS = (
    "duration end_time features flags licenses node_cnt node_list partition start_time"
)
# It writes a line of JSON for each job, and refuses it.
FILTER = r"""
local function shown(value)
  if type(value) == "number" then return string.format("%.0f", value) end
  if type(value) == "boolean" then return tostring(value) end
  if type(value) == "function" then return '"function"' end
  if type(value) == "string" then return (string.format("%q", value):gsub("\n", "n")) end
  local members = {}
  for key, each in pairs(value) do
    members[#members + 1] = string.format('"%s": %s', key, shown(each))
  end
  return "{" .. table.concat(members, ", ") .. "}"
end

local function fields(record, names)
  local values = {}
  for name in names:gmatch("%S+") do values[name] = record[name] end
  return values
end

local function of_each(records, names)
  local all = {}
  for name, record in pairs(records) do all[name] = fields(record, names) end
  return all
end

function slurm_job_submit(job_desc, part_list, uid)
  local seen = { uid = uid, job = fields(job_desc, JOB_FIELDS), slurm = {}, times = {} }
  seen.listed = next(job_desc) ~= nil
  seen.partitions = of_each(part_list, PARTITION_FIELDS)
  seen.reservations = of_each(slurm.reservations, RESERVATION_FIELDS)
  for name, value in pairs(slurm) do seen.slurm[name] = type(value) == "table" or value end
  for text in ("90 1-0 1:30 0 UNLIMITED x"):gmatch("%S+") do
    seen.times[text] = slurm.time_str2mins(text)
  end
  seen.priority = slurm.get_qos_priority and slurm.get_qos_priority("high")

  job_desc.gres, job_desc.account, job_desc.comment = "gpu:2,nvme", "teaching", ""
  job_desc.time_limit, job_desc.name, job_desc.min_mem_per_cpu = "90.5", 12, 100
  job_desc.user_id, job_desc.oversubscribe = 5, 1
  seen.takes_nil = pcall(function() job_desc.qos = nil end)
  seen.changed = fields(job_desc, JOB_FIELDS)
  local file = io.open(OUTPUT, "a")
  file:write(shown(seen), "\n")
  file:close()
  return slurm.ERROR
end

function slurm_job_modify() return slurm.SUCCESS end
"""
CONF = [
    "JobSubmitPlugins=lua",
    "PartitionName=own Nodes=c1 AllowGroups=mail AllowAccounts=physics AllowQos=high Hidden=YES "
    "OverSubscribe=FORCE:2 PriorityTier=3 MaxMemPerCPU=500 MinNodes=1 TRESBillingWeights=CPU=1.0 "
    "QOS=high Alternate=cpu MaxCPUsPerNode=8",
    "PartitionName=closed Nodes=c1 AllowGroups=daemon",
    "PartitionName=roots Nodes=c1 RootOnly=YES",
    "PartitionName=down Nodes=c[1-2] State=DOWN DenyAccounts=teaching DenyQos=high",
]
ACCOUNTS = f"""\
add qos high Priority=7
add account physics QOS=normal,high
add account teaching QOS=normal,high DefaultQOS=high
add user {USER} Account=physics,teaching DefaultAccount=physics
"""
FOR_ALL = [
    "",
    "-p gpu,cpu -A teaching -q high -t 1-0 --time-min=10",
    "-t 0 --mem=0 --exclusive",
    "-N 2-4 --mem=1G --oversubscribe",
    "-N2 -n4 -c2 --mem-per-cpu=2G",
    "-N2 --ntasks-per-node=3 --exclusive=user",
    "-n8 --ntasks-per-socket=2 --ntasks-per-core=1 --mincpus=2 --tmp=1G",
    "--gres=gpu",
    "--gres=gpu:a100:2 --gres-flags=enforce-binding --cpus-per-gpu=2 --mem-per-gpu=4G",
    "--gpus=a100:4 --gpu-bind=closest --gpu-freq=high",
    "--gpus-per-node=2 -N2",
    "--gpus-per-task=1 -n2",
    "--gpus-per-socket=1 --sockets-per-node=2",
    "--gpus=2 --ntasks-per-gpu=2",
    "-C amd&ib --prefer=el9 -L matlab:2 --contiguous",
    "-w c[1-2] -x c3 -b 2030-01-01 -H --nice=5",
    "--mail-type=END,FAIL --mail-user=a --wckey=w -d singleton --reservation=course",
    "-B 2:2:1",
    "-N2 --sockets-per-node=2",
    "-w c[1-2] --cores-per-socket=2",
    "-N2 --hint=nomultithread",
    "-N2 -n4 --ntasks-per-node=3",
    "-N2 --ntasks-per-gpu=2",
    "--gpus=4 --gpus-per-node=2",
    "--hint=nomultithread --spread-job --use-min-nodes --switches=2@10 --delay-boot=2",
    "--acctg-freq=task=5 -S2 --mcs-label=m --context=c --bb=x",
    "-D /tmp -J name",
]
LINES = [f"sbatch {each} --wrap=true" for each in FOR_ALL]
LINES += [f"{command} {each} true" for command in ("srun", "salloc") for each in FOR_ALL]
LINES += [
    "sbatch -a 1-9%2 --requeue -o out -e /tmp/err -i in --kill-on-invalid-dep=yes --wrap=true",
    "sbatch --no-requeue -C ib --batch=ib -D sub -o out --wrap=true",
]


@dataclass
class Seen:
    by_slurm: list[Any]
    by_compare: list[Any]


@pytest.fixture(
    scope="module", params=["--snapshot cluster.snapshot", ""], ids=["snapshot", "live"]
)
def seen(recorded: tuple[Cluster, list[Any]], request: pytest.FixtureRequest) -> Seen:
    cluster, by_slurm = recorded
    client, output = cluster.admin, cluster.folder / "seen"
    output.write_text("")
    rows = [f"{n}|{USER}|{' '.join(line.split())}\n" for n, line in enumerate(LINES, 1)]
    client.write("jobs", "".join(["JobID|User|SubmitLine\n", *rows]))
    client.write_policy('[[rule]]\nname = "all"\nmessage = "No."')
    words = f"--lua {cluster.server.etc}/job_submit.lua --allow-side-effects {request.param} jobs"
    result = spolicy(client, f"compare {words}")
    assert result.returncode == 0, result
    return Seen(by_slurm, [json.loads(line) for line in output.read_text().splitlines()])


@pytest.fixture(scope="module")
def recorded() -> Iterator[tuple[Cluster, list[Any]]]:
    cluster = Cluster(conf=CONF, slurmd=False)
    output = cluster.folder / "seen"
    names = f"JOB_FIELDS = [[{JOB_FIELDS}]]\nPARTITION_FIELDS = [[{PARTITION_FIELDS}]]\n"
    names += f"RESERVATION_FIELDS = '{RESERVATION_FIELDS}'\nOUTPUT = '{output}'\n"
    cluster.server.write_etc("job_submit.lua", names + FILTER)
    with accounted(cluster, "associations,qos", ACCOUNTS):
        reserve = "scontrol create reservation Users=root Duration=60 StartTime=now+"
        cluster.admin.run(f"{reserve}2days Flags=MAINT Nodes=ALL", check=True)
        cluster.admin.run(f"{reserve}9days Reservation=course Partition=cpu NodeCnt=1", check=True)
        (cluster.admin.work / "sub").mkdir()
        for count, line in enumerate(LINES, 1):
            result = cluster.admin.run(line, user=USER)
            assert output.read_text().count("\n") == count, (line, result)
        assert spolicy(cluster.admin, "snapshot --to cluster.snapshot").returncode == 0
        yield cluster, [json.loads(line) for line in output.read_text().splitlines()]


@pytest.mark.parametrize("stage", ["job", "changed"])
def test_job_desc_is_the_same(seen: Seen, stage: str) -> None:
    differing = []
    for line, real, ours in zip(LINES, seen.by_slurm, seen.by_compare, strict=True):
        for field in JOB_FIELDS.split():
            if real[stage].get(field) != ours[stage].get(field):
                differing.append(
                    f"{line}: {field} {real[stage].get(field)} {ours[stage].get(field)}"
                )
    assert not differing, "\n".join(differing)


def test_the_other_arguments_are_the_same(seen: Seen) -> None:
    real, ours = seen.by_slurm[0], seen.by_compare[0]
    assert {"own", "down"} <= real["partitions"].keys() - {"closed", "roots"}
    assert len(real["reservations"]) == 2
    for key in ["uid", "partitions", "reservations", "times", "listed", "takes_nil"]:
        assert ours[key] == real[key], key
    assert ours.get("priority") == real.get("priority")


def test_the_table_slurm_is_the_same(seen: Seen) -> None:
    real, ours = seen.by_slurm[0]["slurm"], seen.by_compare[0]["slurm"]
    left_out = {"to_json", "from_json", "to_yaml", "from_yaml"}
    assert {name: real[name] for name in real if real[name] != ours.get(name)}.keys() <= left_out
    # From 23.02, Slurm has the name of nearly every error, and compare has them all.
    extra = ours.keys() - real.keys()
    assert not extra or (slurm_release() >= (23, 2) and len(extra) < 20), extra
