#!/usr/bin/env bash
# Runs the CSV kernels on the host, on random bytes, under AddressSanitizer. Needs g++.
# FERRO_FUZZ_ROUNDS scales the number of texts.
set -euo pipefail
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

g++ -std=c++20 -O1 -g -fwrapv -fno-strict-aliasing -Ikernels -fno-sanitize-recover=all \
  -fsanitize=address,alignment,bounds,shift-exponent,integer-divide-by-zero \
  native/io/fuzz/csv.cpp -o "$work/csv"
"$work/csv" $((${FERRO_FUZZ_ROUNDS:-10} * 20000))
