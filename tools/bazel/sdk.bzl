"""Offers the libraries of the conda environment at $INKWELL_SDK as @sdk//:NAME."""

_LIBRARY = """
cc_library(name = "{name}", linkopts = {linkopts}, defines = {defines})
"""

def _pkg_config(ctx, sdk, option, packages):
    result = ctx.execute([sdk + "/bin/pkg-config", option] + packages)
    if result.return_code != 0:
        fail(result.stderr)
    return [word for word in result.stdout.strip().split(" ") if word]

def _sdk_impl(ctx):
    sdk = ctx.getenv("INKWELL_SDK")
    if not sdk:
        fail("INKWELL_SDK is not set: run Bazel through ./dev")
    build = 'package(default_visibility = ["//visibility:public"])\n'
    build += 'exports_files(["protoc", "grpc_cpp_plugin"])\n'
    for name, packages in ctx.attr.libraries.items():
        flags = _pkg_config(ctx, sdk, "--cflags-only-other", packages)
        build += _LIBRARY.format(
            name = name,
            linkopts = _pkg_config(ctx, sdk, "--libs-only-l", packages),
            defines = [flag[2:] for flag in flags if flag.startswith("-D")],
        )
    for name, linkopts in ctx.attr.plain_libraries.items():
        build += _LIBRARY.format(name = name, linkopts = linkopts, defines = [])
    ctx.file("BUILD.bazel", build)
    for tool in ["protoc", "grpc_cpp_plugin"]:
        ctx.symlink(sdk + "/bin/" + tool, tool)

sdk = repository_rule(
    implementation = _sdk_impl,
    attrs = {
        "libraries": attr.string_list_dict(doc = "Target name to pkg-config packages."),
        "plain_libraries": attr.string_list_dict(doc = "Target name to linker options."),
    },
)
