"""The tarball, run under chroot, where the toolchain is out of reach."""

import os
import pty
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from image import Image
from support import COMMAND, DAEMON, EXTENSION, ProcessTest, examples_of


class PackageTest(ProcessTest):
    @classmethod
    def setUpClass(cls):
        dist = cls.enterClassContext(tempfile.TemporaryDirectory())
        command = [sys.executable, "tools/packaging/tarball.py", DAEMON, COMMAND, EXTENSION, dist]
        cls.tarball = subprocess.check_output(command, text=True).strip()

    def image(self, **options):
        probe = ["true"] if os.geteuid() == 0 else ["unshare", "--map-user=1", "--root=/", "true"]
        if self.attempt(*probe).returncode != 0:
            self.skipTest("chroot needs root or user namespaces")
        return Image(self.tarball, self.directory / "root", **options)

    def test_it_holds_the_protos_unit_and_licences_and_never_names_the_toolchain(self):
        with tarfile.open(self.tarball) as archive:
            files = {
                entry.name.partition("/")[2]: archive.extractfile(entry).read()
                for entry in archive
                if entry.isfile()
            }
        self.assertIn("proto/inkwell/v1/database.proto", files.keys())
        self.assertIn("systemd/inkwell@.service", files.keys())
        self.assertIn(b"Apache License", files["licenses/libgrpc/LICENSE"])
        self.assertIn(b"libsqlite", files["licenses/INDEX"])
        sdk = Path(self.succeed("patchelf", "--print-rpath", DAEMON).split(":")[0]).parent
        self.assertEqual([name for name, data in files.items() if bytes(sdk) in data], [])

    def test_unpacked_anywhere_it_runs_the_readme_example(self):
        image = self.image(home="/some where/else")
        self.await_log(self.spawn(*image.command("/some where/else/bin/inkwelld")), "serving")
        inkwell = image.command("/some where/else/bin/inkwell")
        (self.directory / "inkwell.sock").symlink_to(image.path("/run/inkwell/inkwell.sock"))
        script = "".join(examples_of("README.md")).replace("inkwell", shlex.join(inkwell))
        self.assertIn("2  0.30", self.succeed("bash", "-euc", script))

    def test_the_extension_loads_from_where_it_is_unpacked(self):
        image = self.image()
        day = "SELECT instant_date('2027-07-01T03:30:00Z', 'America/New_York')"
        load = f".load {image.path('/opt/inkwell/lib/inkwell_exact')}"
        self.assertEqual(self.succeed("sqlite3", ":memory:", load, day), "2027-06-30\n")

    def test_the_image_is_healthy_only_while_its_daemon_serves(self):
        image = self.image()
        daemon = self.spawn(*image.command(*image.entrypoint))
        self.await_log(daemon, "serving")
        self.succeed(*image.command(*image.health_check))
        self.assertNotEqual(image.path(image.variables["INKWELL_DATABASE"]).stat().st_uid, 0)
        daemon.terminate()
        self.assertEqual(daemon.wait(), 0)
        self.assertEqual(self.attempt(*image.command(*image.health_check)).returncode, 1)

    def test_the_command_trusts_the_authorities_of_the_system(self):
        image = self.image()
        self.make_certificate(self.directory)
        token = self.succeed(
            COMMAND, "token", "create", "test", "--role", "read", "--token-file", "tokens"
        )
        for name in ("server.pem", "server.key", "tokens"):
            image.add(self.directory / name, name)
            image.give_to_user(image.path(name))
        flags = (
            "--listen 127.0.0.1:0 --token-file tokens --tls-cert server.pem --tls-key server.key"
        )
        address = self.await_tcp_address(self.spawn(*image.command("inkwelld", *flags.split())))
        query = image.command(
            *image.health_check, "--tls", INKWELL_ADDRESS=address, INKWELL_TOKEN=token
        )
        self.assertEqual(self.attempt(*query).returncode, 1)
        image.add(self.directory / "server.pem", "/etc/ssl/certs/ca-certificates.crt")
        self.succeed(*query)

    def test_the_shell_finds_the_terminfo_of_the_system(self):
        image = self.image()

        def complaints():
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            command = image.command("inkwell", "shell", TERM="xterm")
            shell = self.spawn(*command, stdin=terminal, stdout=terminal)
            os.write(keyboard, b".quit\n")
            return shell.communicate(timeout=60)[1]

        self.assertIn("dumb terminal", complaints())
        image.add(next(Path(sys.prefix).glob("share/terminfo/*/xterm")), "/lib/terminfo/x/xterm")
        self.assertNotIn("dumb terminal", complaints())
