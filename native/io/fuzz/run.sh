#!/usr/bin/env bash
# Fuzzes the Parquet reader on the host, with its kernels under AddressSanitizer. Needs g++.
# MUTANTS is the number of damaged copies of each page, and FERRO_FUZZ_ROUNDS scales the number of
# damaged files.
set -euo pipefail
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

g++ -std=c++20 -O1 -g -fPIC -fwrapv -fno-strict-aliasing -Ikernels \
  -fsanitize=address,shift-exponent,integer-divide-by-zero -fsanitize-undefined-trap-on-error \
  -c native/io/fuzz/pages.cpp -o "$work/pages.o"

# Only the tests are linked again, so the ordinary build is left as it is.
cargo rustc --release -p ferro-io --test parquet -- \
  -C link-arg="$work/pages.o" \
  -C link-arg=-Wl,--wrap=ferro_host_unpack_pages,--wrap=ferro_host_decode_pages \
  -C link-arg=-Wl,--wrap=ferro_host_decode_levels \
  -C link-arg=-lasan -C link-arg=-lstdc++ -C link-arg=-lc --emit=link="$work/tests"

LD_PRELOAD=$(g++ -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 \
  FERRO_FUZZ_ROUNDS=${FERRO_FUZZ_ROUNDS:-10} "$work/tests" --quiet
