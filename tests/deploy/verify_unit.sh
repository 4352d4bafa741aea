#!/usr/bin/env bash
# Checks the units with systemd-analyze, which conda-forge lacks. It starts nothing.
set -euo pipefail
cd "$(dirname "$0")/../.."

directory=$(mktemp -d)
trap 'rm -r "$directory"' EXIT
# The program must exist, and Inkwell need not be installed here.
for unit in deploy/systemd/*; do
  sed -E 's|^ExecStart=/opt/inkwell/bin/[a-z]+|ExecStart=/bin/true|' "$unit" >"$directory/${unit##*/}"
done

# An unknown directive is only a warning, so any output is a failure.
if ! findings=$(systemd-analyze verify "$directory"/{inkwell,litestream,inkwell-backup}@example.service \
  "$directory/inkwell-backup@example.timer" 2>&1) || [[ $findings ]]; then
  echo "$findings" >&2
  exit 1
fi
