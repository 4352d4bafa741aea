"""The file tree of deploy/docker/Dockerfile, with only glibc in place of its base image."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

GLIBC = re.compile(r"/\S*/(?:ld-linux\S*|lib(?:c|dl|m|pthread|resolv|rt)\.so\.\d)(?= \()")


def instruction(name):
    text = Path("deploy/docker/Dockerfile").read_text().replace("\\\n", "")
    return re.search(rf"^{name} (.*)", text, re.MULTILINE)[1]


class Image:
    def __init__(self, tarball, root, home="/opt/inkwell"):
        self.root = root
        self.entrypoint = json.loads(instruction("ENTRYPOINT"))
        self.health_check = json.loads(instruction("HEALTHCHECK").partition("CMD")[2])
        self.user, self.group = map(int, instruction("USER").split(":"))
        self.variables = dict(pair.split("=") for pair in instruction("ENV").split())
        # The loader learns $ORIGIN from /proc, which a container has and this tree has not.
        self.variables["LD_ORIGIN_PATH"] = f"{home}/bin"

        self.path(home).mkdir(parents=True)
        subprocess.check_call(
            ["tar", "-xzf", tarball, "-C", self.path(home), "--strip-components=1"]
        )
        loaded = subprocess.check_output(["ldd", *self.path(home).glob("bin/*")], text=True)
        for library in set(GLIBC.findall(loaded)):
            self.add(library, library)
        # Stands in for the device, which only root could make.
        self.path("/dev").mkdir()
        self.path("/dev/urandom").write_bytes(os.urandom(4096))
        for volume in json.loads(instruction("VOLUME")):
            self.path(volume).mkdir(parents=True)
            self.give_to_user(self.path(volume))

    def path(self, inside):
        return self.root / inside.lstrip("/")

    def add(self, source, inside):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.path(inside))

    def give_to_user(self, path):
        if os.geteuid() == 0:
            os.chown(path, self.user, self.group)

    def command(self, *arguments, **variables):
        """The command line that runs `arguments` in the tree, as the image's user."""
        if os.geteuid() == 0:
            chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin:/sbin")
            enter = [chroot, f"--userspec={self.user}:{self.group}", str(self.root)]
        else:
            enter = [shutil.which("unshare"), f"--map-user={self.user}", f"--root={self.root}"]
        settings = [f"{name}={value}" for name, value in (self.variables | variables).items()]
        return ["env", "-i", *settings, *enter, *arguments]
