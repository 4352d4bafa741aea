#!/usr/bin/env bash
# Installs the packages in a new project outside the checkout, and runs the C# of docs/guides/dotnet.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/dotnet.sh

work=$(mktemp -d)
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "${2:-docs/guides/dotnet.md}"; }
bazel-bin/server/inkwelld --database "$work/data.db" --listen "unix:$work/inkwell.sock" 2>"$work/log" &
daemon=$!
trap 'kill "$daemon"; wait "$daemon"; rm -r "$work"' EXIT

pack_dotnet "$work/dist"
dotnet new console --output "$work/app" --no-restore
dotnet add "$work/app" package Inkwell.EntityFrameworkCore --version '*' --no-restore
blocks csharp >"$work/app/Program.cs"
# Its own folder of packages keeps an earlier build of the same version out.
dotnet build "$work/app" --output "$work/bin" -warnaserror -p:NuGetAudit=false \
  -p:RestoreAdditionalProjectSources="$work/dist" -p:RestorePackagesPath="$work/packages" \
  -p:RestoreAdditionalProjectFallbackFolders="${NUGET_PACKAGES:-$HOME/.nuget/packages}"
(cd "$work" && dotnet bin/app.dll >output)
diff <(blocks text) "$work/output"

bazel-bin/client/inkwell sql --address "unix:$work/inkwell.sock" "UPDATE price SET close = iif(symbol = 'ACME', '0.30', '0')"
blocks csharp README.md >"$work/app/Program.cs"
dotnet build "$work/app" --output "$work/bin" -warnaserror --no-restore
[[ $(cd "$work" && dotnet bin/app.dll) == 0.30 ]]
echo "The manual's C# printed what it says."
