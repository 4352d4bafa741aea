#!/usr/bin/env bash
# Tests the alert rules with Debian's promtool, which conda-forge lacks. It installs nothing.
set -euo pipefail
cd "$(dirname "$0")/../.."

directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT
(cd "$directory" && apt-get download -qq prometheus && dpkg --extract prometheus_*.deb .)
PATH=$PATH:$directory/usr/bin ./dev python -m pytest -q tests/python/alerts_check.py
