"""A throwaway copy of this machine, to install packages in."""

from harness import USER, Client, Daemon, Result


class Machine:
    """A mount namespace in which changes to the system's folders last only as long as it does."""

    # The real machine may have the package. Its scripts would find the real machine's Slurm, so
    # they go first.
    SET_UP = """
        mount -t tmpfs none layers
        for top in etc opt usr var root; do
          mkdir layers/$top layers/$top.w
          mount -t overlay none /$top -o lowerdir=/$top,upperdir=layers/$top,workdir=layers/$top.w
        done
        rm -rf /etc/slurm/* /var/lib/spank-site-policy /var/lib/rpm /root/.rpmdb
        for list in /var/lib/dpkg/info/spank-site-policy*.list; do
          rm -f "${list%list}prerm"
          if [ -e "$list" ]; then dpkg --purge "$(basename "$list" .list)"; fi
        done
        mkdir -p /etc/slurm && touch ready && exec sleep 1h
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
