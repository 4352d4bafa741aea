# shellcheck shell=bash
# ./dev lint and ./dev format.

sources() { git ls-files --cached --others --exclude-standard -- "$@" | xargs -r ls -d 2>/dev/null || true; }
starlark() { sources WORKSPACE '*.bazel' '*.bzl'; }

format() {
  local tools
  tools=$(environment lint)/bin
  sources '*.cc' '*.h' | xargs "$tools/clang-format" -i
  starlark | xargs "$tools/buildifier" -lint=fix
  "$tools/buf" format --write proto
  sources '*.py' '*.pyi' | xargs "$tools/ruff" format --no-cache
  biome check --write
  dotnet format whitespace client/dotnet --folder
  dotnet format whitespace tests/dotnet --folder
}

# Runs clang-tidy on the translation units of the given Bazel patterns; see tools/bazel/cc.bzl.
tidy() {
  local tools=$1 sdk python libraries units options headers=.artifacts/tidy_headers.pch
  sdk=$(environment sdk)
  python=$(environment python)
  libraries=$(environment test_libraries)
  units=$(bazel query "filter('\.unit\.cc$', kind('generated file', set(${*:2})))" 2>/dev/null)
  # shellcheck disable=SC2086  # Labels hold no blanks.
  bazel build //proto:health_sources //proto:messages_sources //proto:stubs_sources \
    //server/console:files $units
  options=(-std=c++23 -DNDEBUG -DSPDLOG_COMPILED_LIB -DSPDLOG_FMT_EXTERNAL -DSQLITE_ENABLE_PREUPDATE_HOOK
    --target="$("$sdk/bin/gcc" -dumpmachine)" --gcc-toolchain="$sdk"
    --sysroot="$("$sdk/bin/gcc" -print-sysroot)"
    -iquote . -iquote bazel-bin -isystem bazel-bin/proto -isystem "$sdk/include"
    -isystem "$libraries/include"
    -isystem "$python/include/python3.13" -isystem "$python/lib/python3.13/site-packages/nanobind/include")
  mkdir -p "${headers%/*}"
  "$tools/clang" --no-default-config "${options[@]}" -fpch-instantiate-templates \
    -x c++-header tools/tidy_headers.h -o "$headers"
  sed -E 's|^//(.*):|bazel-bin/\1/|' <<<"$units" |
    xargs -P "$(nproc)" -I{} "$tools/clang-tidy" --quiet --config-file=.clang-tidy {} -- \
      "${options[@]}" -include-pch "$headers"
}

# Lints all Python, and checks the types of what is not a test against the generated messages.
lint_python() {
  local tools=$1 python stubs
  python=$(environment test)/bin/python
  sources '*.py' '*.pyi' | xargs "$tools/ruff" format --no-cache --diff
  sources '*.py' '*.pyi' | xargs "$tools/ruff" check --no-cache
  stubs=$(mktemp -d)
  "$python" -m grpc_tools.protoc -Iproto --pyi_out="$stubs" --grpc_python_out="$stubs" \
    proto/inkwell/v1/*.proto
  sources '*.py' ':!tests' ':!client/python' |
    MYPYPATH=$stubs xargs "$tools/mypy" --config-file=tools/mypy.ini
  rm -r "$stubs"
  "$tools/mypy" --config-file=tools/mypy.ini --python-executable="$(environment python)/bin/python" \
    client/python/inkwell
}

lint() {
  local tools
  tools=$(environment lint)/bin
  sources '*.cc' '*.h' | xargs "$tools/clang-format" --dry-run --Werror
  starlark | xargs "$tools/buildifier" -mode=check -lint=warn
  "$tools/buf" lint proto
  "$tools/buf" format --diff --exit-code proto
  sources dev .ci/run '*.sh' | xargs "$tools/shellcheck" --external-sources
  lint_python "$tools"
  "$(environment test)/bin/python" tools/layering.py .
  lint_javascript
  (($#)) || lint_dotnet
  tidy "$tools" "${@:-//...:*}"
}
