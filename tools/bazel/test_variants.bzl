"""Runs a test again in another environment, which its daemons inherit. Nothing is compiled twice."""

_ENVIRONMENTS = {
    "four_loops": {"INKWELL_EVENT_LOOPS": "4"},
    # PreferDirectIo keeps a value that is set, and this one leaves gRPC with its defaults.
    "plain_grpc": {"GRPC_EXPERIMENTS": "", "INKWELL_FRAMED_SOCKET": "false"},
}

def _variant_test_impl(ctx):
    program = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = program, target_file = ctx.executable.test, is_executable = True)
    return [
        DefaultInfo(executable = program, runfiles = ctx.attr.test[DefaultInfo].default_runfiles),
        RunEnvironmentInfo(environment = ctx.attr.environment),
    ]

_variant_test = rule(
    implementation = _variant_test_impl,
    attrs = {
        "environment": attr.string_dict(),
        "test": attr.label(executable = True, cfg = "target"),
    },
    test = True,
)

def test_variants(name, variants, tags):
    """Adds the test NAME_VARIANT for each variant. The sanitizers leave them out.

    Args:
      name: a test of this package.
      variants: keys of _ENVIRONMENTS.
      tags: those of the test.
    """
    for variant in variants:
        _variant_test(
            name = "%s_%s" % (name, variant),
            environment = _ENVIRONMENTS[variant],
            tags = [tag for tag in tags if tag not in ("no_asan", "tsan")] + ["no_asan"],
            test = name,
        )
