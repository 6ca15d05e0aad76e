"""What Slurm makes of a submission, and where that differs from the parser's reading."""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from harness import Cluster, plugin_line

from .ours import Case, Options, Reading, table

CLI_FILTER = """
function slurm_cli_setup_defaults() return slurm.SUCCESS end
function slurm_cli_post_submit() return slurm.SUCCESS end
function slurm_cli_pre_submit(options)
  io.stdout:write("options ", slurm.json_cli_options(options), "\\n")
  io.stdout:flush()
  return slurm.SUCCESS
end
"""

JOB_SUBMIT = """
function slurm_job_submit() return slurm.ERROR end
function slurm_job_modify() return slurm.ERROR end
"""

SENT = re.compile(
    "submission failed|allocate failed|Unable to allocate resources|allocation failure"
    "|can't be reached now|database|accounting storage"
)
"""The command asked a daemon for something, so it had accepted the line."""

UP_TO_THE_SITE = re.compile(
    r"Invalid generic resource|Invalid TRES specification|Invalid GRES specification"
    r"|--mpi is only supported|--tres-per-task option unsupported"
    r"|requires Launch|step management must be enabled"
    r"|governor of .* is not allowed|explicitly choose a governor|In order to use --gres-flags"
    r"|chdir\(|slurm_read_hostfile|Invalid --(bbf|uid|gid|nodefile)|Incompatible begin and deadline"
    r"|Invalid user id 99"  # salloc --get-user-env of 23.11 looks up that user, by mistake.
    r"|memory allocation failure"  # What srun of 23.02 calls a host list that it cannot read.
)
"""Refusals that rest on slurm.conf, a file or the clock, which the parser leaves to Slurm."""

RIVALS = [
    {"requeue", "no-requeue"},
    {"bell", "no-bell"},
    {"exclusive", "oversubscribe"},
    {"core-spec", "thread-spec"},
    {"nodelist", "nodefile"},
]
"""Each pair is one setting. Slurm lists both names, with the value that the later one gave."""

LAYOUT = {"extra-node-info", "sockets-per-node", "cores-per-socket", "threads-per-core"}
"""The first writes the other three, and Slurm prints it from them."""

WIDER = {
    "extra-node-info": LAYOUT,
    "gpu-bind": {"tres-bind"},
    "tres-per-task": {"cpus-per-task", "gpus-per-task"},
}
"""Slurm still lists an option whose value one of these has replaced."""

UNASKED = [
    ("mpi", "none"),  # srun sets $SLURM_MPI_TYPE for itself.
    ("verbose", "0"),  # The rest are still listed after a variable has turned them off.
    ("requeue", "unset"),
    ("no-requeue", "unset"),
    ("bell", "bell-after-delay"),
    ("no-bell", "bell-after-delay"),
    ("stepmgr", "unset"),  # srun clears it for each component.
]


@dataclass(frozen=True)
class Answer:
    kind: str
    components: list[Options]
    verified: list[set[str]]
    stderr: str


