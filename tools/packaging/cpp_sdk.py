"""Packs the C++ library with its headers, the libraries it needs, and files for build systems.

Usage, from the root of the sources: cpp_sdk.py LIBRARY OUTPUT_DIRECTORY
"""

import shutil
import sys
import tempfile
from pathlib import Path

from binaries import (
    install_binary,
    install_licences,
    libraries_of,
    prefix_of,
    version,
    write_tarball,
)

OWN_HEADERS = [
    "client/*.h",
    *(
        f"base/{name}.h"
        for name in ("byte_buffer", "error", "packed_reader", "row_packer", "text", "version")
    ),
]
# The messages and statuses are part of the API, so a program must use these very versions.
SDK_HEADERS = ["absl", "google/protobuf"]
LINKED = ("libinkwell", "libprotobuf", "libabsl_", "libutf8_", "libstdc++")

# Abseil and protobuf were built with NDEBUG, and their headers do not link without it.
CMAKE = """\
get_filename_component(_inkwell "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
if(NOT TARGET Inkwell::client)
  add_library(Inkwell::client INTERFACE IMPORTED)
  target_compile_features(Inkwell::client INTERFACE cxx_std_23)
  target_compile_definitions(Inkwell::client INTERFACE NDEBUG PROTOBUF_USE_DLLS)
  target_include_directories(Inkwell::client INTERFACE "${{_inkwell}}/include")
  target_link_options(Inkwell::client INTERFACE "LINKER:--as-needed")
  foreach(_library {libraries})
    target_link_libraries(Inkwell::client INTERFACE "${{_inkwell}}/lib/${{_library}}")
  endforeach()
endif()
"""
PKG_CONFIG = """\
prefix=${{pcfiledir}}/../..

Name: inkwell
Description: The C++ client of Inkwell
Version: {version}
Cflags: -std=c++23 -DNDEBUG -DPROTOBUF_USE_DLLS -isystem ${{prefix}}/include
Libs: -L${{prefix}}/lib -Wl,-rpath,${{prefix}}/lib -Wl,--as-needed {libraries}
"""


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def package(library: Path, directory: Path) -> Path:
    prefix = prefix_of(library)
    sdk = prefix.resolve()
    libraries = libraries_of([library], sdk)
    with tempfile.TemporaryDirectory() as staging:
        tree = Path(staging)
        for soname, file in {library.name: library, **libraries}.items():
            install_binary(file, tree / "lib" / soname, "$ORIGIN", prefix)
        install_licences(libraries.values(), sdk, tree / "licenses")
        for header in (file for pattern in OWN_HEADERS for file in Path().glob(pattern)):
            write(tree / "include" / header, header.read_text())
        for header in Path("bazel-bin/proto/inkwell/v1").glob("*.pb.h"):
            if not header.name.endswith(".grpc.pb.h"):
                write(tree / "include/inkwell/v1" / header.name, header.read_text())
        for folder in SDK_HEADERS:
            shutil.copytree(sdk / "include" / folder, tree / "include" / folder)
        linked = [name for name in (library.name, *libraries) if name.startswith(LINKED)]
        write(
            tree / "lib/cmake/Inkwell/InkwellConfig.cmake", CMAKE.format(libraries=" ".join(linked))
        )
        options = " ".join(f"-l:{name}" for name in linked)
        write(
            tree / "lib/pkgconfig/inkwell.pc",
            PKG_CONFIG.format(version=version(), libraries=options),
        )
        return write_tarball(tree, "inkwell-sdk", directory)


if __name__ == "__main__":
    print(package(*map(Path, sys.argv[1:])))
