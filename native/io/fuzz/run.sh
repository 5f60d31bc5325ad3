#!/usr/bin/env bash
# Fuzzes the Parquet and ORC readers on the host, with their kernels under AddressSanitizer. Needs g++.
# MUTANTS is the number of damaged copies of each page, and FERRO_FUZZ_ROUNDS scales the number of
# damaged files and random streams.
set -euo pipefail
cd "$(dirname "$0")/../../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

link=()
for name in pages orc; do
  g++ -std=c++20 -O1 -g -fPIC -fwrapv -fno-strict-aliasing -Ikernels \
    -fsanitize=address,shift-exponent,integer-divide-by-zero -fsanitize-undefined-trap-on-error \
    -c native/io/fuzz/$name.cpp -o "$work/$name.o"
  link+=(-C "link-arg=$work/$name.o")
done
link+=(-Clink-arg=-Wl,--wrap=ferro_host_{unpack_pages,unpack_zstd_pages,decode_{pages,levels,runs}})

# Only the tests are linked again, so the ordinary build is left as it is.
for target in --lib --test=parquet; do
  cargo rustc --profile bench -p ferro-io $target -- "${link[@]}" \
    -C link-arg=-lasan -C link-arg=-lstdc++ -C link-arg=-lc --emit=link="$work/tests"
  LD_PRELOAD=$(g++ -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 \
    FERRO_FUZZ_ROUNDS=${FERRO_FUZZ_ROUNDS:-10} "$work/tests" --quiet
done
