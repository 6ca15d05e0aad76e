"""Runs the examples of the README and the manual.

A block after <!-- file: NAME --> is saved as that file, and so is the output of `$ cat NAME`. Each
toml block must pass `spolicy check`; one without a name is the installed policy from there on. A
block of `$ ` commands that are all spolicy's or Slurm's is run, and must print what it shows;
there, "..." stands for any text. A script that it quotes is rebuilt from the quoted lines.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import CHECKOUT, Client, built
from spolicy_tools import spolicy

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("man/*.md"))]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\s*)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = {"spolicy", "sbatch", "salloc", "srun", "cat"}


def commands_and_output(block: str) -> list[tuple[str, str]]:
    pieces = re.split(r"^\$ (.*)\n", block, flags=re.MULTILINE)
    return list(zip(pieces[1::2], pieces[2::2], strict=True))


def matches(shown: str, printed: str) -> bool:
    pieces = re.split(r"^ *\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE)
    pattern = ".*".join(map(re.escape, pieces))
    pattern = re.sub(r"(batch\\ job\\ )\d+", r"\1\\d+", pattern)
    return re.fullmatch(pattern, printed, re.DOTALL) is not None


def write_quoted_scripts(client: Client, block: str) -> None:
    scripts: dict[str, dict[int, str]] = {}
    for name, number, line in re.findall(r"^ +(\S+\.sh):(\d+) \| (.*)", block, re.MULTILINE):
        scripts.setdefault(name, {1: "#!/bin/sh"})[int(number)] = line
    for name, lines in scripts.items():
        client.write(name, "".join(lines.get(n + 1, "") + "\n" for n in range(max(lines))))


def run_console(client: Client, block: str) -> int:
    """The number of commands that it ran."""
    session = commands_and_output(block)
    if any(command.split()[0] not in RUNNABLE for command, _ in session):
        return 0
    write_quoted_scripts(client, block)
    path = {"PATH": f"{built('spolicy').parent}:{client.env['PATH']}"}
    for command, shown in session:
        if command.startswith("cat "):
            client.write(shlex.split(command)[1], shown)
            continue
        printed = client.run(["sh", "-c", command], env=path, stderr=subprocess.STDOUT).stdout
        printed = printed.replace(f"{client.work}/", "").replace(str(client.etc), "/etc/slurm")
        assert matches(shown, printed), f"$ {command}\n{printed}"
    return len(session)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_hold(client: Client, page: Path) -> None:
    client.write("job.sh", "#!/bin/sh\n")
    examples = 0
    for name, language, block in BLOCK.findall(page.read_text()):
        if name:
            client.write(name, block)
        if language == "toml":
            result = spolicy(client, f"check {name or client.write_policy(block)}")
            assert result.returncode == 0, f"{block}\n{result.stdout}"
            examples += 1
        elif block.startswith("$ "):
            examples += run_console(client, block)
    assert examples > 0
