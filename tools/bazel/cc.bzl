"""C++ rules that compile the sources of a target as one translation unit.

Parsing the protobuf and gRPC headers takes longer than compiling most of our files, so this makes
the build and clang-tidy several times faster. In return, the file-local names of a target's sources
must differ.
"""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":test_variants.bzl", "test_variants")

def _unit(name, srcs):
    includes = ['#include "%s/%s"  // NOLINT' % (native.package_name(), src) for src in srcs]
    native.genrule(
        name = name + "_unit",
        outs = [name + ".unit.cc"],
        cmd = "cat > $@ <<'EOF'\n%s\nEOF" % "\n".join(includes),
    )
    return name + ".unit.cc"

def inkwell_library(name, srcs = [], **kwargs):
    cc_library(
        name = name,
        srcs = [_unit(name, srcs)] if srcs else [],
        textual_hdrs = srcs,
        **kwargs
    )

def _program(rule, name, srcs, deps, **kwargs):
    cc_library(name = name + "_sources", textual_hdrs = srcs)
    units = [src for src in srcs if src.endswith(".cc")]
    rule(name = name, srcs = [_unit(name, units)], deps = deps + [name + "_sources"], **kwargs)

def inkwell_binary(name, srcs, deps, **kwargs):
    _program(cc_binary, name, srcs, deps, **kwargs)

def inkwell_test(name, srcs, deps, variants = [], **kwargs):
    """A GoogleTest program. Its own code is not optimised, which halves the time to compile it.

    Args:
      name: of the test.
      srcs: its sources and headers.
      deps: what it needs besides GoogleTest.
      variants: other environments to run it in; see test_variants.bzl.
      **kwargs: for cc_test.
    """
    test_variants(name, variants, kwargs.get("tags", []))
    _program(cc_test, name, srcs, deps + ["@test_libraries//:gtest"], copts = ["-O0", "-U_FORTIFY_SOURCE"], **kwargs)
