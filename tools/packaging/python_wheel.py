"""Packs the Python driver, with every library that its extension needs, into a wheel.

Usage, from the root of the sources: python_wheel.py [--stage] EXTENSION OUTPUT_DIRECTORY
With --stage it only lays out links to the sources, which Python can import.
"""

import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from binaries import install_binary, install_licences, libraries_of, output_of, prefix_of, version

SOURCES = Path("client/python/inkwell")
METADATA = """\
Metadata-Version: 2.4
Name: inkwell
Version: {version}
Summary: The driver of Inkwell, a daemon that serves one SQLite file
Requires-Python: >=3.12
Provides-Extra: sqlalchemy
Requires-Dist: sqlalchemy[asyncio]>=2.1; extra == "sqlalchemy"
"""
ENTRY_POINTS = "[sqlalchemy.dialects]\ninkwell = inkwell.dialect:InkwellDialect\n"


def write_metadata(tree: Path) -> Path:
    info = tree / f"inkwell-{version()}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(METADATA.format(version=version()))
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    return info


def stage(extension: Path, tree: Path) -> None:
    shutil.rmtree(tree, ignore_errors=True)
    (tree / "inkwell").mkdir(parents=True)
    for source in [*SOURCES.iterdir(), extension]:
        (tree / "inkwell" / source.name).symlink_to(source.absolute())
    write_metadata(tree)


def weaken_unique_symbols(library: Path) -> None:
    """The loader shares a "unique" symbol with any other copy of the library, of any version."""
    dynamic_symbols, unique, weak = 11, 10, 2
    elf = bytearray(library.read_bytes())
    sections_at, section_size, sections = struct.unpack_from("<Q10xHH", elf, 0x28)
    for header in range(sections_at, sections_at + sections * section_size, section_size):
        kind, start, size = struct.unpack_from("<4xI16xQQ", elf, header)
        for info in range(start + 4, start + size, 24) if kind == dynamic_symbols else ():
            if elf[info] >> 4 == unique:
                elf[info] = weak << 4 | elf[info] & 0xF
    library.write_bytes(elf)


def install_privately(source: Path, target: Path, names: dict[str, str], prefix: Path) -> None:
    """Under new names, the libraries meet none that grpcio or the system brings."""
    install_binary(source, target, "$ORIGIN/../inkwell.libs", prefix)
    renames = [part for pair in names.items() for part in ("--replace-needed", *pair)]
    subprocess.check_call(["patchelf", "--set-soname", target.name, *renames, target])
    weaken_unique_symbols(target)


def platform_of(tree: Path) -> str:
    """Names the oldest glibc that has all that the binaries ask for."""
    binaries = b"".join(file.read_bytes() for file in tree.rglob("*.so*"))
    glibc = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binaries)))
    return f"manylinux_2_{glibc}_{output_of('uname', '-m')}"


def package(extension: Path, directory: Path) -> None:
    prefix = prefix_of(extension)
    libraries = libraries_of([extension], prefix.resolve())
    names = {soname: soname.replace("lib", "libinkwell-", 1) for soname in libraries}
    with tempfile.TemporaryDirectory() as staging:
        tree = Path(staging)
        shutil.copytree(SOURCES, tree / "inkwell", ignore=shutil.ignore_patterns("__pycache__"))
        install_privately(extension, tree / "inkwell" / extension.name, names, prefix)
        for soname, library in libraries.items():
            install_privately(library, tree / "inkwell.libs" / names[soname], names, prefix)
        info = write_metadata(tree)
        install_licences(libraries.values(), prefix.resolve(), info / "licenses")
        own = Path(sys.prefix).glob("lib/python3.*/site-packages/nanobind-*/licenses/LICENSE")
        shutil.copy(next(own), info / "licenses/nanobind")
        tag = f"cp312-abi3-{platform_of(tree)}"
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
        directory.mkdir(parents=True, exist_ok=True)
        subprocess.check_call([sys.executable, "-m", "wheel", "pack", tree, "-d", directory])


if __name__ == "__main__":
    (stage if sys.argv[1] == "--stage" else package)(*map(Path, sys.argv[-2:]))
