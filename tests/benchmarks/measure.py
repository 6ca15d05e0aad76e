"""Interleaved measurement, so that a machine's drift falls on every contender alike."""

import os
import random
import shlex
import shutil
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from harness import Client

BATCHES = 10


@dataclass(frozen=True)
class Figure:
    """One value for each batch. Arithmetic pairs the batches, which ran at the same time."""

    batches: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.batches)

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure([a - b for a, b in zip(self.batches, other.batches, strict=True)])

    def __truediv__(self, other: "Figure") -> "Figure":
        pairs = zip(self.batches, other.batches, strict=True)
        return Figure([a / b if b else float("inf") for a, b in pairs])

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} ({min(self.batches):{spec}} to {max(self.batches):{spec}})"


def interleave(probes: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, Figure]:
    """Calls every probe once a round, in shuffled order, after one round of warming up."""
    names = list(probes)
    shuffler = random.Random(1)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds + 1):
        shuffler.shuffle(names)
        for name in names:
            samples[name].append(probes[name]())
    size = rounds // BATCHES
    starts = range(1, 1 + size * BATCHES, size)
    return {
        name: Figure([statistics.median(values[start : start + size]) for start in starts])
        for name, values in samples.items()
    }


@dataclass(frozen=True)
class Contender:
    """A command that must succeed on a client."""

    client: Client
    command: str
    env: Mapping[str, str] = field(default_factory=dict)

    def milliseconds(self) -> float:
        """From start to exit, with no pipe and as little of Python as can be."""
        words = shlex.split(self.command)
        program = shutil.which(words[0]) or words[0]
        env = {**self.client.env, **self.env}
        silence = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        os.chdir(self.client.work)
        started = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(program, words, env, file_actions=silence), 0)
        elapsed = time.perf_counter() - started
        os.chdir("/")
        if status:
            raise RuntimeError(f"{self.command}: {self.client.run(words, env=self.env)}")
        return elapsed * 1000

    def mebibytes(self) -> float:
        """Peak resident memory. A child of Python's would start from Python's own peak."""
        result = self.client.run(f"/usr/bin/time -f %M {self.command}", env=self.env, check=True)
        return int(result.stderr.split()[-1]) / 1024


def times(contenders: Mapping[str, Contender], rounds: int) -> dict[str, Figure]:
    return interleave({name: each.milliseconds for name, each in contenders.items()}, rounds)


def peaks(contenders: Mapping[str, Contender]) -> dict[str, Figure]:
    return interleave({name: each.mebibytes for name, each in contenders.items()}, 3 * BATCHES)


def report(label: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"  {label:<34}{figure:<32}{verdict}".rstrip(), flush=True)
