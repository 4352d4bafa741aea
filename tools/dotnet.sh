# shellcheck shell=bash
# What ./dev does with the .NET driver.

solution=client/dotnet/Inkwell.slnx

# Usage: dotnet ARGUMENT...
# Runs the machine's SDK, whose version global.json requires, and leaves no build server running.
dotnet() {
  type -P dotnet >/dev/null || {
    echo "The .NET driver needs the .NET 11 SDK, and there is no dotnet on PATH." >&2
    return 1
  }
  DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=${UseSharedCompilation:-false} \
    command dotnet "$@"
}

pack_dotnet() {
  local project
  for project in Inkwell.Data Inkwell.EntityFrameworkCore; do
    dotnet pack "client/dotnet/$project" --output "$1"
  done
}

test_dotnet() {
  dotnet build tests/dotnet/Tests --configuration Release
  timeout 10m dotnet .artifacts/bin/Tests/release/Tests.dll -longRunning 60 "$@"
  (($#)) || tests/dotnet/manual_test.sh
}

# Many of these tests fail on the SQLite provider too, so only the comparison decides.
test_entity_framework() {
  local store results=.artifacts/specification
  rm -rf "$results"
  mkdir -p "$results"
  dotnet build tests/dotnet/Specification --configuration Release
  for store in sqlite inkwell; do
    SPECIFICATION_STORE=$store dotnet .artifacts/bin/Specification/release/Specification.dll \
      -result-trx "$results/$store.trx" "$@" >"$results/$store.log" 2>&1 || true
  done
  "$(environment test)/bin/python" tests/dotnet/Specification/compare.py \
    "$results"/{sqlite,inkwell}.trx
}

# The build runs the analysers, and treats their warnings as errors.
lint_dotnet() {
  dotnet build "$solution" --configuration Release
  Configuration=Release dotnet format "$solution" --verify-no-changes --no-restore
}
