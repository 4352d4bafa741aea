# shellcheck shell=bash
# What ./dev does with the .NET driver.

solution=client/dotnet/Inkwell.slnx

# Usage: dotnet ARGUMENT...
# It leaves no build server running. The runtime loads ICU and OpenSSL from the environment.
dotnet() {
  local prefix
  prefix=$(environment dotnet)
  DOTNET_ROOT=$prefix/lib/dotnet LD_LIBRARY_PATH=$prefix/lib DOTNET_NOLOGO=1 \
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=${UseSharedCompilation:-false} \
    "$prefix/lib/dotnet/dotnet" "$@"
}

pack_dotnet() {
  local project
  for project in Inkwell.Data Inkwell.EntityFrameworkCore; do
    dotnet pack "client/dotnet/$project" --output "$1"
  done
}

# Tests run from their assembly, because MSBuild's task for them can hang after they have ended.
test_dotnet() {
  dotnet build tests/dotnet/Tests --configuration Release
  dotnet test .artifacts/bin/Tests/release/Tests.dll --blame-hang-timeout 3m \
    --blame-hang-dump-type none --results-directory .artifacts/results "$@"
  (($#)) || tests/dotnet/manual_test.sh
}

# Many of these tests fail on the SQLite provider too, so only the comparison decides.
test_entity_framework() {
  local store results=.artifacts/specification
  rm -rf "$results"
  dotnet build tests/dotnet/Specification --configuration Release
  for store in sqlite inkwell; do
    SPECIFICATION_STORE=$store dotnet test .artifacts/bin/Specification/release/Specification.dll \
      --results-directory "$results" --logger "trx;LogFileName=$store.trx" "$@" 2>&1 |
      tail -n 1 || true
  done
  "$(environment test)/bin/python" tests/dotnet/Specification/compare.py \
    "$results"/{sqlite,inkwell}.trx
}

# The build runs the analysers, and treats their warnings as errors.
lint_dotnet() {
  dotnet build "$solution" --configuration Release
  Configuration=Release dotnet format "$solution" --verify-no-changes --no-restore
}
