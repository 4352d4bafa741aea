"""Offers nanobind and Python's headers, from the conda environment at $INKWELL_PYTHON."""

_BUILD = """
cc_library(
    name = "nanobind",
    srcs = ["nanobind/src/nb_combined.cpp"],
    copts = ["-w", "-fno-strict-aliasing"],
    defines = ["Py_LIMITED_API=0x030C0000"],
    includes = ["include", "nanobind/include", "nanobind/ext/robin_map/include"],
    textual_hdrs = glob(["include/**", "nanobind/include/**", "nanobind/ext/**", "nanobind/src/*"]),
    visibility = ["//visibility:public"],
)
"""

def _python_impl(ctx):
    prefix = ctx.getenv("INKWELL_PYTHON", "")
    if not ctx.path(prefix + "/.complete").exists:
        fail("The Python environment is not installed: run ./dev test or ./dev package")
    ctx.symlink(prefix + "/include/python3.13", "include")
    ctx.symlink(prefix + "/lib/python3.13/site-packages/nanobind", "nanobind")
    ctx.file("BUILD.bazel", _BUILD)

python = repository_rule(implementation = _python_impl)
