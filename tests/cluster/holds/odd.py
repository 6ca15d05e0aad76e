"""Odd spellings and sizes, by route. Each key names the options that its entries give."""

import functools
from typing import Any

from harness import slurm_release

_GPUS = ["gpu:+4", "gpu: 4", "gpu:a100:+3", "gpu:a100:2,gpu:v100:2", "gpu:1,gpu:4", "gpu:4,gpu:1"]
_GPUS += ["gpu", "gpu:a100", "gpu:v100:2", "gpu:0", "gpu:1k", "gpu:0x4", "gpu:010", "gpu:4,gpu:0"]
_GPUS += ["gpu:-18446744073709551612", "gpu:4294967300"]
_LICENSES = ["matlab:+9", "matlab: 3", "matlab,matlab,matlab", "matlab:2;matlab:2", "matlab=3"]
_LICENSES += ["ansys:1;matlab:3", "matlab:0", "ansys:0", "matlab*3", "matlab:3|ansys", "matlab:03"]
_LICENSES += ["matlab:-4294967291", "matlab:4294967299"]
_PARTITIONS = ["cpu,gpu", "short,long", "bigmem,short", "gpu,", ",gpu", "cpu," * 200 + "long"]
_QOS = ["HIGH", "Low", "normal,high", "low," * 256 + "high", "high,", " high", "2"]
_ACCOUNTS = ["CHEM", "Physics", " bio", "bio ", '"bio"']
_COMMENTS = ["x" * 1000, "1e9", "12 a", "é", "%s%n"]
_CONSTRAINTS = ["intel|amd", "[intel*2&amd*1]", "el9*3", "el90"]
_ARRAYS = ["1-20", "1-20%1", "[1-20]", "1,2,3,4,5", "1-40:2", "1-3,1-3", "+1-+20", "1- 20"]


def tres(gres: str) -> str:
    """As the fields of a job have it."""
    prefix = "gres:" if slurm_release() < (23, 11) else "gres/"
    return ",".join(prefix + each for each in gres.split(","))


def _each(start: str, values: list[str]) -> list[str]:
    return [f"{start}'{value}'" for value in values]


@functools.cache
def sbatch_options() -> dict[str, list[str]]:
    return {
        "time": _each("--time=", ["0", "UNLIMITED", "-1", "1-0", "60:01", "99999-0", "0-0:0:7201"]),
        "time time-min": ["-t 3-0 --time-min=5", "-t 0 --time-min=1"],
        "deadline": ["--deadline=now+30days", "--time-min=20 --deadline=now+30days"],
        "partition": _each("--partition=", _PARTITIONS),
        "qos": _each("--qos=", [*_QOS, ""]),
        "account": _each("--account=", [*_ACCOUNTS, ""]),
        "nodes node-range": ["-N1-4", "-N2-3", "-N1-4 --use-min-nodes"],
        "nodes": ["-N 1k", "--nodes=+4", "-N 04"],
        "nodelist": ["-w c[1-4]", "-w c1,c2,c1", "-w c[1-2],c[3-4]", "-w 'c1 c2 c3'"],
        "exclude": ["-x c[1-9]", "-x " + "c1," * 300 + "c2"],
        "ntasks": ["-n 33", "-n 100", "-n 1000", "-n 1k", "-n +9"],
        "ntasks overcommit": ["-n 64 --overcommit"],
        "layout": [
            "--ntasks-per-node=8",
            "--tasks-per-node=1",
            "--mincpus=16",
            "--ntasks-per-socket=1",
            "--ntasks-per-core=1",
            "--distribution=plane=2",
            "--spread-job",
            "-B 2:8:1",
            "--hint=nomultithread",
        ],
        "cpus-per-task": ["-c 16", "-c 32", "-c +9"],
        "exclusive": ["--exclusive", "--exclusive=user", "--oversubscribe"],
        "mem": _each("--mem=", ["0", "0G", "1T", "100g", "4194305K", "+20G"]),
        "mem-per-cpu": _each("--mem-per-cpu=", ["0", "100G", "5000"]),
        "mem-per-gpu gres": ["--mem-per-gpu=30G --gres=gpu:1", "--mem-per-gpu=3G --gres=gpu:2"],
        "gres": [*_each("--gres=", [*_GPUS, "none", "gres:gpu:4"]), "--gres=gpu:1 --gres=gpu:4"],
        "gpus": [
            *_each("--gpus=", ["4", "+4", "a100:8", "a100:2,v100:2", "16"]),
            *_each("--gpus-per-node=", ["4", " 4", "a100:+3"]),
            "--gpus-per-task=2 -n3",
            "--gpus-per-socket=2 --sockets-per-node=2",
            "--gpus=2 --cpus-per-gpu=16",
            "--gpus-per-node=1 --cpus-per-gpu=12",
            "--gpus=2 --ntasks-per-gpu=8",
            "--ntasks-per-gpu=1 -n6",
            "--tres-per-task=gres/gpu=3 -n2",
            "--tres-per-task=cpu=12",
        ],
        "licenses": _each("--licenses=", _LICENSES),
        "array": _each("--array=", _ARRAYS),
        "constraint": _each("--constraint=", _CONSTRAINTS),
        "comment": _each("--comment=", _COMMENTS),
        "nice": ["--nice", "--nice=2147483645"],
    }


