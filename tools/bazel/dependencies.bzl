"""What Inkwell needs in a WORKSPACE, its own or that of a project which depends on it."""

load(":sdk.bzl", "sdk")

# buildifier: disable=unnamed-macro
def inkwell_dependencies():
    sdk(
        name = "sdk",
        libraries = {
            "absl": [
                "absl_check",
                "absl_cleanup",
                "absl_flat_hash_map",
                "absl_random_random",
                "absl_status_macros",
                "absl_statusor",
                "absl_str_format",
                "absl_synchronization",
            ],
            "absl_time": ["absl_time"],
            "crypto": ["libcrypto"],
            "grpc": [
                "grpc++",
                "protobuf",
            ],
            "libedit": ["libedit"],
            "prometheus": [
                "prometheus-cpp-core",
                "prometheus-cpp-pull",
            ],
            "protobuf": ["protobuf"],
            "re2": ["re2"],
            "simdutf": ["simdutf"],
            "spdlog": ["spdlog"],
            "sqlite": ["sqlite3"],
            "ssl": ["libssl"],
        },
        plain_libraries = {
            "grpc_reflection": ["-Wl,--push-state,--no-as-needed,-lgrpc++_reflection,--pop-state"],
            "mimalloc": ["-lmimalloc"],
        },
    )
