#!/usr/bin/env python3
"""Runs tools/layering.py on small trees, with the real table."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PAGE = Path("docs/internals/architecture.md").read_text("utf-8")


def check(file, text, page=PAGE):
    """The exit code and the errors for a tree of `file` and the headers that it has in quotes."""
    headers = [name for name in re.findall(r'"(.*)"', text) if not name.endswith(".pb.h")]
    with tempfile.TemporaryDirectory() as root:
        files = dict.fromkeys(headers, "") | {file: text, "docs/internals/architecture.md": page}
        for name, content in files.items():
            path = Path(root, Path(file).parent if name.startswith("..") else "", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8")
        command = [sys.executable, "tools/layering.py", root]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


class LayeringTest(unittest.TestCase):
    def assert_fails(self, outcome, message):
        self.assertEqual(outcome[0], 1)
        self.assertIn(message, outcome[1])

    def test_what_the_table_allows_passes(self):
        for file, text in [
            ("storage/sql/a.cc", '#include "storage/sql/a.h"'),
            ("storage/sql/a.cc", '#include "storage/sqlite/connection.h"'),
            ("storage/sql/a.cc", '#include "inkwell/v1/database.pb.h"'),
            ("storage/scalars/a.h", '#include "storage/sqlite/cell.h"'),
            ("base/transport.cc", "#include <grpcpp/grpcpp.h>"),
            ("server/grpc/grpc_internals.cc", "grpc::internal::RpcMethod method;"),
        ]:
            with self.subTest(file=file, text=text):
                self.assertEqual(check(file, text), (0, ""))

    def test_any_other_include_fails_with_its_line(self):
        for file, header in [
            ("storage/sqlite/a.cc", '"storage/engine/engine.h"'),
            ("storage/scalars/a.h", '"storage/sqlite/connection.h"'),
            ("storage/engine/a.cc", '"server/calls/call.h"'),
            ("client/a.cc", '"storage/errors.h"'),
            ("client/cli/a.cc", '"storage/engine/engine.h"'),
            ("client/cli/a.cc", "<grpcpp/grpcpp.h>"),
            ("server/calls/a.cc", '"server/calls/handlers/methods.h"'),
            ("server/calls/a.cc", '"base/transport.h"'),
            ("server/calls/a.cc", '"tests/support/fixture.h"'),
            ("server/calls/handlers/a.cc", '"base/queue_events.h"'),
            ("server/calls/handlers/a.cc", '"inkwell/v1/database.grpc.pb.h"'),
            ("base/text.cc", "<grpc/grpc.h>"),
        ]:
            with self.subTest(file=file, header=header):
                self.assert_fails(
                    check(file, f"\n#include {header}"),
                    f"{file}:2: {Path(file).parent}/ may not include {header[1:-1]}",
                )

    def test_a_relative_path_is_no_way_around(self):
        outcome = check("storage/sqlite/a.cc", '#include "../engine/engine.h"')
        self.assert_fails(outcome, "by its path from the root")

    def test_the_internals_of_grpc_stay_in_one_place(self):
        outcome = check("server/grpc/port.cc", "grpc::internal::RpcMethod method;")
        self.assert_fails(outcome, "may not use grpc::internal")

    def test_a_new_folder_needs_a_row(self):
        self.assert_fails(check("storage/novel/a.cc", ""), "has no row")

    def test_a_broken_table_fails(self):
        for row, message in [
            ("| `base/` | | `storage/sql/` |", "use each other"),
            ("| `base/` | | `bass/` |", "bass/, which has no row"),
        ]:
            page = re.sub(r"(?m)^\| `base/` \|.*$", row, PAGE)
            self.assert_fails(check("base/a.cc", "", page), message)
        self.assert_fails(check("base/a.cc", "", "# Architecture"), "no table")


if __name__ == "__main__":
    unittest.main()
