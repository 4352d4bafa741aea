# shellcheck shell=bash
# ./dev fuzz.

# Runs libFuzzer on the harness $2 for $3 seconds. The corpus stays, so a later run goes further.
run_fuzzer() {
  local tools=$1 name=$2 seconds=$3 seed=${INKWELL_SEED:-$SRANDOM} directory=.fuzz/$2
  mkdir -p "$directory/corpus" "$directory/seeds"
  echo "Fuzzing $name for $seconds seconds with INKWELL_SEED=$seed; see $directory/log"
  if INKWELL_HARNESS=$name INKWELL_SEED_DIRECTORY=$directory/seeds PATH="$tools/bin:$PATH" \
    ASAN_OPTIONS=detect_container_overflow=0 UBSAN_OPTIONS=print_stacktrace=1 \
    .fuzz/fuzzer -seed="$seed" -max_total_time="$seconds" -timeout=60 -print_funcs=0 \
    -max_len=8192 -len_control=100 \
    -artifact_prefix="$directory/" "$directory/corpus" "$directory/seeds" 2>"$directory/log"; then
    grep -E '^#[0-9]+\s+DONE' "$directory/log"
  else
    grep -vE '^#[0-9]' "$directory/log" | tail -n 80 >&2
    echo "$name failed with INKWELL_SEED=$seed. Keep the input in tests/fuzz/findings/$name." >&2
    return 1
  fi
}

# Usage: fuzz [NAME] [SECONDS]
fuzz() {
  local tools name names=(scalars documents scripts relations imports http leaves) seconds=600
  for name; do
    if [[ $name =~ ^[1-9][0-9]*$ ]]; then
      seconds=$name
    elif [[ " ${names[*]} " == *" $name "* ]]; then
      names=("$name")
    else
      echo "\"$name\" is neither a number of seconds nor one of: ${names[*]}" >&2
      return 2
    fi
  done
  tools=$(environment fuzz)
  bazel build --config=fuzz --repo_env=CC="$tools/bin/clang" //tests/fuzz:fuzzer
  # A copy, because any other build moves bazel-bin.
  install -D bazel-bin/tests/fuzz/fuzzer .fuzz/fuzzer
  for name in "${names[@]}"; do run_fuzzer "$tools" "$name" "$seconds"; done
}
