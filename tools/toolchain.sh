# shellcheck shell=bash
# Installs the environments of tools/env on demand, and runs Bazel with them.

cache=${INKWELL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/inkwell}

# Where tools/env/$1.yml is installed. That depends on the file's content, so clones share it and an
# edit replaces it.
prefix_of() { echo "$cache/$1-$(sha256sum <"tools/env/$1.yml" | cut -c1-12)"; }

# Prints the prefix of that environment, installing it first if need be.
environment() {
  local file="tools/env/$1.yml" prefix installer
  prefix=$(prefix_of "$1")
  if [[ ! -e $prefix/.complete ]]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
      echo "./dev needs micromamba, mamba or conda on PATH to install its toolchain." >&2
      return 1
    }
    mkdir -p "$cache"
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      echo "Installing $file" >&2
      rm -rf "$prefix"
      CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$installer" env create --quiet --prefix "$prefix" --file "$file" >&2 &&
        touch "$prefix/.complete"
    ) 9>"$prefix.lock" || {
      echo "Could not install $file; run $installer env create --dry-run --file on it to see why." >&2
      return 1
    }
  fi
  echo "$prefix"
}

# Prints the options that lead Bazel to the toolchain, one to a line. `query` takes only those that
# start with --repo_env.
toolchain_options() {
  local sdk binutils
  sdk=$(environment sdk)
  # Bazel takes the linker from PATH, and looks again only when a variable such as BAZEL_LINKOPTS
  # changes. One that is older than the SDK's assembler silently turns some pushes into calls.
  binutils=$sdk/$("$sdk/bin/gcc" -dumpmachine)/bin
  printf -- '--repo_env=%s\n' INKWELL_SDK="$sdk" CC="$sdk/bin/gcc" PATH="$binutils:/usr/bin:/bin" \
    BAZEL_LINKOPTS="-B$binutils" CPLUS_INCLUDE_PATH="$sdk/include" \
    INKWELL_PYTHON="$(prefix_of python)" INKWELL_TEST_LIBRARIES="$(prefix_of test_libraries)"
  [[ $1 == query ]] || printf '%s\n' --action_env=CPLUS_INCLUDE_PATH="$sdk/include" \
    --linkopt=-L"$sdk/lib" "--linkopt=-Wl,-rpath,$sdk/lib"
}

# Usage: bazel COMMAND [ARGUMENT...]
bazel() {
  local home lines options=()
  home=$(environment bazel)
  lines=$(toolchain_options "$1")
  [[ $1 == shutdown ]] || mapfile -t options <<<"$lines"
  JAVA_HOME="$home/lib/jvm" PATH="$home/bin:$PATH" command bazel "$1" "${options[@]}" "${@:2}"
}

# Prints the .bazelrc of another workspace that depends on this one.
bazelrc() {
  toolchain_options build | sed 's/.*/build "&"/'
  echo "build --compilation_mode=opt --cxxopt=-std=c++23 --linkopt=-Wl,--as-needed"
  echo "# With these Bazel downloads nothing. Remove them to use your own modules and rules."
  echo "common --noenable_bzlmod"
  echo "common \"--override_repository=rules_cc=$PWD/tools/bazel/rules_cc\""
  echo "common \"--override_repository=rules_java_builtin=$PWD/tools/bazel/rules_java\""
}
