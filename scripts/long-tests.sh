#!/usr/bin/env bash
# Runs only the tests that the build tag `long` adds. Arguments go to `go test`.
set -euo pipefail
cd "$(dirname "$0")/.."

files=$(grep -rlx --include '*_test.go' '//go:build long' ./app ./installer ./probes)
names=$(xargs sed -n 's/^func \(Test[A-Za-z0-9_]*\)(t .*/\1/p' <<<"$files" | paste -sd '|' -)
packages=$(xargs -n 1 dirname <<<"$files" | sort -u)
# One package at a time: the real installs and training need the whole machine.
xargs go test -tags long -count 1 -p 1 -run "^($names)\$" "$@" <<<"$packages"
