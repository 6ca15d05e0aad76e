"""Checks that Slurm's releases are compared only in their table. Usage: check_releases.py [ROOT]"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = "parser/model/release_differences.hpp"
DEFINITIONS = {TABLE, "parser/model/release.hpp", "parser/model/availability.hpp"}
# A row of these says which releases have it, as in sbatch.since(v23_02).
OPTION_TABLES = {
    "parser/options/option_table.cpp",
    "parser/options/variable_table.cpp",
    "parser/conflicts/exclusive_options.cpp",
}
AVAILABILITY = re.compile(r"\.(since|before)\(v\d\d_\d\d\)")
NAMES_A_RELEASE = re.compile(
    r"\bv\d\d_\d\d\b|\blatest_known\b|\bRelease( \w+)?( =)? ?[{(] ?\d|\bSLURM_VERSION_NUM\("
    r"|^\s*#\s*(el)?if\b.*\bSLURM_(VERSION|RELEASE)"
    r"|\b(release_?|built_for)(\.year|\.month)? ([<>]=?|[=!]=) [\d{]"
)
ROW = re.compile(r"^(?:inline constexpr Releases|#define) (\w+)", re.MULTILINE)


def problems(root: Path) -> Iterator[str]:
    used: set[str] = set()
    for path in sorted(path for top in ("parser", "spank") for path in root.glob(f"{top}/**/*pp")):
        name = str(path.relative_to(root))
        if name in DEFINITIONS:
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            code = line.partition("//")[0]
            used.update(re.findall(r"(?<=by_release::)\w+|\bSLURM_\w+", code))
            if NAMES_A_RELEASE.search(
                AVAILABILITY.sub("", code) if name in OPTION_TABLES else code
            ):
                yield f"{name}:{number}: names a Slurm release; add a row to {TABLE} and ask that"
    for row in ROW.findall((root / TABLE).read_text()):
        if row not in used:
            yield f"{TABLE}: nothing uses {row}"


if __name__ == "__main__":
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(problems(checkout)) or 0)
