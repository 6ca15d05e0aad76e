"""The private cluster's configuration.

Only HOST runs jobs, and it is in every partition. The other nodes are in slurm.conf but have no
slurmd. A held job (-H) may ask for them, but a job that is sent to one never starts.
"""

import getpass
import socket
from pathlib import Path

HOST = socket.gethostname().split(".")[0]

# With no accounting, the main scheduler of Slurm 23.11 and 24.05 takes every account for invalid,
# and only the backfill scheduler starts a batch job.
QUICK_SCHEDULER = "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1"

_SHAPE = "Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=128000"
_NO_SLURMD = f"State=CLOUD Weight=10 {_SHAPE}"

NODES = f"""\
NodeName={HOST} NodeAddr=127.0.0.1 {_SHAPE} Features=intel,centos79,el9,ib Gres=gpu:a100:8
NodeName=c[1-4] NodeAddr=127.0.1.[1-4] {_NO_SLURMD} Features=intel,centos79,ib
NodeName=c[5-8] NodeAddr=127.0.1.[5-8] {_NO_SLURMD} Features=amd,el9,ib
NodeName=c[9-10] NodeAddr=127.0.1.[9-10] {_NO_SLURMD} Features=amd,centos79,el90
NodeName=g[1-4] NodeAddr=127.0.2.[1-4] {_NO_SLURMD} Features=amd,el9 Gres=gpu:a100:8
NodeName=g[5-6] NodeAddr=127.0.2.[5-6] {_NO_SLURMD} Features=intel,centos79 Gres=gpu:v100:4
"""

PARTITIONS = f"""\
PartitionName=cpu Nodes={HOST},c[1-10] Default=YES
PartitionName=gpu Nodes={HOST},g[1-6]
PartitionName=short Nodes={HOST},c[1-4] MaxTime=1:00:00 DefaultTime=10 MaxNodes=2 DefMemPerCPU=1000
PartitionName=long Nodes={HOST},c[1-10] MaxTime=7-0 DefMemPerNode=4000
PartitionName=bigmem Nodes={HOST},c[5-8] MaxTime=2-0 DefaultTime=4:00:00 DefMemPerCPU=4000
"""


def _listen_on_loopback() -> str:
    """Slurm can be limited only to the address of the host's name, so that must be loopback."""
    try:
        local = socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
    except OSError:
        local = False
    return "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny" if local else ""


def slurm_conf(folder: Path, controller_port: int, node_port: int) -> str:
    """It does not set PlugStackConfig, so each copy uses the plugstack.conf beside it."""
    return f"""\
ClusterName=private
SlurmctldHost={HOST}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
{_listen_on_loopback()}
SlurmUser={getpass.getuser()}
SlurmdUser={getpass.getuser()}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
DebugFlags=NO_CONF_HASH
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters={QUICK_SCHEDULER}
ReturnToService=2
KillWait=1
MaxJobCount=200000
MinJobAge=3600
GresTypes=gpu
Licenses=matlab:10,ansys:10
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=86400
SuspendExcNodes={HOST}
PrivateData=cloud
{NODES}{PARTITIONS}"""


def daemon_files(folder: Path, release: tuple[int, int]) -> dict[str, str]:
    """The other files that the daemons read, with empty files as the host's GPUs."""
    return {
        "cgroup.conf": "CgroupPlugin=disabled\n" if release >= (24, 5) else "",
        "gres.conf": f"NodeName={HOST} Name=gpu Type=a100 File={folder}/gpus/gpu[0-7]\n",
        **{f"gpus/gpu{index}": "" for index in range(8)},
    }
