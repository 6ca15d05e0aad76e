"""Checks that includes run one way between the source folders. Usage: check_includes.py [ROOT]"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

# A folder may include itself and those before it. "" is the parent folder itself.
ORDER = {
    "parser": ["model", "values", "options", "script", "conflicts", "lints", "", "refusals"],
    "spank/cluster": ["request", "model", "fit"],
    "spank/policy": [
        "model",
        "tables",
        "facts",
        "lua",
        "messages",
        "evaluate",
        "rewrite",
        "load",
        "",
        "fixes",
        "testing",
    ],
    "spank/job_desc": ["", "judge"],
    "spank/host": ["system", "slurm", "snapshot", "audit", ""],
    "spank/plugin": ["command", "output", "read", "variables", "rewrite", ""],
    "spank/controller": [""],
    "spank/cli": [
        "common",
        "check",
        "install",
        "doctor",
        "enable",
        "report",
        "sacct",
        "replay",
        "filter",
        "compare",
        "rules",
        "schema",
        "why",
        "",
    ],
}
GATES = {"spank/plugin", "spank/controller", "spank/cli"}  # None may include another.
WITHOUT_SLURM = {"parser", "spank/cluster"}

LIBRARY_OF = {PurePath(library, each): library for library in ORDER for each in ORDER[library]}
FOLDERS = list(LIBRARY_OF)
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def why_forbidden(folder: PurePath, header: PurePath, quoted: bool) -> str | None:
    library = LIBRARY_OF[folder]
    if header.parts[0] == "slurm":
        return f"{library} must not use Slurm's headers" if library in WITHOUT_SLURM else None
    if header.parent not in LIBRARY_OF:
        return "its path must start with a folder in ORDER" if quoted else None
    if len({library, LIBRARY_OF[header.parent]} & GATES) == 2:
        return "a gate must not include another gate"
    if FOLDERS.index(header.parent) > FOLDERS.index(folder):
        return f"{header.parent} comes after {folder} in ORDER"
    return None


def problems(root: Path) -> Iterator[str]:
    for path in sorted(path for top in ("parser", "spank") for path in root.glob(f"{top}/**/*")):
        if path.suffix not in {".c", ".h", ".cpp", ".hpp"}:
            continue
        name = path.relative_to(root)
        if name.parent not in LIBRARY_OF:
            yield f"{name}: {name.parent} is not in ORDER, in tests/check_includes.py"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            found = INCLUDE.match(line)
            if found and (why := why_forbidden(name.parent, PurePath(found[2]), found[1] == '"')):
                yield f"{name}:{number}: cannot include {found[2]}: {why}"


if __name__ == "__main__":
    checkout = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(problems(checkout)) or 0)
