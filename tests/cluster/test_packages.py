"""`cmake --install` and the packages. Packages go into a throwaway copy of this machine."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import CHECKOUT, USER, Client, Cluster, Daemon, Result, slurm_release
from harness.build import BUILD

RELEASE = "{}.{:02}".format(*slurm_release())
NAME = f"spank-site-policy-slurm{RELEASE}"
DROP_IN = "/etc/slurm/plugstack.conf.d/zz-site-policy.conf"
POLICY = '[[rule]]\nname = "time"\nrequire.--time = true\n'
PROMISED = [
    "bin/spolicy",
    "lib/slurm/site_policy.so",
    "lib/slurm/site_policy_controller.so",
    "share/bash-completion/completions/spolicy",
    "share/man/man1/spolicy.1",
    "share/man/man5/site-policy.toml.5",
    "share/man/man8/spank-site-policy.8",
    "share/spank-site-policy/job_submit.lua",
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


DPKG = Manager("deb", "dpkg --install", "dpkg --remove")
# Debian's rpm knows none of the installed packages, and a plugin of it hides /tmp from scripts.
RPM = Manager("rpm", "rpm --upgrade --replacepkgs --nodeps --noplugins", "rpm --erase --nodeps")
each_manager = pytest.mark.parametrize("manager", [DPKG, RPM], ids=["deb", "rpm"])


def pack(build: Path, folder: Path, *options: str) -> dict[str, Path]:
    output_of("cpack", "--config", build / "CPackConfig.cmake", "-B", folder, *options)
    return {path.suffix[1:]: path for path in folder.glob("spank-site-policy*")}


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    if "CMAKE_INSTALL_PREFIX:PATH=/usr\n" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("the build's prefix is not /usr")
    return pack(BUILD, tmp_path_factory.mktemp("packages"))


class Machine:
    """A mount namespace in which changes to the system's folders last only as long as it does."""

    SET_UP = """
        mount -t tmpfs none layers
        for top in etc opt usr var root; do
          mkdir layers/$top layers/$top.w
          mount -t overlay none /$top -o lowerdir=/$top,upperdir=layers/$top,workdir=layers/$top.w
        done
        rm -rf /etc/slurm/* && mkdir -p /etc/slurm && touch ready && exec sleep 1h
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        (client.work / "layers").mkdir()
        self.holder = Daemon(
            ["unshare", "--mount", "sh", "-ec", self.SET_UP], client.work / "machine.log", {}
        )
        self.holder.wait_until((client.work / "ready").exists)

    def run(self, line: str, check: bool = True) -> Result:
        enter = ["nsenter", f"--target={self.holder.pid}", "--mount", "--root", "--wd"]
        return self.client.run([*enter, "sh", "-ec", line], check=check)

    def submit(self) -> Result:
        return self.run(f"runuser -u {USER} -- sbatch -H --wrap true", check=False)


@pytest.fixture
def machine(cluster: Cluster) -> Iterator[Machine]:
    made = Machine(cluster.client("include /etc/slurm/plugstack.conf.d/*.conf", policy=POLICY))
    yield made
    made.holder.kill()


def test_packages_name_and_require_the_slurm_release(packages: dict[str, Path]) -> None:
    year, month = slurm_release()
    after = f"{year}.{month + 1:02}"
    assert all(path.name.startswith(NAME) for path in packages.values())
    depends = output_of("dpkg-deb", "--field", packages["deb"], "Depends")
    assert f"slurm-client (>= {RELEASE})" in depends and f"slurm-client (<< {after})" in depends
    requires = output_of("rpm", "-qp", "--requires", packages["rpm"]).splitlines()
    assert f"slurm >= {RELEASE}" in requires and f"slurm < {after}" in requires


@each_manager
def test_package_from_install_to_removal(
    packages: dict[str, Path], machine: Machine, manager: Manager
) -> None:
    put_in = f"{manager.install} {packages[manager.suffix]}"
    machine.run(put_in)
    machine.run("cd /usr; ls " + " ".join(f"{name}*" for name in PROMISED))
    assert machine.submit().job_id

    policy = "/etc/slurm/site-policy.toml"
    machine.run(f"mv {machine.client.policy} {policy}")
    machine.run(f"sed -i 's,^#required.*so,& policy={policy},; s,^#required,required,' {DROP_IN}")
    assert "--time is required" in machine.submit().stderr

    machine.run(put_in)
    assert "--time is required" in machine.submit().stderr

    machine.run("echo 'required /usr/lib/slurm/site_policy.so' >/etc/slurm/plugstack.conf.d/a.conf")
    machine.run("echo 'required /opt/other/site_policy.so' >/etc/slurm/plugstack.conf")
    machine.run("cp /usr/share/spank-site-policy/job_submit.lua /etc/slurm")
    said = machine.run(f"{manager.remove} {NAME}").stdout
    assert "now off" in said and "job_submit.lua still calls" in said
    machine.run("test ! -e /usr/lib/slurm/site_policy.so")
    assert machine.submit().job_id
    assert machine.run(f"cat {policy}").stdout == POLICY
    assert machine.run("cat /etc/slurm/plugstack.conf").stdout.startswith("required")


def build_for_slurm_under(prefix: Path, number: str, build: Path) -> dict[str, Path]:
    """Packages for this Slurm's headers, copied to `prefix` and given another version number."""
    version = shutil.copytree("/usr/include/slurm", prefix / "include/slurm") / "slurm_version.h"
    version.write_text(re.sub(r"(?<=NUMBER )0x\w+", number, version.read_text()))
    quick = ["-DCMAKE_BUILD_TYPE=None", "-DBUILD_TESTING=OFF"]
    output_of("cmake", "-GNinja", "-S", CHECKOUT, "-B", build, f"-DSLURM_ROOT={prefix}", *quick)
    output_of("cmake", "--build", build)
    return pack(build, build / "packages")


@pytest.mark.full
def test_builds_for_two_releases_sit_side_by_side(machine: Machine, tmp_path: Path) -> None:
    built = {
        release: build_for_slurm_under(tmp_path / release, number, tmp_path / "build" / release)
        for release, number in [("24.05", "0x180500"), ("25.05", "0x190500")]
    }
    old, new = (tmp_path / release / "lib/slurm/site_policy.so" for release in built)
    for manager in (DPKG, RPM):
        for each in built.values():
            machine.run(f"{manager.install} {each[manager.suffix]}")
        assert old.exists() and new.exists()
        machine.run(f"{manager.remove} spank-site-policy-slurm24.05")
        assert new.exists() and not old.exists()
        machine.run(f"{manager.remove} spank-site-policy-slurm25.05")

    shutil.rmtree(tmp_path / "24.05/include")
    for manager in (DPKG, RPM):
        refused = machine.run(f"{manager.install} {built['24.05'][manager.suffix]}", check=False)
        assert refused.returncode != 0 and "needs Slurm 24.05" in refused.stderr
