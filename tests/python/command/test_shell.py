import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest


class Terminal:
    def __init__(self, command, pager):
        self.screen, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("4H", 20, 80, 0, 0))
        self.process = subprocess.Popen(
            [command.program, "shell", "--history", ""],
            **dict.fromkeys(["stdin", "stdout", "stderr"], other_end),
            cwd=command.daemon.directory,
            env={"TERM": "dumb", "PAGER": pager, "PATH": "/usr/bin:/bin"},
        )
        os.close(other_end)
        self.type("")

    def type(self, keys):
        """Gives what is shown up to the next prompt, once the editor has the terminal again."""
        os.write(self.screen, keys.encode())
        shown = b""
        while not shown.endswith(b"\ninkwell> "):
            shown += os.read(self.screen, 4096)
        while termios.tcgetattr(self.screen)[3] & termios.ICANON:
            pass
        return shown.decode().replace("\r", "")


@pytest.fixture
def terminal(db, command):
    opened = Terminal(command, pager="head -n 3 | sed s/^/paged:/")
    yield opened
    os.write(opened.screen, b".quit\n")
    assert opened.process.wait() == 0


def test_tab_completes_keywords_tables_columns_and_commands(terminal):
    terminal.type("INSERT INTO item VALUES (1, 'found');\n")
    assert "\nfound\n" in terminal.type("sele\t item.tag FROM ite\t WHERE tag\t > '';\n")
    assert "primary" in terminal.type(".desc\t item\n")
    terminal.type("CREATE TABLE wide (volume_traded); INSERT INTO wide VALUES (4242);\n")
    assert "4242\n" in terminal.type("SELECT vol\t FROM wide;\n")


def test_a_mistake_gets_a_caret_or_a_hint(terminal):
    assert "  SELECT 'é' FORM item;\n                  ^\n" in terminal.type(
        "SELECT 'é' FORM item;\n"
    )
    assert "use .tables" in terminal.type("\\d item\n")
    assert "use .quit" in terminal.type("\\q\n")
    assert "there is no command .imprt" in terminal.type(".imprt a b\n")


def test_wide_rows_and_long_results_fit_the_screen(terminal):
    assert "\na  1\nb  xxx" in terminal.type("SELECT 1 AS a, printf('%.90c', 'x') AS b, 3 AS c;\n")
    shown = terminal.type("SELECT value FROM generate_series(1, 1000000000);\n")
    assert shown.count("paged:") == 3 and "error" not in shown


def test_a_script_reads_writes_and_describes(daemon, db, command):
    (daemon.directory / "my rows.csv").write_text("Tag\na\n")
    (daemon.directory / "inner.sql").write_text(
        "BEGIN;\n.import 'my rows.csv' item\n.dump\nROLLBACK;"
    )
    assert "INSERT INTO \"item\" VALUES(1,'a');" in command("shell", stdin=".read inner.sql")
    script = ".import 'my rows.csv' item\n.mode csv\n.output Out.csv\n"
    script += "SELECT * FROM item;\n.output\n.mode line\n.indexes"
    assert (
        command("shell", stdin=script)
        == "1 row imported\nname   sqlite_autoindex_item_1\ntable  item\n"
    )
    assert (daemon.directory / "Out.csv").read_text() == "id,tag\n1,a\n"
    (daemon.directory / "loop.sql").write_text(".read loop.sql")
    assert "too deeply" in command.failure("shell", stdin=".read loop.sql")


def test_a_plan_is_a_tree(db, command):
    plan = command("sql", "EXPLAIN QUERY PLAN SELECT 1 UNION ALL SELECT id FROM item WHERE id = 1")
    assert plan == """\
QUERY PLAN
└─ COMPOUND QUERY
   ├─ LEFT-MOST SUBQUERY
   │  └─ SCAN CONSTANT ROW
   └─ UNION ALL
      └─ SEARCH item USING INTEGER PRIMARY KEY (rowid=?)
"""  # fmt: skip
