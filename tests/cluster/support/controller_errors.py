"""The errors that slurmctld has for a submission, from its source in 22.05, 24.11 and 26.05."""

from typing import NamedTuple

from .limited_cluster import OWNER


class Case(NamedTuple):
    """The test follows a hint that starts with "Use" or "Remove". `why` says why there is none."""

    error: str
    options: str
    says: str
    hint: str
    why: str = ""
    user: str | None = OWNER
    since: tuple[int, int] = (0, 0)
    before: tuple[int, int] = (100, 0)


ONLY_THE_USER_KNOWS = "Only the user knows what was meant."
LONG = "x" * 1025
EXPLAINED = [
    Case(
        "ACCESS_DENIED",
        "--partition=reserved",
        "only for jobs in a reservation",
        "Use --partition=cpu.",
    ),
    Case(
        "ACCOUNTING_POLICY",
        "--qos=qosgrpsubmitjobslimit --array=1-137%5",
        "this submission has 137",
        "Use --array=1-3%5, and submit the other tasks later.",
    ),
    Case(
        "BATCH_CONSTRAINT",
        "--constraint=intel --batch=amd",
        "--constraint asks for",
        "Remove --batch.",
    ),
    Case("DEFAULT_PARTITION_NOT_SET", "", "has no default partition", "Use --partition=cpu."),
    Case(
        "DEPENDENCY",
        "--dependency=afterok:999999",
        "has no record of the job 999999",
        "See with sacct how that job ended, and leave it out of --dependency.",
        "The job may have failed.",
        since=(24, 11),
    ),
    Case(
        "DEPENDENCY",
        "--dependency=afterany:",
        "lacks a job id",
        "Give the id, or leave --dependency out.",
        ONLY_THE_USER_KNOWS,
    ),
    Case(
        "DEPENDENCY",
        "--dependency='afterany:Submitted batch job 1'",
        "is not a job id",
        'Use --dependency=afterany:1. "sbatch --parsable" prints the id alone.',
    ),
    Case(
        "DEPENDENCY",
        "--dependency='afterany:1;private'",
        "is not a job id",
        "Use --dependency=afterany:1.",
    ),
    Case(
        "DEPENDENCY",
        "--dependency='afterany:1,afterok:$JOB'",
        '"$JOB" is not a job id',
        "",
        ONLY_THE_USER_KNOWS,
    ),
    Case("DEPENDENCY", "--dependency=before:1", "no type of dependency", "", ONLY_THE_USER_KNOWS),
    Case(
        "DEPENDENCY",
        "--dependency=singleton,after-any:1",
        "no type of dependency",
        "Use --dependency=singleton,afterany:1.",
    ),
    Case(
        "INVALID_ACCOUNT",
        "--account=usaul",
        'you have no account "usaul"; yours are',
        "Use --account=usual.",
    ),
    Case(
        "INVALID_ACCOUNT",
        "--account=other",
        'you have no account "other"; yours are',
        "Give one of your accounts with --account.",
        "A hint picks no account.",
    ),
    Case(
        "INVALID_ACCOUNT",
        "--partition=owned",
        "does not take the account usual",
        "Use --partition=cpu.",
    ),
    Case(
        "ESLURMD_INVALID_ACCT_FREQ",
        "--mem=1G --acctg-freq=task=60",
        "sampled less often",
        "Remove --acctg-freq.",
    ),
    Case(
        "INVALID_ARRAY",
        "--array=1001-2000",
        "highest index is 1000 on this cluster, and the job's is 2000",
        "Use --array=0-999. Add 1001 to the index in the script.",
    ),
    Case(
        "INVALID_ARRAY",
        "--array=1-5000:2%9",
        "and the job's is 5000",
        "Use --array=1-999:2%9. The other tasks need an array of their own.",
    ),
    Case("INVALID_ARRAY", "--array=5,2000", "and the job's is 2000", "", ONLY_THE_USER_KNOWS),
    Case("INVALID_ARRAY", "--array=5-1", "takes indexes such as", "", ONLY_THE_USER_KNOWS),
    Case(
        "INVALID_ARRAY",
        "--array=1-2 : --ntasks=1",
        "a heterogeneous job cannot be",
        "Remove --array.",
    ),
    Case(
        "INVALID_FEATURE",
        "--constraint=intle",
        'no node has the feature "intle"',
        "Use --constraint=intel.",
    ),
    Case("INVALID_FEATURE", "--constraint='ib&('", "is not an expression", "", ONLY_THE_USER_KNOWS),
    Case(
        "INVALID_GRES",
        "--gres=gpus:1",
        'there is no GRES "gpus"; the cluster has gpu',
        "Use --gres=gpu:1.",
    ),
    Case(
        "INVALID_GRES",
        "--partition=full --gres=gpus:1",
        'there is no GRES "gpus"',
        "Use --gres=gpu:1 and --partition=cpu.",
    ),
    Case("INVALID_GRES", "--gpus=3 --gpus-per-node=2", "no multiple of 2", "Remove --gpus."),
    Case(
        "INVALID_GRES_TYPE",
        "--gpus=a100:2 --gpus-per-node=2",
        "both with a type and without",
        "Use --gpus-per-node=a100:2.",
    ),
    Case(
        "INVALID_LICENSES",
        "--licenses=matlab:11",
        "the cluster has 10",
        "Use --licenses=matlab:10.",
    ),
    Case("INVALID_LICENSES", "--licenses=matlab:x", '"x" is not a number', "", ONLY_THE_USER_KNOWS),
    Case("INVALID_MCS_LABEL", "--mcs-label=staff", "is not open to you", "Remove --mcs-label."),
    Case("INVALID_NICE", "--nice=-5", "only an operator", "Remove --nice."),
    Case("INVALID_NODE_COUNT", "--nodes=50", "needs 50 nodes, and there are 11", "Use --nodes=11."),
    Case("INVALID_NODE_COUNT", "--nodes=0", "at least 1 node", "Use --nodes=1."),
    Case("INVALID_NODE_NAME", "--nodelist=zz", 'has no node "zz"', "Remove --nodelist."),
    Case(
        "INVALID_NODE_NAME",
        "--nodelist=c1 --exclude=c[1-2]",
        '"c1" is in both',
        "Remove --exclude.",
    ),
    Case(
        "INVALID_PARTITION_NAME",
        "--partition=gpuu",
        "there is no partition",
        "Use --partition=gpu.",
    ),
    Case("INVALID_PREFER", "--prefer=zz", "not an expression of features", "Remove --prefer."),
    Case("INVALID_QOS", "--qos=nromal", 'there is no QOS "nromal"', "Use --qos=normal."),
    Case(
        "INVALID_TASK_MEMORY",
        "--partition=small --mem=5G",
        "allows 4G of memory",
        "Use --mem=4G, or --partition=cpu.",
    ),
    Case(
        "INVALID_TIME_LIMIT",
        "--partition=short --time=61",
        "allows 01:00:00",
        "Use --time=01:00:00, or --partition=cpu.",
    ),
    Case(
        "INVALID_TIME_LIMIT",
        "--partition=timed",
        "takes no job without --time",
        "Use --time=01:00:00. Give as much as the job needs.",
    ),
    Case(
        "INVALID_TIME_LIMIT",
        "--deadline=2020-01-01",
        "before the job can start",
        "Remove --deadline.",
    ),
    Case(
        "INVALID_TIME_MIN_LIMIT",
        "--time=10 --time-min=20",
        "more than --time",
        "Use --time-min=00:10:00.",
    ),
    Case(
        "INVALID_TIME_MIN_LIMIT",
        "--deadline=now+1hour --time-min=90",
        "--deadline leaves",
        "Remove --deadline. Or give a later one.",
    ),
    Case(
        "INVALID_TRES",
        "--gres=gpu:1x",
        "is not a list of",
        "",
        ONLY_THE_USER_KNOWS,
        before=(23, 11),
    ),
    Case(
        "INVALID_WCKEY",
        "--wckey=other",
        'you have no wckey "other"',
        "",
        "A hint picks no project.",
    ),
    Case(
        "JOB_MISSING_REQUIRED_PARTITION_GROUP",
        "--partition=staff",
        "only for the group daemon",
        "Use --partition=cpu.",
    ),
    Case(
        "PARTITION_ASSOC",
        "--partition=cpu,long",
        "can name only one",
        "Use --partition=cpu.",
        user="daemon",
    ),
    Case(
        "PARTITION_NOT_AVAIL", "--partition=drained", "takes no jobs until", "Use --partition=cpu."
    ),
    Case(
        "PATHNAME_TOO_LONG",
        f"--comment={LONG}",
        "1024 bytes in --comment, and the job has 1025",
        "Shorten --comment by 1 byte.",
        ONLY_THE_USER_KNOWS,
    ),
    Case(
        "REQUESTED_NODES_NOT_IN_PARTITION",
        "--nodelist=g1",
        'has no node "g1"',
        "Use --partition=gpu.",
    ),
    Case(
        "REQUESTED_NODE_CONFIG_UNAVAILABLE",
        "--cpus-per-task=33",
        "the most is 32",
        "Use --cpus-per-task=32.",
    ),
    Case(
        "REQUESTED_NODE_CONFIG_UNAVAILABLE",
        "--nodes=1 --ntasks=4 --ntasks-per-node=64",
        "although the job has 4",
        "Use --ntasks-per-node=4.",
    ),
    Case(
        "REQUESTED_PART_CONFIG_UNAVAILABLE",
        "--partition=quick --qos=qosmaxwalldurationperjoblimit",
        "gets by default 01:00:00",
        "Use --time=00:30:00, or --partition=cpu.",
    ),
    Case(
        "RESERVATION_ACCESS", "--reservation=course", "is not open to you", "Remove --reservation."
    ),
    Case(
        "RESERVATION_INVALID",
        "--reservation=other",
        "there is no reservation",
        "Remove --reservation.",
    ),
    Case("TOO_MANY_REQUESTED_CPUS", "--ntasks=1000", "can hold 352", "Use --ntasks=352."),
    Case(
        "USER_ID_MISSING",
        "--partition=noroot --account=usual",
        "no jobs of root's",
        "Submit it as another user.",
        "No option mends it.",
        None,
    ),
]

