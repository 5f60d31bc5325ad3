#!/usr/bin/env bash
# The GPU bundle's run.sh. It needs SPARK_HOME, python3 with pytest, matplotlib, pandas and
# PyArrow and, on PATH, compute-sanitizer and tpcgen-cli.
#
#   run.sh test [PYTEST ARGUMENTS]   native tests, then the SQL cases (or the tests named)
#   run.sh sanitize [TEST FILTER]    native tests under memcheck and racecheck
#   run.sh bench [TPCDS ARGUMENTS]   native benchmarks, then TPC-DS if there are arguments
#   run.sh tpcds [ARGUMENTS]         TPC-DS alone
#   run.sh etl [ARGUMENTS]           the example ETL jobs, Ferro against Spark
#   run.sh differential [ARGUMENTS]  random queries, Ferro against Spark
#   run.sh hunt [ARGUMENTS]          the cliff hunter
#   run.sh sql-tests [ARGUMENTS]     Spark's own SQL query tests, with Ferro off and on
#
# The scan benchmark reads the Parquet files in SCAN_DIR, if that is set.
# Logs go to LOG_DIR (default: logs). TIME_LIMIT (default: 480 seconds) bounds each native test run.
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")" || exit

export FERRO_TEST_DEVICE=${FERRO_TEST_DEVICE:-cuda}
export PYTHONPATH=.:python:integration-tests${PYTHONPATH:+:$PYTHONPATH} PYTHONUNBUFFERED=1
logs=${LOG_DIR:-logs}
jobs_started=()

# Starts a command in the background. It prints a line when it ends, and its log's end if it fails.
start() {
  local name=$1 log=$logs/$1.log
  shift
  mkdir -p "$logs"
  (
    began=$SECONDS
    timeout "${TIME_LIMIT:-480}" "$@" >"$log" 2>&1
    status=$?
    if [ $status = 0 ]; then
      echo "ok     $name, $((SECONDS - began)) s: $(grep -Eo '[0-9]+ passed' "$log" | tail -n 1)"
    else
      printf 'FAILED %s, status %s (124 is the time limit)\n%s\n' "$name" $status "$(tail -n 40 "$log")"
    fi
    exit $status
  ) &
  jobs_started+=($!)
}

finish() {
  local failed=0 job
  for job in "${jobs_started[@]}"; do wait "$job" || failed=$((failed + 1)); done
  echo "$((${#jobs_started[@]} - failed)) passed, $failed failed"
  [ $failed = 0 ] && [ ${#jobs_started[@]} -gt 0 ]
}

tpcds() { python3 -m tpcds --ferro-conf "spark.ferro.device=$FERRO_TEST_DEVICE" "$@"; }

command=${1:-}
shift
case $command in
  test)
    for binary in tests/*; do start "${binary##*/}" "$binary"; done
    finish
    native=$?
    python3 -m pytest -q "${@:-integration-tests/test_cases.py}" && exit $native
    ;;
  sanitize)
    command -v compute-sanitizer >/dev/null || { echo "compute-sanitizer is not on PATH" >&2; exit 2; }
    # Each buffer gets an allocation of its own, so that the sanitizer knows its bounds.
    export FERRO_TEST_ALLOCATOR=async
    for tool in memcheck racecheck; do
      # Racecheck looks only at shared memory, of which these kernels have none, or share none between threads.
      filter=()
      [ $tool = memcheck ] || filter=(--kernel-name-exclude 'regex=for_each_(job_|tile_)?kernel')
      for binary in tests/*; do
        # Some binaries never call CUDA, which the sanitizer would count as an error.
        start "$tool-${binary##*/}" compute-sanitizer --tool $tool --error-exitcode 1 \
          --require-cuda-init no "${filter[@]}" "$binary" --test-threads=1 "$@"
        # One at a time: the sanitizer runs one kernel at once, and processes take turns on a GPU.
        tail --pid=$! -f /dev/null
      done
    done
    finish
    ;;
  bench)
    for binary in benchmarks/bench_*; do
      echo "== ${binary##*/}"
      case $binary in
        */bench_scan) [ -z "${SCAN_DIR:-}" ] || "$binary" "$SCAN_DIR" ;;
        */bench_csv) ;; # against_pandas.py runs it
        */bench_text) python3 scripts/against_pandas.py benchmarks ;;
        *) "$binary" ;;
      esac || exit
    done
    [ $# = 0 ] || tpcds "$@"
    ;;
  tpcds) tpcds "$@" ;;
  etl) python3 -m examples.etl --ferro-conf "spark.ferro.device=$FERRO_TEST_DEVICE" "$@" ;;
  differential) python3 -m differential "$@" ;;
  hunt) python3 -m benchmarks.cliff_hunter --conf "spark.ferro.device=$FERRO_TEST_DEVICE" "$@" ;;
  sql-tests) python3 -m sql_tests --report "$logs/sql-tests.sql" "$@" ;;
  *)
    sed -n '2,/^set /s/^# \?//p' "${0##*/}" >&2
    exit 2
    ;;
esac
