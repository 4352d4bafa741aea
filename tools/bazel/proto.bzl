"""Generates C++ from the .proto files under proto/."""

load("@rules_cc//cc:defs.bzl", "cc_library")

_PROTOC = "$(location @sdk//:protoc) -I{root}proto $(SRCS) "

def _protoc():
    root = Label("//proto").workspace_root
    return _PROTOC.format(root = root + "/" if root else "")

def _outputs(srcs, suffix):
    return [src.removesuffix(".proto") + suffix for src in srcs]

def message_library(name, srcs, **kwargs):
    """The messages of `srcs`, which must hold everything that they import."""
    native.genrule(
        name = name + "_sources",
        srcs = srcs,
        outs = _outputs(srcs, ".pb.h") + _outputs(srcs, ".pb.cc"),
        cmd = _protoc() + "--cpp_out=$(RULEDIR)",
        tools = ["@sdk//:protoc"],
    )
    cc_library(
        name = name,
        srcs = _outputs(srcs, ".pb.cc"),
        hdrs = _outputs(srcs, ".pb.h"),
        includes = ["."],
        deps = ["@sdk//:protobuf"],
        # Services are found by name in the descriptor pool, so no file may be dropped.
        alwayslink = True,
        **kwargs
    )

def stub_library(name, srcs, messages, **kwargs):
    """The gRPC stubs of `srcs`, compiled as one file because gRPC's headers are slow to parse."""
    native.genrule(
        name = name + "_sources",
        srcs = srcs,
        outs = _outputs(srcs, ".grpc.pb.h") + [name + ".cc"],
        cmd = _protoc() + "--grpc_out=$(RULEDIR) " +
              "--plugin=protoc-gen-grpc=$(location @sdk//:grpc_cpp_plugin) && " +
              "cd $(RULEDIR) && cat %s > %s.cc" % (" ".join(_outputs(srcs, ".grpc.pb.cc")), name),
        tools = ["@sdk//:grpc_cpp_plugin", "@sdk//:protoc"],
    )
    cc_library(
        name = name,
        srcs = [name + ".cc"],
        hdrs = _outputs(srcs, ".grpc.pb.h"),
        copts = ["-O1"],
        includes = ["."],
        deps = [messages, "@sdk//:grpc"],
        **kwargs
    )