# The error, a command that gets it, lines for slurm.conf, and why the plugin adds nothing.
SAYS_IT = "Slurm's own sentence gives the cause."
BUSY = "The job was to start at once, and Slurm says why it cannot."
LEFT_TO_SLURM = [
    ("DEFER", "salloc --immediate true", "SchedulerParameters=defer", BUSY),
    ("MISSING_TIME_LIMIT", "sbatch --wrap true", "JobSubmitPlugins=require_timelimit", SAYS_IT),
    (
        "NODES_BUSY",
        "salloc --immediate --licenses=matlab:10 --nodelist=c1 --exclusive true",
        "",
        BUSY,
    ),
    (
        "NOT_SUPPORTED",
        "sbatch --dependency=expand:1 --wrap true",
        "",
        "It has many unrelated causes.",
    ),
    ("PARTITION_DOWN", "salloc --immediate --partition=down true", "", BUSY),
    (
        "UNSUPPORTED_GRES",
        "sbatch --ntasks=1 --gpus-per-task=1 --wrap true",
        "SelectType=select/linear SelectTypeParameters=CR_Memory",
        SAYS_IT,
    ),
]
# No command gets these on a sound cluster of the tests' kind.
NOT_PROVOKED = {
    "Only a client of the API can leave out or forge this, and it loads no plugin.": """
        JOB_MISSING_SIZE_SPECIFICATION JOB_SCRIPT_MISSING GROUP_ID_MISSING INVALID_JOB_ID
        DUPLICATE_JOB_ID MISSING_WORK_DIR AUTH_NOBODY INVALID_EXTERNAL_JOB""",
    "It tells of the controller's state, and no change to the job helps.": """
        SUBMISSIONS_DISABLED WRITING_TO_FILE ERROR_ON_DESC_TO_RECORD_COPY MAX_JOB_COUNT DISABLED""",
    "The commands never ask for more nodes than there are tasks.": "BAD_TASK_COUNT",
    "A new job has no id yet that another could depend on.": "CIRCULAR_DEPENDENCY",
    BUSY: """
        CAN_NOT_START_IMMEDIATELY FRAGMENTATION NOT_TOP_PRIORITY NODE_NOT_AVAIL QOS_THRES JOB_HELD
        RESERVATION_BUSY RESERVATION_NOT_USABLE RESERVATION_MAINT BURST_BUFFER_WAIT
        LICENSES_UNAVAILABLE MAX_POWERED_NODES""",
    SAYS_IT: "X11_NOT_AVAIL INVALID_EXTRA PREEMPTION_REQUIRED INVALID_BURST_BUFFER_REQUEST",
}