@functools.cache
def update_fields() -> dict[str, list[str]]:
    return {
        "time": _each("TimeLimit=", ["UNLIMITED", "0", "+600", "-1", "3-0", "60:01"]),
        "partition": _each("Partition=", [*_PARTITIONS, ""]),
        "qos": _each("QOS=", [*_QOS, ""]),
        "account": _each("Account=", [*_ACCOUNTS, ""]),
        "nodes node-range": ["NumNodes=1-4", "NumNodes=2-3"],
        "nodes": ["NumNodes=4", "ReqNodes=1k", "NumNodes=ALL", "NumNodes=1-1"],
        "nodelist": ["ReqNodeList=c[1-4]", "NodeList=c1,c2,c3", "ReqNodeList=", "ExcNodeList=c1"],
        "ntasks": ["NumTasks=33", "NumTasks=100", "ReqProcs=9"],
        "layout": [
            *_each("NumCPUs=", ["9", "100", "1-100", "1"]),
            *_each("MinCPUsNode=", ["16", "32", "1"]),
            "TasksPerNode=8",
            "ReqCores=8 ReqSockets=2",
            "ReqThreads=1",
            "CoreSpec=1",
            "OverSubscribe=NO",
            "Switches=1",
        ],
        "cpus-per-task": ["CPUsPerTask=16", "CPUsPerTask=32"],
        "mem": _each("MinMemoryNode=", ["0", "100000", "4097"]),
        "mem-per-cpu": _each("MinMemoryCPU=", ["0", "100000", "5000"]),
        "mem-per-gpu": _each("MemPerTres=", [tres("gpu:30000"), ""]),
        "gres": _each("Gres=", [*_GPUS, "", "none"]) + _each("TresPerNode=", [*map(tres, _GPUS)]),
        "gres nodes": ["Gres= NumNodes=3", "Gres=gpu:0 NumNodes=4"],
        "gres partition": ["Gres= Partition=gpu", "Gres=gpu:0 Partition=cpu"],
        "gpus": [
            *_each("TresPerJob=", [tres("gpu:8"), tres("gpu:+4"), tres("gpu:v100:2"), ""]),
            *_each("TresPerTask=", [tres("gpu:3"), tres("gpu:1"), "cpu=12", ""]),
            *_each("CpusPerTres=", [tres("gpu:16"), ""]),
            f"TresPerSocket={tres('gpu:2')} ReqSockets=2",
        ],
        "licenses": _each("Licenses=", [*_LICENSES, ""]),
        "constraint": _each("Features=", [*_CONSTRAINTS, ""]),
        "comment": _each("Comment=", [*_COMMENTS, ""]),
        "nice": ["Nice=100", "Nice"],
        "other": [
            "ArrayTaskThrottle=0",
            "Dependency=singleton",
            "MailType=END MailUser=x",
            "Prefer=amd",
            "Requeue=0",
            "ReservationName=",
            "StartTime=now+1day",
            "StdOut=/dev/null",
            "TimeMin=1",
            "WCKey=x",
            "WorkDir=/tmp",
        ],
    }


