"""A submission, and what the parser makes of it."""

import functools
import json
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from harness import built, slurm_release

Options = dict[str, str | None]


@dataclass(frozen=True)
class Case:
    """The script is on standard input, so sbatch may name /dev/stdin or no script."""

    argv: list[str]
    script: str = ""
    environment: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        assignments = [f"{name}={value}" for name, value in self.environment.items()]
        return f"{shlex.join(assignments + self.argv)} <<< {self.script!r}"


@dataclass(frozen=True)
class Reading:
    kind: str
    components: Sequence[Options] = ()
    reason: str = ""
    component: int = 0


class Row(TypedDict):
    option: str
    arity: str
    letter: str | None
    variables: list[str]


def _print_readings(*arguments: str, lines: str = "") -> str:
    command = [str(built("print_readings")), *map(str, slurm_release()), *arguments]
    return subprocess.check_output(command, input=lines, text=True)


@functools.cache
def table(command: str) -> dict[str, Row]:
    """By long name."""
    return json.loads(_print_readings(command))


def read(cases: Sequence[Case]) -> list[Reading]:
    lines = (
        json.dumps(vars(case) | {"environment": list(map("=".join, case.environment.items()))})
        for case in cases
    )
    output = _print_readings(lines="\n".join(lines))
    return [Reading(**json.loads(line)) for line in output.splitlines()]
