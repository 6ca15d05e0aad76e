"""spolicy install."""

import os
import stat

from harness import USER, Client, plugin_line
from support.spolicy_tools import spolicy, spolicy_json

TIME = '[[rule]]\nname = "time"\nrequire.--time = true\n'
QOS = '[[rule]]\nname = "qos"\nrequire.--qos = true\n'
LISTED = '[[rule]]\nname = "listed"\nrequire.user = { file = "users.txt" }\n'


def test_a_policy_is_live_at_once_and_can_be_rolled_back(client: Client) -> None:
    client.write_policy(QOS)
    client.write("new.toml", TIME, 0o600)
    result = spolicy_json(client, "install new.toml", 0, umask=0o077)
    assert (result["target"], result["changed"]) == (str(client.policy), True)
    assert stat.S_IMODE(client.policy.stat().st_mode) == 0o644
    assert "[time]" in client.run("sbatch --wrap true", user=USER).stderr

    assert not spolicy_json(client, "install new.toml", 0)["changed"]
    assert spolicy(client, f"install {result['previous']}").returncode == 0
    assert client.policy.read_text() == QOS
    assert (client.etc / "site-policy.toml.previous").read_text() == TIME
    assert not list(client.etc.glob(".*"))


def test_a_reader_keeps_the_whole_of_the_old_file(client: Client) -> None:
    client.write_policy(QOS)
    client.write("new.toml", TIME)
    with client.policy.open() as reader:
        assert spolicy(client, "install new.toml").returncode == 0
        assert reader.read() == QOS


def test_an_unsound_policy_changes_nothing(client: Client) -> None:
    before = sorted(os.listdir(client.etc))
    failing = TIME + '[[test]]\nrun = "srun true"\nrejected_by = []\n'
    for text, said in [
        ("[[rule", "new.toml:1:"),
        (failing, "new.toml:"),
        ("#" * (5 << 20), "4 MiB"),
    ]:
        client.write("new.toml", text)
        result = spolicy(client, "install new.toml")
        assert result.returncode == 1
        assert said in result.stdout
        assert (client.policy.read_text(), sorted(os.listdir(client.etc))) == ("", before)


def test_list_files_must_be_at_the_destination(client: Client) -> None:
    client.write("new.toml", LISTED)
    client.write("users.txt", "ada\n")
    result = spolicy(client, "install new.toml")
    assert result.returncode == 1
    assert "Copy that file into place first" in result.stdout
    (client.work / "users.txt").rename(client.etc / "users.txt")
    assert spolicy(client, "install new.toml").returncode == 0


def test_says_why_it_cannot_write(client: Client) -> None:
    client.write("new.toml", TIME)
    result = spolicy(client, "install new.toml", user=USER)
    assert result.returncode == 2
    assert f"cannot write in {client.etc}: Permission denied" in result.stderr


def test_a_link_stays_a_link(client: Client) -> None:
    real = client.write_etc("shared/policy.toml", QOS)
    client.policy.unlink()
    client.policy.symlink_to(real)
    client.write("new.toml", TIME)
    assert spolicy(client, "install new.toml").returncode == 0
    assert client.policy.is_symlink()
    assert real.read_text() == TIME


def test_a_file_for_a_policy_folder_is_checked_with_the_others(client: Client) -> None:
    folder = client.write_etc("policy.d/a.toml", TIME).parent
    client.write_plugstack(plugin_line(f"policy={folder}"))
    client.write("b.toml", TIME)
    assert spolicy(client, "install b.toml").returncode == 1
    client.write("b.toml", QOS)
    assert spolicy_json(client, "install b.toml", 0)["rules"] == 2
    assert sorted(os.listdir(folder)) == ["a.toml", "b.toml"]


def test_a_folder_replaces_a_folder_whole(client: Client) -> None:
    folder = client.write_etc("policy.d/old.toml", TIME).parent
    client.write("draft/new.toml", LISTED)
    client.write("draft/users.txt", "ada\n", 0o600)
    client.write("draft/.git/HEAD", "")
    assert spolicy(client, f"install draft --to {folder}/").returncode == 0
    assert sorted(os.listdir(folder)) == ["new.toml", "users.txt"]
    assert client.run(["cat", folder / "users.txt"], user=USER).stdout == "ada\n"
    assert spolicy(client, f"install {folder}.previous --to {folder}").returncode == 0
    assert os.listdir(folder) == ["old.toml"]


def test_a_folder_never_replaces_what_is_no_policy_folder(client: Client) -> None:
    client.write("draft/new.toml", TIME)
    other = client.write("notes/keep.txt", "").parent
    for target in (client.policy, client.etc, other, client.work / "draft/inner"):
        assert spolicy(client, f"install draft --to {target}").returncode == 2
    assert client.slurm_conf.exists()
    assert os.listdir(other) == ["keep.txt"]


def test_says_when_the_plugin_reads_another_policy(client: Client) -> None:
    client.write("new.toml", "")
    elsewhere = spolicy(client, f"install new.toml --to {client.etc}/other.toml")
    assert f"reads {client.policy}" in elsewhere.stderr
    assert spolicy(client, "install new.toml").stderr == ""
