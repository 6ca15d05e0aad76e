"""tests/check_includes.py fails for each kind of wrong include."""

from pathlib import Path

import pytest
from check_includes import problems


@pytest.mark.parametrize(
    ("folder", "header", "problem"),
    [
        ("spank/cli/replay", '"spank/policy/model/a.hpp"', None),
        ("spank/host/slurm", "<slurm/slurm.h>", None),
        ("spank/policy/model", '"spank/policy/load/a.hpp"', "comes after"),
        ("spank/policy/load", "<spank/policy/a.hpp>", "comes after"),
        ("spank/cli/common", '"spank/controller/a.hpp"', "another gate"),
        ("spank/cluster/fit", "<slurm/slurm.h>", "Slurm's headers"),
        ("parser/values", '"../a.hpp"', "must start with"),
        ("spank/policy/new", "<string>", "is not in ORDER"),
    ],
)
def test_judges_an_include(tmp_path: Path, folder: str, header: str, problem: str | None) -> None:
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "b.cpp").write_text(f"#include {header}\n")
    found = list(problems(tmp_path))
    assert len(found) == bool(problem)
    assert all(problem in each for each in found)
