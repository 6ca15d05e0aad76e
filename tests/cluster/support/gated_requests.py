"""Generated requests, and a policy whose rules each tell one thing about a request."""

import random
import re

from harness import slurm_release

# Each option's chance of being in a request, and its spellings.
_OPTIONS: list[tuple[float, list[str]]] = [
    (0.7, ["-p gpu", "-p cpu", "-p short", "-p long", "-p bigmem", "-p cpu,gpu", "-p mixed"]),
    (0.7, ["-t 5", "-t 0", "-t 2:00:00", "-t 1-12", "-t 0:30", "--time=UNLIMITED"]),
    (0.6, ["-q normal", "-q HIGH", "--qos="]),
    (0.3, ["-A physics", "-A Teaching"]),
    (0.5, ["-N1", "-N2", "-N4", "-N1-2", "-N2-4"]),
    (0.4, ["-n1", "-n2", "-n4", "-n8", "-n24", "-n24"]),
    (0.08, ["--overcommit"]),
    (0.25, ["--ntasks-per-node=2", "--ntasks-per-node=4"]),
    (0.3, ["-c1", "-c2", "-c8"]),
    (0.4, ["--mem=0", "--mem=2G", "--mem=300G", "--mem-per-cpu=3G", "--mem-per-gpu=70G"]),
    (0.3, ["--gres=gpu", "--gres=gpu:a100:2", "--gres=gpu:5", "--gres=none", "--gres=gpu:0"]),
    (0.1, ["--gpus-per-node=a100:4", "--gpus-per-node=2", "--gpus-per-node=a100:1,v100:1"]),
    (0.2, ["-G 8", "-G a100:4", "-G a100:1", "--gpus=v100:2"]),
    (0.12, ["--gpus-per-task=1", "--gpus-per-task=a100:2"]),
    (0.05, ["--gpus-per-socket=a100:2 --sockets-per-node=2"]),
    (0.07, ["--ntasks-per-gpu=2"]),
    (0.07, ["--cpus-per-gpu=4", "--cpus-per-gpu=12"]),
    (0.1, ["-w c[1-3]", "-w c1,c2", "-w g1"]),
    (0.12, ["--exclusive", "--exclusive=user", "--oversubscribe"]),
    (0.08, ["--threads-per-core=1", "--hint=nomultithread", "-B 2:4:1", "--cores-per-socket=4"]),
    (0.05, ["--mincpus=12"]),
    (0.2, ["-C el9", "-C 'intel|amd'", "-C el90,ib"]),
    (0.1, ["-L matlab:2", "-L ansys,matlab"]),
    (0.1, ["--comment='a b'", "--comment=100%s", "--comment="]),
    (0.15, ["-J train", "-J wrap"]),
    (0.05, ["-x c4", "--nice=5", "--nice", "--time-min=2", "--tmp=1G", "--contiguous"]),
    (0.05, ["--mail-type=END", "--mail-type=NONE", "--mail-user=me", "--begin=now+1day", "-H"]),
    (0.05, ["-D /usr", "-D ../work/."]),
]
_LATER = [
    (
        0.08,
        [
            "--tres-per-task=gres/gpu=1",
            "--tres-per-task=cpu=8",
            "--tres-per-task=cpu:4",
            "--extra=x",
        ],
    )
]
_BATCH = [
    (0.15, ["-a 1-200", "-a 0-9%2", "-a 1,5"]),
    (0.1, ["--requeue", "--no-requeue", "-o out.txt"]),
]


def generate(chance: random.Random, count: int) -> list[str]:
    lines = []
    for _ in range(count):
        command = chance.choice(["sbatch", "sbatch", "salloc", "srun"])
        options = _OPTIONS + (_LATER if slurm_release() >= (23, 2) else [])
        options += _BATCH if command == "sbatch" else []
        words = [chance.choice(each) for often, each in options if chance.random() < often]
        chance.shuffle(words)
        lines.append(" ".join([command, *words, "--wrap true" if command == "sbatch" else "true"]))
    return lines


_BOUNDS = {
    "nodes": [2, 3],
    "ntasks": [2, 3, 5, 9],
    "cpus": [2, 3, 5, 9, 17, 33],
    "cpus_per_node": [2, 3, 5, 9, 17],
    "cpus_per_gpu": [2, 5, 9],
    "gpus": [1, 2, 3, 5, 9],
    "gpus_per_node": [1, 2, 3, 5],
    "untyped_gpus": [1, 3],
    "mem": [2000, 4000, 10000, 50000],
    "mem_per_cpu": [1001, 2000, 4000],
    "mem_per_gpu": [4000, 10000, 65536],
    "time": [2, 11, 61, 241, 3000],
    "array_size": [3, 100],
    "array_throttle": [1],
    "licenses.matlab": [1, 2],
    "partition_info.cpus_per_node": [9],
    "partition_info.mem_per_node": [20000],
    "partition_info.max_time": [61],
    "cpus_per_task": [2],
    "--time": [61],
    "--mem": [4096],
    "--mem-per-cpu": [1],
    "--mem-per-gpu": [1],
    "--nodes": [2],
    "--ntasks": [4],
    "--cpus-per-task": [2],
    "--ntasks-per-node": [4],
    "--tmp": [1024],
}
_VALUES = {
    "partition": ["gpu", "cpu"],
    "qos": ["high"],
    "account": ["teaching"],
    "gpu_types": ["a100", "v100"],
    "features": ["el9"],
    "command": ["sbatch"],
    "comment": ["100%s"],
    "job_name": ["train"],
    "workdir": ["/usr"],
    "user": ["nobody"],
    "--gpus": ["a100:4"],
    "--exclusive": ["node", "user"],
}
_PRESENT = """
    --time --qos --partition --account --nodes --ntasks --cpus-per-task --ntasks-per-node --gpus
    --gpus-per-task --gpus-per-socket --cpus-per-gpu --nodelist --exclude --oversubscribe --mincpus
    --constraint --licenses --comment --job-name --nice --time-min --contiguous --mail-type
    --overcommit --mail-user --begin --hold --array --requeue --no-requeue --output interactive
"""


def _probes() -> str:
    """A job with no wckey meets them all. One with a number meets that probe alone."""
    tests = [f"forbid.{fact} = {{ min = {n} }}" for fact, each in _BOUNDS.items() for n in each]
    tests += [f"require.{fact} = {{ min = {each[-1]} }}" for fact, each in _BOUNDS.items()]
    tests += [f'forbid.{fact} = "{text}"' for fact, each in _VALUES.items() for text in each]
    tests += [
        f"{verb}.{fact} = true" for fact in _PRESENT.split() for verb in ("forbid", "require")
    ]
    names = ("-".join(re.findall(r"[a-z0-9_]+", test.replace("--", "typed-"))) for test in tests)
    return "".join(
        f'[[rule]]\nname = "{name}"\nwhen = [{{ wckey = false }}, {{ wckey = "{n}" }}]\n{test}\n'
        for n, (name, test) in enumerate(zip(names, tests, strict=True), 1)
    )


PROBES = _probes()
