"""Values to give each option: those before the bar are usual, those after it are odd or wrong."""

import shlex


def _choices(text: str) -> tuple[list[str], list[str]]:
    usual, odd = text.split(" | ")
    return shlex.split(usual), shlex.split(odd)


TEXT = _choices("""a gpu b,c x_1.5-y | '' 'a b' --time=5 -H =x 'a#b' é '"' "it's" a\\\\b $X %j""")

_COUNT = "1 2 4 8 | 0 -1 +3 ' 2' '2 ' 02 1k 1.5 x '' 0x2 2147483646 2147483647 99999999999999999999"
_TIME = """5 90:30 1:00:00 2-0 1-12:30 0-00:00:01 48:00:00 0 UNLIMITED | infinite -1 1- -5 -1:2 1-:2
  1:2:3:4 1:2-3 1--2 :5 5: 1::2 1-2:3: 1h 1.5 '' ' 5' '5 ' - +5 99999999 1:99:99"""
_SIZE = "100 2G 2gb 1025K 1T 0 500M | 1.5G 2Gi 2GiB -1 '' G 1b '2 G' ' 2G' +2G 2P 1kb 1e3 0G"
_DATE = """2031-05-04T10:00 2032-01-01 uts2000000000 | 2031-13-01 2031-05-32 2031-5-4 05/04/31
  050431 05.04.3 24:00 2031-05-04T1:5 '2031-05-04 3:00pm' 2031-05-04T13:00pm now+ now+1x nowx
  Tomorrow '' uts5 5 2031-05-04teatime 2031-05-04elevenses 2031-05-04T10:00:61
  1:00:00:00 now+1h soon"""
_GPUS = "1 2 a100:2 | v100:1 0 x"