# Slurm changes a job field by field. It stops at one of these, and keeps what it has changed.
REFUSED_HALF_WAY = [
    "NumCPUs=0",
    "NumTasks=0",
    "TimeMin=9999-0",
    "Nice=-5",
    "Contiguous=yes",
    "Features=none-such",
    "Dependency=nonsense",
]


def _bodies(name: str, values: list[Any]) -> list[dict[str, Any]]:
    return [{name: value} for value in values]


@functools.cache
def rest_fields() -> dict[str, list[dict[str, Any]]]:
    common = {
        "partition": _bodies("partition", _PARTITIONS),
        "qos": _bodies("qos", [*_QOS, ""]),
        "account": _bodies("account", [*_ACCOUNTS, ""]),
        "ntasks": _bodies("tasks", [33, 100, 1000]),
        "cpus-per-task": _bodies("cpus_per_task", [16, 32]),
        "mem": _bodies("memory_per_node", [0, 100_000, 2**40]),
        "mem-per-cpu": _bodies("memory_per_cpu", [0, 5000, 100_000]),
        "licenses": _bodies("licenses", _LICENSES),
        "array": _bodies("array", _ARRAYS),
        "constraint": _bodies("constraints", _CONSTRAINTS),
        "comment": _bodies("comment", _COMMENTS),
    }
    layout = [{"tasks_per_node": 8}, {"minimum_cpus_per_node": 16}, {"tasks_per_socket": 1}]
    if slurm_release() < (23, 2):
        return common | {
            "time": _bodies("time_limit", [0, "UNLIMITED", "3-0", 99999]),
            "nodes node-range": _bodies("nodes", [[1, 4], "2-3"]),
            "nodelist": _bodies("nodelist", ["c[1-4]", "c1,c2,c1"]),
            "layout": layout,
            "exclusive": _bodies("exclusive", [True, "user"]),
            "gres": _bodies("gres", _GPUS),
            "mem-per-gpu gres": [{"memory_per_gpu": 30000, "gres": "gpu:1"}],
            "gpus": [
                *_bodies("gpus", ["4", "+4", "a100:2,v100:2"]),
                {"gpus_per_task": "2", "tasks": 3},
                {"gpus": "2", "cpus_per_gpu": 16},
                {"gpus": "2", "ntasks_per_gpu": 8},
            ],
        }
    return common | {
        "time": _bodies("time_limit", [{"infinite": True}, 2**32 // 60 + 2, 2**31, 99999]),
        "nodes node-range": [{"nodes": "1-4"}, {"minimum_nodes": 2, "maximum_nodes": 3}],
        "nodes": [{"minimum_nodes": 4}, {"minimum_nodes": 0}],
        "nodelist": _bodies("required_nodes", [["c[1-4]"], ["c1", "c2", "c1"]]),
        "layout": [
            *layout,
            *_bodies("minimum_cpus", [9, 100]),
            {"minimum_cpus": 64, "tasks_per_node": 1},
            {"maximum_cpus": 100},
            {"maximum_nodes": 4},
        ],
        "overcommit": [{"overcommit": True, "minimum_cpus": 20}],
        "exclusive": _bodies("shared", [["none"], ["user"]]),
        "gres": _bodies("tres_per_node", [*map(tres, _GPUS), "gpu:4", "gres:gpu:4", "gres/gpu=4"]),
        "mem-per-gpu gres": [{"memory_per_tres": tres("gpu:30000"), "tres_per_node": tres("gpu")}],
        "gpus": [
            *_bodies("tres_per_job", [tres("gpu:4"), tres("gpu:+4"), tres("gpu:16")]),
            *_bodies("tres_per_task", ["cpu=12", "license/matlab=3"]),
            {"tres_per_task": tres("gpu:2"), "tasks": 3},
            {"tres_per_socket": tres("gpu:2"), "sockets_per_node": 2},
            {"tres_per_job": tres("gpu:2"), "cpus_per_tres": tres("gpu:16")},
            {"tres_per_job": tres("gpu:2"), "cpus_per_tres": tres("gpu:1"), "minimum_cpus": 64},
            {"tres_per_job": tres("gpu:2"), "ntasks_per_tres": 8},
            {"ntasks_per_tres": 1, "tasks": 6},
        ],
    }
