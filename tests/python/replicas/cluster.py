"""Litestream, an S3 store on loopback, and the shipped scripts around real daemons."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import yaml
from daemons import REPOSITORY, Daemon, eventually


def script_of(manifest, container):
    """What that container of a shipped manifest runs."""

    def search(node):
        if isinstance(node, dict) and node.get("name") == container and "command" in node:
            yield node["args"][0]
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                yield from search(child)

    text = (REPOSITORY / "deploy/kubernetes" / manifest).read_text()
    (script,) = search(list(yaml.safe_load_all(text)))
    return script


def commands_under(heading):
    """The first block of commands in that section of the manual."""
    page = (REPOSITORY / "docs/operations/replicas.md").read_text()
    return re.search(r"```sh\n(.*?)```", page.partition(f"\n## {heading}\n")[2], re.S)[1]


def shipped_configuration():
    return yaml.safe_load((REPOSITORY / "deploy/litestream/litestream.yml").read_text())


class Program:
    def __init__(self, script, folder, environment):
        self._arguments = ["sh", "-ec", script]
        self._options = {"cwd": folder, "env": environment, "stderr": subprocess.STDOUT}
        self._process = None

    def start(self):
        self.kill()
        self._process = subprocess.Popen(self._arguments, **self._options)
        return self

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def stop(self):
        self._process.terminate()
        assert self._process.wait() == 0

    def running(self):
        return self._process.poll() is None


class Cluster:
    """With LITESTREAM set to the path of another version, it uses that one."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="inkwell")
        self.folder = Path(self._folder.name)
        self._parts = []
        (self.folder / "store/bucket").mkdir(parents=True)
        litestream = os.environ.get("LITESTREAM", f"{os.environ['INKWELL_TOOLS']}/litestream")
        (self.folder / "litestream").symlink_to(shutil.which(litestream))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._endpoint = f"127.0.0.1:{free.getsockname()[1]}"
        programs = [self.folder, os.environ["INKWELL_STORES"]]
        programs += [REPOSITORY / "bazel-bin" / folder for folder in ("client", "server")]
        self.environment = {
            "PATH": ":".join([*map(str, programs), os.defpath]),
            "HOME": str(self.folder),
            "LITESTREAM_REPLICA_URL": f"s3://bucket/db?endpoint=http://{self._endpoint}&region=test",
            "AWS_ACCESS_KEY_ID": "minioadmin",
            "AWS_SECRET_ACCESS_KEY": "minioadmin",
            "AWS_EC2_METADATA_DISABLED": "true",
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        self.store = self.program(f"exec minio server --quiet --address {self._endpoint} store")
        self.start_store()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for part in reversed(self._parts):
            part.kill()
        self._folder.cleanup()

    def program(self, script, folder=None, **variables):
        self._parts.append(Program(script, folder or self.folder, self.environment | variables))
        return self._parts[-1]

    def run(self, script, folder=None, **variables):
        """Gives the exit code."""
        environment = self.environment | variables
        return subprocess.call(["sh", "-ec", script], cwd=folder or self.folder, env=environment)

    def start_store(self):
        def ready():
            try:
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                return direct.open(f"http://{self._endpoint}/minio/health/cluster")
            except OSError:
                return False

        self.store.start()
        eventually(ready)

    def replicate(self, primary, **changes):
        """`changes` are for the database's part of the shipped configuration."""
        configuration = shipped_configuration()
        configuration["dbs"][0] |= {name.replace("_", "-"): to for name, to in changes.items()}
        (self.folder / "litestream.yml").write_text(yaml.dump(configuration))
        script = "exec litestream replicate -config litestream.yml"
        return self.program(script, INKWELL_DATABASE=str(primary.database)).start()

    def restore(self):
        """Gives a new file, or None if there is nothing to restore."""
        file = Path(tempfile.mkdtemp(dir=self.folder), "restored.db")
        failed = self.run(f'litestream restore -o {file} "$LITESTREAM_REPLICA_URL"')
        return None if failed else file

    def follower(self):
        """A daemon, and the Litestream that keeps its copy."""
        daemon = Daemon(start=False)
        self._parts.append(daemon)
        daemon.database = daemon.directory / "copy.db"
        follow = self.program(script_of("replicas.yaml", "follow"), daemon.directory).start()
        eventually((daemon.directory / "copy.db-txid").exists)
        daemon.start("--read-only", "--follow")
        return daemon, follow
