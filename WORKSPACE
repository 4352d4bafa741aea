workspace(name = "inkwell")

load("//tools/bazel:dependencies.bzl", "inkwell_dependencies")
load("//tools/bazel:python.bzl", "python")

local_repository(
    name = "rules_cc",
    path = "tools/bazel/rules_cc",
)

inkwell_dependencies()

python(name = "python")
