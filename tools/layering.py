"""Checks the product's #includes against the "Layout" table of docs/internals/architecture.md.

Usage: layering.py ROOT
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

TABLE = "docs/internals/architecture.md"
MESSAGES = "inkwell/"  # Where the headers that are generated from proto/ appear.
GRPC = "gRPC"
GRPC_INTERNAL = "grpc::internal"

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
GRPC_HEADER = re.compile(r"(grpc|grpcpp|grpc\+\+)/(?!.*\.pb\.h$)|.*\.grpc\.pb\.h$")


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Row:
    patterns: tuple[str, ...]  # A folder ends with a slash, and does not cover its subfolders.
    uses: frozenset[str]  # Patterns of other rows, GRPC and GRPC_INTERNAL.


def names_in(cell: str) -> list[str]:
    return [name.strip(" `") for name in cell.split(",") if name.strip()]


def read_rows(page: str) -> list[Row]:
    section = page.partition("\n## Layout\n")[2].partition("\n## ")[0]
    lines = [line.split("|") for line in section.splitlines() if line.startswith("|")][2:]
    if not lines:
        raise TableError('there is no table under "Layout"')
    return [Row(tuple(names_in(cells[1])), frozenset(names_in(cells[-2]))) for cells in lines]


class Layout:
    def __init__(self, rows: list[Row]) -> None:
        self._rows = {pattern: row for row in rows for pattern in row.patterns}
        self.top_folders = {pattern.partition("/")[0] for pattern in self._rows}
        direct = {row: self._used_by(row) for row in rows}
        self._reach: dict[Row, set[Row]] = {}
        try:
            for row in graphlib.TopologicalSorter(direct).static_order():
                self._reach[row] = {row}.union(*(self._reach[used] for used in direct[row]))
        except graphlib.CycleError as error:
            cycle = ", ".join(row.patterns[0] for row in error.args[1])
            raise TableError(f"these rows use each other: {cycle}") from None

    def _used_by(self, row: Row) -> set[Row]:
        names = row.uses - {GRPC, GRPC_INTERNAL}
        if unknown := names - self._rows.keys():
            raise TableError(f"{row.patterns[0]} uses {min(unknown)}, which has no row")
        return {self._rows[name] for name in names}

    def row_of(self, file: str) -> Row | None:
        path = PurePosixPath(file)
        patterns = (file, f"{path.parent}/{path.stem}.*", f"{path.parent}/")
        return next((self._rows[each] for each in patterns if each in self._rows), None)

    def may_include(self, row: Row, header: str) -> bool:
        if GRPC_HEADER.match(header):
            return GRPC in row.uses
        if header.startswith(MESSAGES):
            return self._rows["proto/"] in self._reach[row]
        return self.row_of(header) in self._reach[row]


def faults_in(root: Path, file: str, layout: Layout) -> Iterator[str]:
    row = layout.row_of(file)
    if row is None:
        yield f"{file}: its folder has no row"
        return
    for number, line in enumerate((root / file).read_text("utf-8").splitlines(), 1):
        if GRPC_INTERNAL in line.partition("//")[0] and GRPC_INTERNAL not in row.uses:
            yield f"{file}:{number}: {row.patterns[0]} may not use {GRPC_INTERNAL}"
        if not (include := INCLUDE.match(line)):
            continue
        header = include[1]
        if (root / file).parent.joinpath(header).exists():
            yield f"{file}:{number}: name {header} by its path from the root"
            continue
        is_ours = (root / header).exists() or header.startswith(MESSAGES)
        if (is_ours or GRPC_HEADER.match(header)) and not layout.may_include(row, header):
            yield f"{file}:{number}: {row.patterns[0]} may not include {header}"


def find_faults(root: Path) -> list[str]:
    try:
        layout = Layout(read_rows((root / TABLE).read_text("utf-8")))
    except TableError as error:
        return [f"{TABLE}: {error}"]
    files = sorted(
        path.relative_to(root).as_posix()
        for folder in layout.top_folders
        for path in (root / folder).rglob("*")
        if path.suffix in (".cc", ".h")
    )
    return [fault for file in files for fault in faults_in(root, file, layout)]


if __name__ == "__main__":
    if faults := find_faults(Path(sys.argv[1])):
        sys.exit("\n".join([*faults, f'See "Layout" in {TABLE}.']))
