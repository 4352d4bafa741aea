# shellcheck shell=bash
# What ./dev does with Node.js: tests of HTTP's clients, and linting JavaScript.

web=tests/node

install_node_packages() {
  type -P npm >/dev/null || {
    echo "This needs Node.js 26, and there is no npm on PATH." >&2
    return 1
  }
  [[ $web/node_modules/.package-lock.json -nt $web/package-lock.json ]] || (cd $web && npm ci)
}

test_node() {
  install_node_packages
  node --test --test-timeout=120000 "$@" "$web/*.test.js"
}

biome() {
  install_node_packages
  "$web/node_modules/.bin/biome" "$@" --config-path=. server/console/page $web
}

lint_javascript() {
  biome ci --error-on-warnings
  "$web/node_modules/.bin/tsc" --project server/console
}
