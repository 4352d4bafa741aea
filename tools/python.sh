# shellcheck shell=bash
# What ./dev does with the Python driver.

extension=client/python/_native.abi3.so

build_extension() {
  environment python >/dev/null
  bazel build "//${extension%/*}:${extension##*/}" "$@"
}

# Usage: python ARGUMENT...
# Runs Python with the driver of this checkout, as if it were installed.
python() {
  local prefix site=.artifacts/python
  prefix=$(environment python)
  "$prefix/bin/python" -B tools/packaging/python_wheel.py --stage "bazel-bin/$extension" "$site"
  PYTHONPATH=$PWD/$site PYTHONPYCACHEPREFIX=$PWD/.artifacts/bytecode \
    PATH=$prefix/bin:$PATH "$prefix/bin/python" "$@"
}

# Usage: with_test_tools COMMAND...
with_test_tools() {
  local tools browser stores
  tools=$(environment test)
  browser=$(environment browser)
  stores=$(environment replicas)
  INKWELL_TOOLS=$tools/bin INKWELL_BROWSER=$browser INKWELL_STORES=$stores/bin "$@"
}

test_python() {
  with_test_tools python -m pytest tests/python "$@"
  (($#)) || python -m pytest tests/python/compliance
}
