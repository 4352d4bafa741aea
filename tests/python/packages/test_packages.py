"""Uses the wheel and the C++ SDK outside the checkout, as their manuals say."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from daemons import REPOSITORY

DIST = REPOSITORY / ".artifacts/dist"
TOOLS = Path(os.environ["INKWELL_TOOLS"])


def blocks(page, language):
    text = (REPOSITORY / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def run(*command, cwd=None):
    clean = {"PATH": f"{TOOLS}:/usr/bin:/bin", "CXX": os.environ["CXX"]}
    return subprocess.check_output(command, cwd=cwd, env=clean, text=True)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The oldest Python that is supported, with only the wheel."""
    home = tmp_path_factory.mktemp("venv")
    run(TOOLS / "python", "-m", "venv", "--without-pip", home)
    pip = [TOOLS / "python", "-m", "pip", "--python", home / "bin/python"]
    run(*pip, "install", "--no-index", "--find-links", DIST, "inkwell")
    return home / "bin/python"


def test_the_manuals_worker_runs_from_the_wheel(daemon, python):
    program, output = blocks("guides/python.md", "python")[0], blocks("guides/python.md", "text")[0]
    assert run(python, "-c", program, cwd=daemon.directory) == output


def test_the_whole_manual_runs(daemon):
    program = "".join(blocks("guides/python.md", "python"))
    output = subprocess.check_output(["python", "-c", program], cwd=daemon.directory, text=True)
    assert output == "".join(blocks("guides/python.md", "text"))


@pytest.mark.parametrize("first", ["grpc, sqlite3, ssl", "inkwell"])
def test_the_wheel_keeps_to_itself(daemon, python, first):
    others = next(TOOLS.parent.glob("lib/python3.??/site-packages"))
    program = f"""if True:
        import ctypes, sys
        sys.path.append({str(others)!r})
        import {first}
        import grpc, sqlite3, ssl, inkwell
        with grpc.insecure_channel("unix:inkwell.sock") as channel:
            assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\\x08\\x01"
            db = inkwell.connect()
            db.run(inkwell.Transaction().emit(inkwell.Envelope("1", "over gRPC")))
            print(next(db.subscribe("a")).envelopes[0].type)
        print(sqlite3.connect("db").execute("SELECT count(*) > 0 FROM sqlite_schema").fetchone())
        maps = open("/proc/self/maps").read()
        print(ctypes.CDLL(None).getenv(b"GRPC_EXPERIMENTS"), "/sdk-" in maps)
    """
    assert run(python, "-c", program, cwd=daemon.directory) == "over gRPC\n(1,)\n0 False\n"


def test_cmake_builds_the_example_and_pkg_config_the_manuals_program(daemon):
    work = daemon.directory
    with tarfile.open(next(DIST.glob("inkwell-sdk-*.tar.gz"))) as archive:
        archive.extractall(work, filter="data")
    sdk = next(work.glob("inkwell-sdk-*"))
    shutil.copytree(REPOSITORY / "docs/example", work / "example")
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        "example",
        "-B",
        "build",
        f"-DCMAKE_PREFIX_PATH={sdk}",
        cwd=work,
    )
    run("cmake", "--build", "build", cwd=work)
    output = run("build/market_data", daemon.address, "example/migrations", cwd=work)
    assert output == blocks("example/README.md", "text")[0]

    (work / "main.cc").write_text(blocks("guides/cpp.md", "cpp")[0])
    pkg_config = Path(os.environ["CXX"]).with_name("pkg-config")
    options = run(pkg_config, "--cflags", "--libs", sdk / "lib/pkgconfig/inkwell.pc").split()
    run(os.environ["CXX"], "main.cc", *options, "-o", "main", cwd=work)
    assert run("./main", cwd=work) == "42\n"
