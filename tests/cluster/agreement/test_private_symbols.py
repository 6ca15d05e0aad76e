"""The installed Slurm has each symbol of spank/host/slurm/private_symbols.cpp where it is used."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import CHECKOUT, Cluster, built
from harness.process import PATH
from support.plugin_tools import COMMANDS

PLACES = {
    "slurm_conf": [*COMMANDS, "slurmctld", "libslurm"],
    "slurm_conf_get_nodename": [*COMMANDS, "libslurm"],
    "slurm_xfree": [*COMMANDS, "slurmctld", "libslurm"],
    "slurm_job_state_string": ["libslurm"],
    "sbopt": ["sbatch"],
    "saopt": ["salloc"],
    "opt": COMMANDS,
    "error_exit": COMMANDS,
    "spank_option_table_create": COMMANDS,
    "spank_option_table_destroy": COMMANDS,
    "slurm_option_table_create": COMMANDS,
    "slurm_option_table_destroy": COMMANDS,
    "slurm_process_option_or_exit": COMMANDS,
    "slurm_option_reset": COMMANDS,
    "slurm_option_get_next_set": COMMANDS,
    "slurm_option_get_argv_str": ["salloc"],
    "get_extra_conf_path": ["slurmctld"],
    "slurm_xstrdup": ["slurmctld"],
    "slurm_xrecalloc": ["slurmctld"],
    "slurm_parse_time": ["slurmctld"],
    "copy_job_record_to_job_desc": ["slurmctld"],
    "slurm_free_job_desc_msg": ["slurmctld"],
    "validate_operator": ["slurmctld"],
    "assoc_mgr_fill_in_assoc": ["slurmctld"],
    "assoc_mgr_fill_in_qos": ["slurmctld"],
    "assoc_mgr_get_default_qos_info": ["slurmctld"],
}
REASON_NAMERS = {"slurm_job_reason_string", "slurm_job_state_reason_string"}
LUA_VERSION, LUA_KEYS = "plugin_version", ["_job_desc", "_job_rec_ptr"]


def libraries_of(program: str | Path) -> list[str]:
    return re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", program], text=True))


def exported_by(*files: str | Path) -> set[str]:
    listed = subprocess.check_output(["nm", "--dynamic", "--defined-only", *files], text=True)
    return set(re.findall(r"^\w+ \w (\w+)", listed, re.MULTILINE))


@functools.cache
def visible_in(place: str) -> set[str]:
    """What dlsym can find in one of Slurm's programs, or in the libslurm that spolicy opens."""
    if place == "libslurm":
        linked = libraries_of(built("submit_counts"))
        return exported_by(*(each for each in linked if "/libslurm." in each))
    program = shutil.which(place, path=PATH)
    assert program, f"{place} is not installed"
    return exported_by(program, *libraries_of(program))


@pytest.mark.parametrize("symbol", PLACES)
def test_slurm_exports_the_private_symbol(symbol: str) -> None:
    lacking = [place for place in PLACES[symbol] if symbol not in visible_in(place)]
    assert not lacking, f"{symbol} is no longer exported by {lacking}"


@pytest.mark.parametrize("symbol", ["sbopt", "saopt"])
def test_only_one_command_exports_the_symbol_that_identifies_it(symbol: str) -> None:
    assert [command for command in COMMANDS if symbol in visible_in(command)] == PLACES[symbol]


def test_libslurm_names_a_jobs_reason_under_one_of_two_symbols() -> None:
    assert REASON_NAMERS & visible_in("libslurm")


def test_job_submit_lua_has_its_version_and_its_metatable_keys(cluster: Cluster) -> None:
    shown = cluster.admin.run("scontrol show config", check=True).stdout
    [folder] = re.findall(r"^PluginDir\s*= (\S+)", shown, re.MULTILINE)
    plugin = Path(folder) / "job_submit_lua.so"
    assert LUA_VERSION in exported_by(plugin), f"{plugin} no longer exports {LUA_VERSION}"
    # A key is also the end of some longer strings, so it must follow a NUL.
    for key in LUA_KEYS:
        assert f"\0{key}\0".encode() in plugin.read_bytes(), f"{plugin} no longer has {key}"


def test_every_private_symbol_is_tested_here() -> None:
    source = (CHECKOUT / "spank/host/slurm/private_symbols.cpp").read_text()
    assert set(re.findall(r'"(\w+)"', source)) == {*PLACES, *REASON_NAMERS, LUA_VERSION, *LUA_KEYS}