class Oracle:
    """Its controller refuses every job, so nothing is left behind."""

    def __init__(self, cluster: Cluster) -> None:
        plugin = plugin_line(name="parser_oracle.so")
        self.client = cluster.client(plugin, cli_filter=CLI_FILTER)
        self._shown: dict[tuple[str, ...], Options] = {}

    @staticmethod
    def cluster() -> Cluster:
        files = {"job_submit.lua": JOB_SUBMIT}
        return Cluster(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False)

    def ask(self, case: Case) -> Answer:
        result = self.client.run(case.argv, input=case.script, env=case.environment)
        names = {name: row["option"] for name, row in table(case.argv[0]).items()}
        components, verified = [], []
        for line in result.stdout.split("\n"):
            label, _, rest = line.partition(" ")
            if label == "options":
                options = json.loads(rest)
                del options["argv"]
                components.append(
                    {names.get(key, key).removeprefix("spank:"): options[key] for key in options}
                )
            elif label == "verified":
                verified.append({names.get(name, name) for name in rest.split()})
        if SENT.search(result.stderr) and len(verified) == len(components) > 0:
            kind = "accepted"
        elif UP_TO_THE_SITE.search(result.stderr):
            kind = "up to the site"
        elif verified and sum(int(each.get("quiet") or 0) for each in components) > 1:
            kind = "silenced"
        elif result.returncode < 0:
            kind = "crashed"
        else:
            kind = "refused" if result.returncode else "no job"
        return Answer(kind, components, verified, result.stderr)

    def shown(self, command: str, options: Options, environment: dict[str, str]) -> Options:
        """How Slurm prints these options when nothing else is given: -t 5 as 00:05:00."""
        words = [
            f"--{name}" if text is None else f"--{name}={text}" for name, text in options.items()
        ]
        key = (command, *words, *environment.values())
        if key not in self._shown:
            program = [] if command == "sbatch" else ["true"]
            answer = self.ask(Case([command, *words, *program], "#!/bin/sh\n", environment))
            self._shown[key] = answer.components[0] if answer.components else {}
        return self._shown[key]

    def differences(self, case: Case, ours: Reading) -> tuple[str, list[str]]:
        """Slurm's verdict, and each way in which our reading departs from Slurm's."""
        slurm = self.ask(case)
        if slurm.kind in ("up to the site", "silenced", "crashed"):
            # The plugin stands aside for a refusal, but only from the component that it names.
            early = ours.kind == "refused" and ours.component < len(slurm.verified)
            found = [f"refused too early: {ours.reason}"] if early else []
        elif ours.kind != slurm.kind:
            found = [f"we say {ours.kind} {ours.reason}; Slurm {slurm.kind} {slurm.stderr[:300]!r}"]
        elif ours.kind == "refused" and ours.component < len(slurm.verified):
            found = [f"refused at {ours.component}, but Slurm verified {len(slurm.verified)}"]
        elif ours.kind == "accepted" and len(ours.components) != len(slurm.components):
            found = [f"{len(ours.components)} components, Slurm has {len(slurm.components)}"]
        else:
            found = []
        for component in zip(ours.components, slurm.components, slurm.verified, strict=False):
            found += self._value_differences(case, *component)
        return slurm.kind, found

    def _value_differences(
        self, case: Case, ours: Options, slurms: Options, verified: set[str]
    ) -> list[str]:
        found = []
        for name in slurms.keys() - ours.keys():
            undone = any(name in each and each & ours.keys() for each in RIVALS) or any(
                name in narrower for wider, narrower in WIDER.items() if wider in ours
            )
            if name in verified and not undone and (name, slurms[name]) not in UNASKED:
                found.append(f"we lack --{name}={slurms[name]}")
        for name, text in ours.items():
            if name not in slurms:
                found.append(f"Slurm lacks --{name}={text}")
            elif text != slurms[name] and not self._same_value(case, ours, name, slurms[name]):
                found.append(f"--{name} is {text!r}, to Slurm {slurms[name]!r}")
        return found

    def _same_value(self, case: Case, ours: Options, name: str, shown: str | None) -> bool:
        text = ours[name]
        if name in ("verbose", "quiet", "overlap") or (text, shown) == (None, "(null)"):
            return True  # Slurm prints a count or a state, not what was typed.
        if name in ("input", "output", "error") and shown == f"{self.client.work}/{text}":
            return True  # A later component inherits the full path.
        if (case.argv[0], name, shown) == ("salloc", "chdir", str(self.client.work)):
            return True  # salloc has changed its directory by the second component.
        if (name, text) == ("begin", "now") and shown:
            return abs(datetime.fromisoformat(shown) - datetime.now()) < timedelta(minutes=5)
        group = LAYOUT if name in LAYOUT else {name}
        options = {each: text for each, text in ours.items() if each in group}
        environment = {key: text for key, text in case.environment.items() if "PLANESIZE" in key}
        alone = self.shown(case.argv[0], options, environment).get(name, "absent")
        if name == "signal" and alone and shown:
            # The letters before the colon stay from an overridden value.
            return alone.split(":")[-1] == shown.split(":")[-1]
        return alone == shown
