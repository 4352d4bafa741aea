#!/usr/bin/env bash
# Runs a test, and fails it if it or any program that it starts makes a sanitizer's report. A test
# may never look at how its daemon ended, so the reports go to files.
set -u
reports=$(mktemp -d /tmp/inkwell-reports.XXXXXX)
trap 'rm -r "$reports"' EXIT
chmod 1777 "$reports" # Some tests run the daemon as another user.

export INKWELL_SANITIZED=1
export ASAN_OPTIONS=log_path=$reports/report:detect_leaks=1:handle_abort=1:quarantine_size_mb=16
# gcc's UBSan writes only to stderr. It aborts, so that ASan files the stack.
export UBSAN_OPTIONS=log_path=$reports/report:abort_on_error=1
# TSan is told to ignore SQLite's locks, but sees those unlocks that are tail calls.
export TSAN_OPTIONS=log_path=$reports/report:halt_on_error=1:report_mutex_bugs=0

"$@"
status=$?
if grep -rqE '(ERROR|WARNING): [A-Za-z]+Sanitizer|runtime error' "$reports"; then
  cat "$reports"/*
  exit 1
fi
exit "$status"
