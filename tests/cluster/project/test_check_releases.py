"""tests/check_releases.py fails for each way to compare releases outside their table."""

from pathlib import Path

import pytest
from check_releases import TABLE, problems


def problems_with(root: Path, files: dict[str, str]) -> list[str]:
    for name, text in {TABLE: "", **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return list(problems(root))


@pytest.mark.parametrize(
    ("name", "line", "is_wrong"),
    [
        ("spank/a.cpp", "if (release >= v23_02) return;", True),
        ("spank/a.hpp", "return built_for < Release{24, 5};", True),
        ("spank/a.cpp", "constexpr Release first_with_it{23, 2};", True),
        ("spank/a.cpp", "return built_for.year == 23;", True),
        ("spank/a.cpp", "return release > latest_known;", True),
        ("spank/a.cpp", "#if SLURM_VERSION_NUMBER >= 0x170200", True),
        ("spank/a.cpp", "row(in::all.since(v23_02)),", True),
        ("parser/options/option_table.cpp", "row(in::all.since(v23_02)),", False),
        ("parser/options/option_table.cpp", "return release < v23_02;", True),
        ("spank/a.cpp", "return a;  // Not release < v23_02.", False),
        ("spank/a.cpp", "return installed != built_for;", False),
    ],
)
def test_judges_a_line(tmp_path: Path, name: str, line: str, is_wrong: bool) -> None:
    assert len(problems_with(tmp_path, {name: line})) == is_wrong


def test_finds_a_row_that_nothing_uses(tmp_path: Path) -> None:
    rows = "inline constexpr Releases a = since(v23_02);\ninline constexpr Releases b = {};\n"
    found = problems_with(tmp_path, {TABLE: rows, "spank/a.cpp": "by_release::a(release)"})
    assert found == [f"{TABLE}: nothing uses b"]
