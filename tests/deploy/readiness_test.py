"""What the daemon tells a service manager, played here by a socket of the test's own."""

import contextlib
import signal
import socket

from support import COMMAND, DAEMON, ProcessTest


class ReadinessTest(ProcessTest):
    def listen(self, address):
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(address)
        manager.settimeout(60)
        return manager

    def start(self, notify_socket, database="data.db", **variables):
        flags = ["--database", database, "--listen", "unix:inkwell.sock"]
        return self.spawn(DAEMON, *flags, env={"NOTIFY_SOCKET": notify_socket, **variables})

    def check_life_cycle(self, manager, daemon):
        self.assertEqual(manager.recv(100), b"READY=1")
        self.succeed(COMMAND, "sql", "SELECT 1")
        daemon.send_signal(signal.SIGHUP)
        self.succeed(COMMAND, "sql", "SELECT 1")
        daemon.terminate()
        self.assertEqual(manager.recv(100), b"STOPPING=1")
        self.assertEqual(daemon.wait(), 0)

    def test_a_socket_path_hears_ready_then_stopping(self):
        path = f"{self.directory}/notify"
        self.check_life_cycle(self.listen(path), self.start(path))

    def test_an_abstract_socket_hears_ready_then_stopping(self):
        self.check_life_cycle(self.listen(f"\0{self.directory}"), self.start(f"@{self.directory}"))

    def test_the_watchdog_is_fed_until_the_writer_halts(self):
        path = f"{self.directory}/notify"
        manager = self.listen(path)
        daemon = self.start(path, WATCHDOG_USEC="15000000")
        self.assertEqual(manager.recv(100), b"READY=1")
        self.assertEqual(manager.recv(100), b"WATCHDOG=1")
        (self.directory / "data.db").unlink()
        self.await_log(daemon, "WRITER_HALTED")
        # The daemon logs this in the same turn in which it would feed the watchdog.
        (self.directory / "inkwell.sock").unlink()
        self.await_log(daemon, "the socket .* was deleted")
        manager.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while True:
                manager.recv(100)
        manager.settimeout(60)
        daemon.send_signal(signal.SIGHUP)
        daemon.terminate()
        self.assertEqual(manager.recv(100), b"STOPPING=1")

    def test_a_daemon_that_cannot_start_is_never_ready(self):
        path = f"{self.directory}/notify"
        manager = self.listen(path)
        self.assertEqual(self.start(path, database="absent/data.db").wait(), 1)
        manager.setblocking(False)
        self.assertRaises(BlockingIOError, manager.recv, 100)

    def test_an_unusable_socket_is_logged_and_the_daemon_serves(self):
        for name, cause in [("absent", "No such file"), ("x" * 200, "too long")]:
            daemon = self.start(f"{self.directory}/{name}")
            self.await_log(daemon, f"cannot send READY=1 .*{cause}")
            self.succeed(COMMAND, "sql", "SELECT 1")
            daemon.terminate()
            self.assertEqual(daemon.wait(), 0)
