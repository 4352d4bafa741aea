workspace(name = "inkwell")

load("//tools/bazel:dependencies.bzl", "inkwell_dependencies")
load("//tools/bazel:python.bzl", "python")
load("//tools/bazel:test_libraries.bzl", "test_libraries")

local_repository(
    name = "rules_cc",
    path = "tools/bazel/rules_cc",
)

inkwell_dependencies()

python(name = "python")

test_libraries(name = "test_libraries")
