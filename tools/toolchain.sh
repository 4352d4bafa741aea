# shellcheck shell=bash
# Installs the environments of tools/env on demand, and runs Bazel with them.

cache=${INKWELL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/inkwell}

# Prints the prefix of the environment tools/env/$1.yml, installing it first if need be.
# The prefix depends on the file's content, so clones share it and an edit replaces it.
environment() {
  local file="tools/env/$1.yml" prefix installer
  prefix="$cache/$1-$(sha256sum <"$file" | cut -c1-12)"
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

# Usage: bazel COMMAND [ARGUMENT...]
bazel() {
  local sdk home binutils options
  sdk=$(environment sdk)
  home=$(environment bazel)
  # Bazel takes the linker from PATH, and looks again only when a variable such as BAZEL_LINKOPTS
  # changes. One that is older than the SDK's assembler silently turns some pushes into calls.
  binutils=$sdk/$("$sdk/bin/gcc" -dumpmachine)/bin
  options=(--repo_env=INKWELL_SDK="$sdk" --repo_env=CC="$sdk/bin/gcc"
    --repo_env=PATH="$binutils:/usr/bin:/bin" --repo_env=BAZEL_LINKOPTS="-B$binutils"
    --repo_env=CPLUS_INCLUDE_PATH="$sdk/include")
  [[ $1 == shutdown ]] && options=()
  if [[ $1 != query && $1 != shutdown ]]; then
    options+=(--action_env=CPLUS_INCLUDE_PATH="$sdk/include"
      --linkopt=-L"$sdk/lib" "--linkopt=-Wl,-rpath,$sdk/lib")
  fi
  JAVA_HOME="$home/lib/jvm" PATH="$home/bin:$PATH" command bazel "$1" "${options[@]}" "${@:2}"
}
