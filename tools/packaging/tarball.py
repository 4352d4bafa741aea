"""Packs the built programs and what they need into a tarball that runs wherever it is unpacked.

Usage, from the root of the sources: package.py DAEMON COMMAND EXTENSION OUTPUT_DIRECTORY
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable
from pathlib import Path

# Compiled into the programs, so no library file leads to them.
HEADER_ONLY_PACKAGES = {"cli11", "libboost-headers", "nlohmann_json"}
SYSTEM_TERMINFO = b"/etc/terminfo:/lib/terminfo:/usr/share/terminfo"
# Where OpenSSL will look for its optional configuration: a place that only root can write.
NEUTRAL_PREFIX = b"/opt/inkwell"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def libraries_of(programs: Iterable[Path], sdk: Path) -> dict[str, Path]:
    """The files that the programs load from the SDK, by the name that they ask for."""
    loaded = re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", *programs))
    files = {name: Path(path).resolve() for name, path in loaded}
    return {name: file for name, file in files.items() if file.is_relative_to(sdk)}


def without_prefix(binary: bytes, prefix: bytes) -> bytes:
    """Rewrites the C strings that name the SDK, and moves no other byte."""

    def rewrite(match: re.Match[bytes]) -> bytes:
        text = match[0].rstrip(b"\0").replace(prefix + b"/share/terminfo", SYSTEM_TERMINFO)
        text = text.replace(prefix, NEUTRAL_PREFIX)
        # A longer string fits in the padding that conda leaves after a prefix.
        if len(text) >= len(match[0]):
            sys.exit(f"No room to rewrite {match[0]!r}; use a longer INKWELL_CACHE.")
        return text.ljust(len(match[0]), b"\0")

    return re.sub(re.escape(prefix) + rb"[^\0]*\0+", rewrite, binary)


def with_system_terminfo_layout(binary: bytes) -> bytes:
    """conda's ncurses reads 78/xterm where Linux systems have x/xterm."""
    by_code = b"%s/./%02x/%s\0"
    return binary.replace(by_code, b"%s/%c/%s".ljust(len(by_code), b"\0"))


def install_binary(source: Path, target: Path, run_path: str, prefix: Path) -> None:
    binary = without_prefix(source.read_bytes(), bytes(prefix))
    if target.name.startswith("libtinfo"):
        binary = with_system_terminfo_layout(binary)
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(binary)
    target.chmod(0o755)
    subprocess.check_call(["patchelf", "--force-rpath", "--set-rpath", run_path, target])


def install_licences(libraries: Iterable[Path], sdk: Path, target: Path) -> None:
    """Copies the licences of the conda packages that own `libraries`, and lists those packages."""
    shipped = {str(library.relative_to(sdk)) for library in libraries}
    index = []
    target.mkdir()
    for path in sorted(sdk.glob("conda-meta/*.json")):
        record = json.loads(path.read_bytes())
        name = record["name"]
        if shipped.isdisjoint(record["files"]) and name not in HEADER_ONLY_PACKAGES:
            continue
        index.append(f"{name} {record['version']}: {record['license']}\n")
        info = Path(record["extracted_package_dir"], "info")
        if not info.is_dir():
            sys.exit(f"The licence of {name} was in {info}. Delete {sdk} to install it again.")
        if (info / "licenses").is_dir():
            shutil.copytree(info / "licenses", target / name)
        for file in record["files"]:
            if file.startswith("share/licenses/"):
                (target / name).mkdir(exist_ok=True)
                shutil.copy(sdk / file, target / name)
    (target / "INDEX").write_text("".join(index))


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if entry.isdir() or entry.name.split("/")[1] in ("bin", "lib") else 0o644
    return entry.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)


def package(daemon: Path, command: Path, extension: Path, directory: Path) -> Path:
    prefix = Path(output_of("patchelf", "--print-rpath", daemon).split(":")[0]).parent
    sdk = prefix.resolve()
    version = output_of(daemon, "--version").split()[-1]
    name = f"inkwell-{version}-linux-{output_of('uname', '-m')}"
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
        shutil.copytree("deploy/systemd", tree / "systemd")

        directory.mkdir(parents=True, exist_ok=True)
        partial = directory / f"{name}.partial"
        with tarfile.open(partial, "w:gz", compresslevel=6) as archive:
            archive.add(tree, name, filter=owned_by_root)
    return partial.replace(directory / f"{name}.tar.gz")


if __name__ == "__main__":
    print(package(*map(Path, sys.argv[1:])))
