"""Signals, forks and other libraries. Each test has a Python of its own."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import textwrap

import pytest
from daemons import ENDLESS


def start(daemon, code):
    opening = f"import os, inkwell\ndb = inkwell.connect({daemon.address!r}, timeout=None)\n"
    return subprocess.Popen(
        [sys.executable, "-u", "-c", opening + textwrap.dedent(code)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def output_of(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return output.split()


@pytest.mark.parametrize("frozen", [False, True])
def test_ctrl_c_stops_a_statement(daemon, db, frozen):
    process = start(daemon, f"""
        try:
            db.execute("{ENDLESS} SELECT count(*) FROM n")
        except KeyboardInterrupt:
            print("interrupted")
        input()
        print(*db.execute("SELECT 42").fetchone())
    """)  # fmt: skip
    daemon.await_activity("RECURSIVE")
    if frozen:
        daemon.freeze()
    process.send_signal(signal.SIGINT)
    assert process.stdout.readline() == "interrupted\n"
    if frozen:
        daemon.start()
    assert "RECURSIVE" not in str(daemon.activity())
    process.stdin.write("\n")
    assert output_of(process) == ["42"]


def test_ctrl_c_ends_a_subscription(daemon, db):
    process = start(daemon, """
        try:
            next(db.subscribe("charts"))
        except KeyboardInterrupt:
            print("interrupted")
    """)  # fmt: skip
    while "charts" not in daemon.command("outbox", "consumers"):
        pass
    process.send_signal(signal.SIGINT)
    assert output_of(process) == ["interrupted"]


def test_a_child_uses_its_parents_connection_but_not_its_transaction(daemon, db, tags):
    process = start(daemon, """
        db.execute("INSERT INTO item (tag) VALUES ('parent')")
        if os.fork() == 0:
            try:
                db.commit()
            except inkwell.Error as error:
                print(error.reason)
            db.rollback()
            print(*db.execute("SELECT count(*) FROM item").fetchone())
        else:
            print(os.wait()[1])
            db.commit()
    """)  # fmt: skip
    assert output_of(process) == ["TRANSACTION_FAILED", "0", "0"]
    assert tags() == ["parent"]


def test_a_child_is_told_when_its_parent_used_grpc(daemon, db):
    process = start(daemon, """
        db.run(inkwell.Transaction().emit(inkwell.Envelope("1", "t")))
        next(db.subscribe("charts"))
        if os.fork() == 0:
            try:
                next(db.subscribe("charts"))
            except inkwell.Error as error:
                print(error.reason, *db.execute("SELECT 42").fetchone())
        else:
            print(os.wait()[1])
    """)  # fmt: skip
    assert output_of(process) == ["USED_BEFORE_FORK", "42", "0"]


def test_a_program_may_end_while_its_threads_wait(daemon, db):
    process = start(daemon, f"""
        import threading
        endless = "{ENDLESS} SELECT count(*) FROM n"
        for work in lambda: db.execute(endless), db.subscribe("a").__next__:
            threading.Thread(target=work, daemon=True).start()
        input()
    """)  # fmt: skip
    daemon.await_activity("RECURSIVE")
    process.stdin.write("\n")
    assert output_of(process) == []


def test_a_preforking_web_server_works(daemon, db, tags):
    (daemon.directory / "site_of_test.py").write_text(textwrap.dedent(f"""
        import inkwell, uuid
        db = inkwell.connect({daemon.address!r})
        def app(environment, respond):
            with db:
                db.execute("INSERT INTO item (tag) VALUES (?)", (uuid.uuid4(),))
            respond("200 OK", [])
            return []
    """))  # fmt: skip
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [
            "--preload",
            "--workers=3",
            "--max-requests=2",
            f"--bind=fd://{listener.fileno()}",
        ]
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "site_of_test:app"],
            cwd=daemon.directory,
            env=os.environ | {"HOME": str(daemon.directory)},
            pass_fds=[listener.fileno()],
        )
        try:
            for _ in range(10):
                client = http.client.HTTPConnection(*listener.getsockname())
                client.request("GET", "/")
                assert client.getresponse().status == 200
        finally:
            server.terminate()
            server.wait()
    assert len(tags()) == 10
