"""Packs the built programs and what they need into a tarball that runs wherever it is unpacked.

Usage, from the root of the sources: tarball.py DAEMON COMMAND EXTENSION OUTPUT_DIRECTORY
"""

import shutil
import sys
import tempfile
from pathlib import Path

from binaries import install_binary, install_licences, libraries_of, prefix_of, write_tarball


def package(daemon: Path, command: Path, extension: Path, directory: Path) -> Path:
    prefix = prefix_of(daemon)
    sdk = prefix.resolve()
    libraries = libraries_of([daemon, command, extension], sdk)
    with tempfile.TemporaryDirectory() as staging:
        tree = Path(staging)
        for program in (daemon, command):
            install_binary(program, tree / "bin" / program.name, "$ORIGIN/../lib", prefix)
        for soname, library in libraries.items():
            install_binary(library, tree / "lib" / soname, "$ORIGIN", prefix)
        install_binary(extension, tree / "lib" / extension.name, "$ORIGIN", prefix)
        install_licences(libraries.values(), sdk, tree / "licenses")
        for source in Path("proto/inkwell").rglob("*.proto"):
            (tree / source.parent).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, tree / source)
        unwanted = shutil.ignore_patterns("BUILD.bazel")
        shutil.copytree("deploy", tree, ignore=unwanted, dirs_exist_ok=True)
        shutil.copytree("docs", tree / "docs", ignore=unwanted)
        for page in ("README.md", "CHANGELOG.md"):
            shutil.copyfile(page, tree / page)
        (tree / "deploy").symlink_to(".")  # For the manual's links.
        return write_tarball(tree, "inkwell", directory)


if __name__ == "__main__":
    print(package(*map(Path, sys.argv[1:])))
