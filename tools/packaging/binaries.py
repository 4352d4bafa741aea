"""Copies built programs and the SDK's libraries, so that they run wherever they are put."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

# Compiled into the programs, so no library file leads to them.
HEADER_ONLY_PACKAGES = {"cli11", "libboost-headers", "nlohmann_json"}
SYSTEM_TERMINFO = b"/etc/terminfo:/lib/terminfo:/usr/share/terminfo"
# Where OpenSSL will look for its optional configuration: a place that only root can write.
NEUTRAL_PREFIX = b"/opt/inkwell"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def version() -> str:
    return str(re.findall(r"\d+\.\d+\.\d+", Path("base/version.h").read_text())[0])


def prefix_of(binary: Path) -> Path:
    """The SDK that it was linked against."""
    return Path(output_of("patchelf", "--print-rpath", binary).split(":")[0]).parent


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
    mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    return entry.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)


def write_tarball(tree: Path, product: str, directory: Path) -> Path:
    name = f"{product}-{version()}-linux-{output_of('uname', '-m')}"
    directory.mkdir(parents=True, exist_ok=True)
    partial = directory / f"{name}.partial"
    with tarfile.open(partial, "w:gz", compresslevel=6) as archive:
        archive.add(tree, name, filter=owned_by_root)
    return partial.replace(directory / f"{name}.tar.gz")