_BY_NAMES = {
    "ntasks cpus-per-task cpus-per-gpu mincpus ntasks-per-node ntasks-per-core ntasks-per-gpu"
    " ntasks-per-socket ntasks-per-tres cores-per-socket sockets-per-node threads-per-core"
    " core-spec thread-spec immediate kill-on-bad-exit msg-timeout relative resv-ports threads"
    " wait": _COUNT,
    "segment treewidth": "1 2 4 | 0 off '' -1 65533 65534 x",
    "time time-min delay-boot": _TIME,
    "mem mem-per-cpu mem-per-gpu tmp": _SIZE,
    "begin deadline": _DATE,
    "gpus gpus-per-node gpus-per-socket gpus-per-task": _GPUS,
    "nodes": """1 2 4 2-4 | 0 1k 1K-2k 4-2 -4 2- 2-0 0-0 - '' ' 2' '2 ' 1,2,4 4,2 1-3,8 2-9:2 2-8:2
      1:2 1-2-3 x 2x 1.0 +2 1,x 20000,1 2-2""",
    "gres": "gpu gpu:2 gpu:a100:1 none | gpu:0 gres:gpu:1 gres/gpu:1 help NONE nic:1 ''",
    "gres-flags": """enforce-binding disable-binding | Enforce-Binding x '' allow-task-sharing
      enforce-binding,disable-binding multiple-tasks-per-sharing one-task-per-sharing""",
    "tres-per-task": "cpu=2 gres/gpu=1 | cpu:2 gres/gpu:a100=1 gres:gpu:1 mem=1 cpu=0 cpu=2,node=1",
    "tres-bind": "gres/gpu:closest | gres/gpu:none",
    "gpu-bind": """closest none single:1 map_gpu:0,1 | verbose,closest mask_gpu:0xf,3*2 map_gpu:x c
      per_task:1 per_task:-1 x '' verbose map_gpu:0*2""",
    "gpu-freq": "high 1200 memory=low,verbose | HIGH memory= x=1 '' 12x",
    "cpu-freq": """high 2000000 Performance low-high:OnDemand | x 0 '' high-low 2000-1000:ondemand
      2000:userspace 2000:ondemand 1000-2000:userspace perf:perf 12x 1000-2000:x 1000-2000""",
    "acctg-freq": "30 task=5,energy=0 | x task= network=1,x '' -1 Filesystem=2",
    "accel-bind": "g vn | x ''",
    "cpu-bind": "cores verbose map_cpu:0,1 | v,threads none mask_cpu:0xf,f0 map_cpu: map_cpu:x x q",
    "mem-bind": "local verbose,none | map_mem:0,1 mask_mem:0x3 map_mem sort x '' local, p,rank",
    "hint": "nomultithread compute_bound multithread | memory_bound,multithread x '' help",
    "distribution": """block cyclic:block '*:*:fcyclic' block,Pack | plane=2 plane=0 plane arbitrary
      fcyclic block:block:block:block pack block,x x '' block: :cyclic ,pack block:x cyclic,""",
    "extra-node-info": "1 2:2 1:2:1 | '*:2' 1-2 2-0 x 1:x '' 1k ::2 -1 1:1:1:x",
    "exclusive": "user mcs | exclusive USER topo allocation node oversubscribe",
    "get-user-env": "10 L | 5S x 5x",
    "kill-command": "TERM 9 | sigusr1 0 x PIPE",
    "ignore-signals": "INT TERM,USR1 | x , 64",
    "signal": "USR1 10@60 B:TERM@5 | R:SIGINT RB:2 BR:2 USR1@ USR1@x USR1@70000 0 x '' CHLD B: :1",
    "kill-on-invalid-dep": "yes no | YES y ''",
    "mail-type": "BEGIN END,FAIL all NONE | TIME_LIMIT_80 x x,END END,NONE '' 'END FAIL' ,",
    "mem-update": "10@5 | 10 0@5 10@0 10@x",
    "nice": "5 100 | -5 x 2147483645 2147483646 1.5",
    "priority": "5 TOP | -1 x 4294967293 4294967294",
    "no-kill": "off set | no yes",
    "oom-kill-step wait-all-nodes": "0 1 | 2 x ''",
    "open-mode": "append truncate | A tx x ''",
    "profile": "all task,energy | None x '' install",
    "requeue": "expedite | x",
    "send-libs": "yes n | x",
    "switches": "1 2@5:00 | 0 @5 1@x x",
    "nodelist exclude": """n1 n[1-3] n1,n2 | n[1- n[3-1] n[a] n[1-2]x[1-2] n] 'n1 n2' n[] n[1,]
      n[[1]]""",
    "chdir": "/tmp . | /",
    "output error input": "out /tmp/%j none | 'a b' ''",
    "export": "ALL NONE A=1,B | ''",
    "propagate": "ALL STACK MEMLOCK,CORE | NONE none stack RLIMIT_AS 'AS CPU' ALL,AS x AS,",
    "mpi": "none | list",
    "slurmd-debug": "error | info",
    "compress": "lz4 | none",
    "uid gid": "0 | root",
}

VALUES = {name: _choices(text) for names, text in _BY_NAMES.items() for name in names.split()}

PBS = _choices(
    """'-N a' '-q gpu' '-A b' '-o out' '-e err' '-m abe' '-M a@b' -V '-j oe' '-l walltime=1:00:00'
    '-l nodes=2:ppn=4' '-l mem=4gb' '-l select=2:ncpus=8:mpiprocs=2' '-t 1-3' '-v A=1' -h
    | '-m n' '-m x' '-d /tmp' '-p 5' '-W depend=afterok:1' '-W umask=022' '-W umask=999' '-X' word
    '-l nodes=1:ppn=2:gpus=1,pmem=1gb,cput=5' '-l nodes=a+b' '-l nodes=2:ib' '-l file=1gb,nice='
    '-l select=1:ncpus=4:mem=4gb' '-l select=1:mem=4gb:ngpus=1' '-l proc=a,mem=1g,cput=9'
    '-l naccelerators=2' '-l accelerator=True' '-l naccelerators=x' '-l gpu_mem=8gb' '-l ncpus=2,a'
    --job_name=a --join '--dest gpu' '-l walltime=' '-l nodes=0' '-l nodes=1:ppn=x' '-N'"""
)

BSUB = _choices(
    """'-J a' '-q gpu' '-n 4' '-W 1:30' '-o out' '-M 2048' -x '-cwd /tmp'
    | '-n 2,4' '-n 2,' '-M 2G' '-m "a b"' '-R span' '-P a' --time=5 '-oo out' word"""
)
