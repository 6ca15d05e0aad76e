"""Runs the examples of a page of the README or the manual.

A block after <!-- file: NAME --> is saved as that file, and so is the output of `$ cat NAME`. Each
toml block must pass `spolicy check`; one without a name is the installed policy from there on. A
block of `$ ` commands is run if it has only those of RUNNABLE, and must print what it shows; there,
"..." stands for any text. A script that it quotes is rebuilt from the quoted lines.
"""

import re
import shlex
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness import Client

BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\s*)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = {"spolicy", "sbatch", "salloc", "srun", "sacct", "cat", "mv", "systemctl"}


def commands_and_output(block: str) -> list[tuple[str, str]]:
    pieces = re.split(r"^\$ (.*)\n", block, flags=re.MULTILINE)
    return list(zip(pieces[1::2], pieces[2::2], strict=True))


def matches(shown: str, printed: str) -> bool:
    pieces = re.split(r"^ *\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE)
    pattern = ".*".join(map(re.escape, pieces))
    pattern = re.sub(r"(batch\\ job\\ )\d+", r"\1\\d+", pattern)
    if "4711" in shown:  # Any job's id. The indent of the lines below it depends on its length.
        pattern = re.sub(r"(\\ ){2,}", " +", pattern.replace("4711", r"\d+"))
    return re.fullmatch(pattern, printed, re.DOTALL) is not None


def write_quoted_scripts(client: Client, block: str) -> None:
    scripts: dict[str, dict[int, str]] = {}
    for name, number, line in re.findall(r"^ +(\S+\.sh):(\d+) \| (.*)", block, re.MULTILINE):
        scripts.setdefault(name, {1: "#!/bin/sh"})[int(number)] = line
    for name, lines in scripts.items():
        client.write(name, "".join(lines.get(n + 1, "") + "\n" for n in range(max(lines))))


@dataclass
class Reader:
    """One who types a page's examples. `instead` has the commands that the test does itself."""

    client: Client
    spolicy: Path
    instead: Mapping[str, Callable[[], None]] = field(default_factory=dict)

    def here(self, text: str) -> str:
        return text.replace("/etc/slurm", str(self.client.etc))

    def type_commands(self, block: str) -> int:
        """The number of commands that it ran."""
        client, session = self.client, commands_and_output(block)
        if any(command.split()[0] not in RUNNABLE for command, _ in session):
            return 0
        write_quoted_scripts(client, block)
        path = {"PATH": f"{self.spolicy.parent}:{client.env['PATH']}"}
        for command, shown in session:
            if command.startswith("systemctl "):
                self.instead[command]()
            elif command.startswith("cat "):
                client.write(self.here(shlex.split(command)[1]), shown)
            else:
                run = client.run(
                    ["sh", "-c", self.here(command)], env=path, stderr=subprocess.STDOUT
                )
                printed = run.stdout.replace(f"{client.work}/", "").replace(
                    str(client.etc), "/etc/slurm"
                )
                assert matches(shown, printed), f"$ {command}\n{printed}"
                # "..." would match an error of spolicy's too. sbatch gives 255 for a bad option.
                assert run.returncode in (0, 1, 255), f"$ {command}\n{printed}"
                assert run.returncode == 0 or shown != "...\n", f"$ {command}\n{printed}"
        return len(session)

    def follow(self, text: str) -> int:
        """The number of examples that it tried."""
        examples = 0
        for name, language, block in BLOCK.findall(text):
            if name:
                self.client.write(self.here(name), block)
            if language == "toml":
                result = self.client.run(
                    [self.spolicy, "check", name or self.client.write_policy(block)]
                )
                assert result.returncode == 0, f"{block}\n{result.stdout}"
                examples += 1
            elif block.startswith("$ "):
                examples += self.type_commands(block)
        return examples
