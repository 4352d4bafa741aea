#!/usr/bin/env bash
# Checks the unit with systemd-analyze, which conda-forge lacks. It starts nothing.
set -euo pipefail
cd "$(dirname "$0")/../.."

directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT
# The program must exist, and Inkwell need not be installed here.
sed 's|^ExecStart=/opt/inkwell/bin/inkwelld|ExecStart=/bin/true|' deploy/systemd/inkwell@.service \
  >"$directory/inkwell@.service"

# An unknown directive is only a warning, so any output is a failure.
if ! findings=$(systemd-analyze verify "$directory/inkwell@example.service" 2>&1) || [[ $findings ]]; then
  echo "$findings" >&2
  exit 1
fi
