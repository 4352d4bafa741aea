"""Offers the conda environment at $INKWELL_TEST_LIBRARIES, which the product does not need."""

_BUILD = """
package(default_visibility = ["//visibility:public"])

cc_library(
    name = "headers",
    hdrs = glob(["include/**"]),
    includes = ["include"],
    # Where both environments have a library, such as OpenSSL, it must be the SDK's.
    linkopts = ["-L{sdk}/lib", "-L{prefix}/lib", "-Wl,-rpath,{sdk}/lib:{prefix}/lib"],
)

cc_library(name = "gtest", linkopts = ["-lgmock_main", "-lgmock", "-lgtest"], deps = [":headers"])

cc_library(name = "libpq", linkopts = ["-lpq"], deps = [":headers"])
"""

def _test_libraries_impl(ctx):
    prefix = ctx.getenv("INKWELL_TEST_LIBRARIES", "")
    if not ctx.path(prefix + "/.complete").exists:
        fail("the test libraries are not installed: run ./dev test")
    for name in ["gtest", "gmock", "libpq-fe.h", "postgres_ext.h"]:
        ctx.symlink(prefix + "/include/" + name, "include/" + name)
    ctx.file("BUILD.bazel", _BUILD.format(prefix = prefix, sdk = ctx.getenv("INKWELL_SDK")))

test_libraries = repository_rule(implementation = _test_libraries_impl)
