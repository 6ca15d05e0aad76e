"""`cmake --install` and the packages. Packages go into a throwaway copy of this machine."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import CHECKOUT, SLURM, Cluster, slurm_release
from harness.build import BUILD, slurm_conf_folder
from support.machine import Machine

RELEASE = "{}.{:02}".format(*slurm_release())
NAME = "spank-site-policy"
DROP_IN = slurm_conf_folder() / "plugstack.conf.d/zz-site-policy.conf"
POLICY = '[[rule]]\nname = "time"\nrequire.--time = true\n'
PROMISED = [
    "bin/spolicy",
    "lib/slurm/site_policy.so",
    "lib/slurm/site_policy_controller.so",
    "share/bash-completion/completions/spolicy",
    "share/man/man1/spolicy.1",
    "share/man/man5/site-policy.toml.5",
    "share/man/man7/spank-site-policy-guide.7",
    "share/man/man7/spank-site-policy-users.7",
    "share/man/man8/spank-site-policy.8",
    "share/spank-site-policy/job_submit.lua",
    "share/spank-site-policy/site-policy.schema.json",
    "share/spank-site-policy/site-policy.toml",
    *(
        f"share/spank-site-policy/recipes/{recipe.name}"
        for recipe in CHECKOUT.glob("conf/recipes/*.toml")
    ),
]


def output_of(*words: str | Path) -> str:
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done
    return done.stdout


def install(stage: Path, prefix: str) -> None:
    output_of("env", f"DESTDIR={stage}", "cmake", "--install", BUILD, "--prefix", prefix)


def test_install_follows_destdir_and_prefix(tmp_path: Path) -> None:
    install(tmp_path, "/opt/x")
    prefix = tmp_path / "opt/x"
    assert [name for name in PROMISED if not (prefix / name).is_file()] == []
    assert [path.name for path in tmp_path.iterdir()] == ["opt"]
    drop_in = (prefix / "etc/plugstack.conf.d/zz-site-policy.conf").read_text()
    assert "\n#required /opt/x/lib/slurm/site_policy.so" in drop_in
    assert all(line.startswith("#") for line in drop_in.splitlines())
    shim = (prefix / "share/spank-site-policy/job_submit.lua").read_text()
    assert "/opt/x/lib/slurm/site_policy_controller.so" in shim


def test_installing_again_keeps_the_drop_in(tmp_path: Path) -> None:
    install(tmp_path, "/usr")
    drop_in = Path(f"{tmp_path}{DROP_IN}")
    drop_in.write_text(drop_in.read_text().replace("#required", "required"))
    install(tmp_path, "/usr")
    assert "\nrequired /usr/lib/slurm/site_policy.so" in drop_in.read_text()


@pytest.mark.parametrize("page", [name for name in PROMISED if "/man/" in name])
def test_manual_page_passes_mandoc(page: str) -> None:
    assert output_of("mandoc", "-Tlint", BUILD / "man" / Path(page).name) == ""


@dataclass(frozen=True)
class Manager:
    suffix: str
    install: str
    remove: str
    version: str


DPKG = Manager("deb", "dpkg --install", "dpkg --remove", "dpkg-query --show")
APT = Manager("deb", "apt-get -y install", "apt-get -y remove", DPKG.version)
# Debian's rpm knows none of the installed packages, and a plugin of it hides /tmp from scripts.
RPM = Manager(
    "rpm",
    "rpm --upgrade --replacepkgs --nodeps --noplugins",
    "rpm --erase --nodeps --noplugins",
    "rpm --query",
)
each_manager = pytest.mark.parametrize("manager", [DPKG, RPM], ids=["deb", "rpm"])


QUICKLY = ["-DCPACK_DEBIAN_COMPRESSION_TYPE=gzip", "-DCPACK_RPM_COMPRESSION_TYPE=gzip"]


def pack(build: Path, folder: Path) -> dict[str, Path]:
    output_of("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, *QUICKLY)
    return {path.suffix[1:]: path for path in folder.glob("spank-site-policy*")}


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    if "CMAKE_INSTALL_PREFIX:PATH=/usr\n" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("the build's prefix is not /usr")
    return pack(BUILD, tmp_path_factory.mktemp("packages"))


@pytest.fixture
def machine(cluster: Cluster) -> Iterator[Machine]:
    made = Machine(cluster.client(policy=POLICY))
    yield made
    made.holder.kill()


def empty_rpm(folder: Path, name: str, version: str) -> Path:
    spec = folder / "empty.spec"
    fields = f"Name: {name}\nVersion: {version}\nRelease: 1\nSummary: none\nLicense: none\n"
    spec.write_text(fields + "%description\n%files\n")
    output_of("rpmbuild", "-bb", "--define", f"_topdir {folder}", spec)
    return next(folder.glob(f"RPMS/*/{name}-{version}-*.rpm"))


def test_the_deb_requires_the_slurm_release(packages: dict[str, Path]) -> None:
    assert all(f"slurm{RELEASE}" in path.name for path in packages.values())
    depends = output_of("dpkg-deb", "--field", packages["deb"], "Depends")
    year, month = slurm_release()
    assert f"slurm-client (>= {RELEASE})" in depends
    assert f"slurm-client (<< {year}.{month + 1:02})" in depends


@pytest.mark.parametrize("name", ["slurm", "slurm-ohpc"])
def test_the_rpm_takes_each_makers_slurm_of_its_release(
    packages: dict[str, Path], tmp_path: Path, name: str
) -> None:
    for version, fits in [(f"{RELEASE}.3", True), ("21.08.8", False), ("99.05.0", False)]:
        slurm = empty_rpm(tmp_path, name, version)
        words = ["rpm", f"--dbpath={tmp_path}/db", "--install", "--test", slurm, packages["rpm"]]
        lacking = subprocess.run(words, capture_output=True, text=True).stderr
        # This database knows of no other package, so it also lists each library.
        assert "lua-libs" in lacking and ("slurm-ohpc >=" in lacking) != fits, lacking


@each_manager
def test_package_from_install_to_removal(
    packages: dict[str, Path], machine: Machine, manager: Manager
) -> None:
    put_in = f"{manager.install} {packages[manager.suffix]}"
    machine.run(put_in)
    machine.run("cd /usr; ls " + " ".join(f"{name}*" for name in PROMISED))
    assert machine.submit().job_id

    machine.run("spolicy enable")
    assert "--time is required" in machine.submit().stderr
    machine.run(put_in)
    assert "--time is required" in machine.submit().stderr

    # The package manager knows none of these slurm.conf.
    line = "required /usr/lib/slurm/site_policy.so"
    machine.run(f"echo '{line}' >/etc/slurm/plugstack.conf.d/a.conf")
    machine.run("echo 'required /opt/other/site_policy.so' >/etc/slurm/plugstack.conf")
    machine.run("cp /usr/share/spank-site-policy/job_submit.lua /etc/slurm")
    machine.run(
        f"mkdir /opt/x; echo PlugStackConfig=/opt/y >/opt/x/slurm.conf; echo '{line}' >/opt/y"
    )
    machine.run("echo 'export SLURM_CONF=/opt/x/slurm.conf' >/etc/profile.d/zz-slurm.sh")
    said = machine.run(f"env -u SLURM_CONF {manager.remove} {NAME}").stdout
    assert "now off" in said and "job_submit.lua still calls" in said
    machine.run("test ! -e /usr/lib/slurm/site_policy.so")
    assert machine.submit().job_id
    assert machine.client.policy.read_text() == POLICY
    left = machine.run("grep -rh ^required /etc/slurm /opt/y").stdout
    assert left == "required /opt/other/site_policy.so\n"


@each_manager
def test_removal_fails_rather_than_leave_a_required_line(
    packages: dict[str, Path], machine: Machine, manager: Manager
) -> None:
    machine.run(f"{manager.install} {packages[manager.suffix]} && spolicy enable")
    machine.run(f"mount --bind -o ro {machine.client.etc} {machine.client.etc}")
    assert machine.run(f"{manager.remove} {NAME}", check=False).returncode != 0
    assert "--time is required" in machine.submit().stderr


def build_for_slurm_under(slurm: Path, prefix: Path, build: Path) -> dict[str, Path]:
    options = [f"-DSLURM_ROOT={slurm}", f"-DCMAKE_INSTALL_PREFIX={prefix}"]
    options += ["-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF"]
    output_of("cmake", "-GNinja", "-S", CHECKOUT, "-B", build, *options)
    output_of("cmake", "--build", build)
    return pack(build, build / "packages")


each_upgrader = pytest.mark.parametrize("manager", [APT, DPKG, RPM], ids=["apt", "dpkg", "rpm"])


@pytest.fixture(scope="module")
def renumbered(
    packages: dict[str, Path], tmp_path_factory: pytest.TempPathFactory
) -> dict[str, Path]:
    """The same build, with the version that the one for a later release would have."""
    config = (BUILD / "CPackConfig.cmake").read_text()
    folder = tmp_path_factory.mktemp("renumbered")
    (folder / "CPackConfig.cmake").write_text(config.replace(f"slurm{RELEASE}", "slurm99.05"))
    return pack(folder, folder / "packages")


@each_upgrader
def test_an_upgrade_keeps_the_policy_on(
    packages: dict[str, Path], renumbered: dict[str, Path], machine: Machine, manager: Manager
) -> None:
    first = machine.run(f"{manager.install} {packages[manager.suffix]} && spolicy enable")
    assert "restart it" not in first.stdout
    assert "restart it" in machine.run(f"{manager.install} {renumbered[manager.suffix]}").stdout
    assert "slurm99.05" in machine.run(f"{manager.version} {NAME}").stdout
    assert "--time is required" in machine.submit().stderr


@pytest.fixture(scope="module")
def later_slurm() -> Path:
    prefix = os.environ.get("SITE_POLICY_LATER_SLURM")
    if not prefix:
        pytest.skip("set SITE_POLICY_LATER_SLURM to the prefix of a later release of Slurm")
    return Path(prefix)


@pytest.fixture(scope="module")
def later_build(later_slurm: Path, tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    return build_for_slurm_under(later_slurm, Path("/usr"), tmp_path_factory.mktemp("later"))


@pytest.mark.full
@each_upgrader
def test_an_upgrade_to_a_real_later_release_keeps_the_policy_on(
    packages: dict[str, Path],
    later_slurm: Path,
    later_build: dict[str, Path],
    machine: Machine,
    manager: Manager,
) -> None:
    """The plugin refuses the job before sbatch asks the controller, which is of the old release."""
    later_sbatch = f"{later_slurm}/bin/sbatch -H --wrap true"
    machine.run(f"{manager.install} {packages[manager.suffix]} && spolicy enable")
    assert "--time is required" in machine.submit().stderr
    assert "Incompatible" in machine.run(later_sbatch, check=False).stderr
    machine.run(f"{manager.install} {later_build[manager.suffix]}")
    assert "--time is required" in machine.run(later_sbatch, check=False).stderr


@pytest.mark.full
def test_a_build_under_a_prefix_for_its_release_sits_beside_another(
    packages: dict[str, Path], machine: Machine, tmp_path: Path
) -> None:
    prefix = tmp_path / f"slurm-{RELEASE}"
    shutil.copytree(SLURM / "include/slurm", prefix / "include/slurm")
    beside = build_for_slurm_under(prefix, prefix, tmp_path / "build")
    for manager in (DPKG, RPM):
        machine.run(f"{manager.install} {packages[manager.suffix]} && spolicy enable")
        machine.run(f"{manager.install} {beside[manager.suffix]}")
        assert (prefix / "lib/slurm/site_policy.so").exists()
        machine.run(f"{manager.remove} {NAME}-slurm{RELEASE}")
        assert not (prefix / "lib/slurm/site_policy.so").exists()
        assert "--time is required" in machine.submit().stderr
        machine.run(f"{manager.remove} {NAME}")

    shutil.rmtree(prefix / "include")
    for manager in (DPKG, RPM):
        refused = machine.run(f"{manager.install} {beside[manager.suffix]}", check=False)
        assert refused.returncode != 0 and f"needs Slurm {RELEASE}" in refused.stderr
