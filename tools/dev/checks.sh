# shellcheck shell=bash
# The parts of ./dev test and ./dev soak. Each passes its arguments on to the tool that it runs.

JOBS=${WALBERG_DEV_JOBS:-$(nproc)}
TEST_FUZZ_SECONDS=1
TEST_FUZZ_RUNS=2000
SOAK_FUZZ_SECONDS=120
QUICK='not soak and not variant'
UNDER_ASAN='sanitize and not other_version'
UNDER_TSAN='threads and not threads(soak=True) and not other_version'
THREADLESS_LAYERS='row|codec|source|cmd'
# They take long under TSan, and start no threads that quicker tests do not.
SLOW_UNDER_TSAN='test_(hadoop_catalog|ledger_faults|table_model)'
# How far the analyzer follows the paths through a function. Its default is ten times the second.
TEST_ANALYZER_NODES=3000
SOAK_ANALYZER_NODES=22500
MEMORY_FOR_FILES_KIB=$((8 * 1024 * 1024))
# Starting clang-tidy takes as long as checking a small file.
FILES_A_TIDY=12
FUZZ_INPUT_TIMEOUT_SECONDS=20
SOAK_TEST_TIMEOUT_SECONDS=7200

# build PRESET TARGET...: holds a lock, since two Ninjas in one folder spoil each other's records.
build() {
    local preset=$1
    shift
    mkdir -p "build/$preset"
    {
        flock 8
        [[ -f build/$preset/build.ninja ]] || cmake --preset "$preset" >/dev/null
        cmake --build --preset "$preset" --target "$@"
    } 8>"build/$preset/lock"
}

# keep_files_in_memory: where there is room, as a fifth of the tests' time is the file system's.
keep_files_in_memory() {
    local room memory
    [[ ! -v TMPDIR && -w /dev/shm && $(findmnt --noheadings -o OPTIONS /dev/shm) != *noexec* ]] ||
        return 0
    room=$(df --output=avail -k /dev/shm | tail -n 1)
    memory=$(awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo)
    ((room < MEMORY_FOR_FILES_KIB || memory < MEMORY_FOR_FILES_KIB)) || export TMPDIR=/dev/shm
}

c_files() {
    find src tests -name '*.[ch]' -o -name '*.cpp' | sort
}

format_code() {
    need_python lint
    need_clang_tool clang-format
    c_files | xargs "$CLANG_TOOL" -i
    ruff check --quiet --select I --fix
    ruff format --quiet
}

# Every linter runs even after one has failed.
check_lint() {
    local status=0
    need_fuzzer
    need_packages shellcheck:shellcheck
    need_python conda demo glue kafka lint s3 test
    python tools/check_layers.py src || status=1
    shellcheck --external-sources --check-sourced dev .ci/run || status=1
    ruff format --quiet --diff || status=1
    ruff check --quiet || status=1
    mypy --no-error-summary || status=1
    need_clang_tool clang-format
    c_files | xargs "$CLANG_TOOL" --dry-run --Werror || status=1
    need_clang_tool clang-tidy
    analyze src "$TEST_ANALYZER_NODES" || status=1
    # Following each path through the tests takes long, and is left to soak_lint.
    tidy tests '--checks=-clang-analyzer-*' || status=1
    return "$status"
}

# analyze FOLDER NODES
analyze() {
    tidy "$1" --extra-arg={-Xclang,-analyzer-config,-Xclang,"max-nodes=$2"}
}

# tidy FOLDER [OPTION...]
tidy() {
    # This preset compiles every C file, the fuzz targets too. Configuring again finds new ones.
    mkdir -p build/fuzz
    flock build/fuzz/lock cmake --preset fuzz >/dev/null
    find "$1" -name '*.c' | sort |
        xargs -P "$JOBS" -n "$FILES_A_TIDY" "$CLANG_TOOL" --quiet -p build/fuzz "${@:2}" 2>&1 |
        sed -E '/^[0-9]* warnings? generated\.$/d'
}

# What the other parts would build when they come to need it.
check_builds() {
    build_sanitized fuzz-brief
}

# build_sanitized FUZZ_PRESET
build_sanitized() {
    need_fuzzer
    build asan walberg test_programs unit_tests
    build_threaded_tests walberg test_programs
    build_fuzzers "$1"
}

# build_fuzzers PRESET: gold warns, 200 times a program, of hidden symbols that clang asks it to
# export.
build_fuzzers() {
    build "$1" fuzzers | sed "/warning: Cannot export local symbol '__asan_/d"
}

# build_threaded_tests [TARGET...]: builds the unit tests that check_unit runs under TSan.
build_threaded_tests() {
    local tests
    mapfile -t tests < <(find tests/unit -name 'test_*.c' |
        grep -vE "/($THREADLESS_LAYERS)/|/$SLOW_UNDER_TSAN\.c$" | xargs basename --suffix .c)
    build tsan "${tests[@]}" "$@"
}

check_unit() {
    need_unit_tests
    build asan unit_tests
    sanitized asan ctest --preset asan --parallel "$JOBS" "$@"
    build_threaded_tests
    sanitized tsan ctest --preset tsan --parallel "$JOBS" --no-tests=ignore \
        --label-exclude "^($THREADLESS_LAYERS)$" --exclude-regex "^$SLOW_UNDER_TSAN$" "$@"
}

# check_fuzz [SECONDS [TARGET...]]: without SECONDS, the run is seeded, and too brief to repay
# optimising.
check_fuzz() {
    if (($# == 0)); then
        rm -rf build/fuzz-brief/runs
        run_fuzzers fuzz-brief "-seed=1 -runs=$TEST_FUZZ_RUNS -max_total_time=$TEST_FUZZ_SECONDS"
    else
        run_fuzzers fuzz "-max_total_time=$1" "${@:2}"
    fi
}

# run_fuzzers PRESET 'OPTION...' [TARGET...]
run_fuzzers() {
    local targets=("${@:3}")
    need_fuzzer
    build_fuzzers "$1"
    ((${#targets[@]} > 0)) ||
        mapfile -t targets < <(find tests/fuzz -name 'fuzz_*.c' -exec basename {} .c \; | sort)
    ((${#targets[@]} > 0)) || die "there are no fuzz targets in tests/fuzz"
    export -f fuzz die
    printf '%s\n' "${targets[@]}" | unrandomized xargs -P "$JOBS" -n 1 bash -ec 'fuzz "$@"' fuzz \
        "$1" "$2 -timeout=$FUZZ_INPUT_TIMEOUT_SECONDS"
}

# The corpus stays in build/, so that a long run goes on from what the last one found.
fuzz() {
    local programs=build/$1/tests target=$3 flags
    local folder=build/$1/runs/$target seeder=$programs/seeds_${target#fuzz_}
    read -ra flags <<<"$2"
    mkdir -p "$folder/corpus"
    if [[ -x $seeder ]]; then
        "$seeder" "$folder/corpus"
    fi
    if ! "$programs/$target" "$folder/corpus" "${flags[@]}" "-artifact_prefix=$folder/" \
        >"$folder/log" 2>&1; then
        grep -av '^#[0-9]*[[:space:]][A-Z]' "$folder/log" >&2
        die "$target failed; the input is in $folder"
    fi
    printf '%s: %s\n' "$target" "$(tail -n 1 "$folder/log")"
}

# run_pytest PRESET ARGUMENT...: runs Python tests against that preset's programs.
run_pytest() {
    local preset=$1
    shift
    need_pytest
    # Packages are installed without bytecode, so each process would compile all that it imports.
    unset PYTHONDONTWRITEBYTECODE
    if [[ $preset == release ]]; then need_compiler; else need_unit_tests; fi
    build "$preset" walberg test_programs
    WALBERG_BUILD=$PWD/build/$preset sanitized "$preset" \
        pytest --quiet --numprocesses "$JOBS" --durations 5 "$@"
}

# unrandomized COMMAND...: the sanitizers of gcc 12 and clang 14 crash at start where the kernel
# randomises 32 bits of each address, as Ubuntu's does. Containers may forbid turning that off.
unrandomized() {
    if setarch --addr-no-randomize true 2>/dev/null; then
        setarch --addr-no-randomize "$@"
    else
        "$@"
    fi
}

# sanitized PRESET COMMAND...: fails if any process that COMMAND starts makes a sanitizer report,
# even one that a test killed or expected to fail.
sanitized() {
    local preset=$1 reports status=0
    shift
    if [[ $preset == release ]]; then
        "$@"
        return
    fi
    reports=$(mktemp --directory --tmpdir walberg-sanitizer-XXXXXX)
    # Some tests run walberg as another user.
    chmod 1777 "$reports"
    local options=log_path=$reports/report:exitcode=66
    ASAN_OPTIONS=$options:detect_stack_use_after_return=1 \
        UBSAN_OPTIONS=$options:print_stacktrace=1 TSAN_OPTIONS=$options:halt_on_error=1 \
        unrandomized "$@" || status=$?
    if ! rmdir "$reports" 2>/dev/null; then
        cat "$reports"/* >&2
        die "a sanitizer made the reports above; they are kept in $reports"
    fi
    return "$status"
}

# One session, so that Spark and the servers start once. It leaves out what check_sanitize runs.
check_release() {
    local marks="$QUICK and not package and not contract"
    run_pytest release -m "$marks and not ($UNDER_ASAN) and not ($UNDER_TSAN)" \
        --ignore tests/kafka "$@"
}

# In one process, with one broker. In a whole run it has a lane of its own, and there it builds while
# check_release installs.
check_kafka() {
    build_release
    need_debezium
    need_mysql
    check_folder tests/kafka --numprocesses 0 "$@"
}

check_formats() {
    run_pytest release -m "$QUICK and not contract" --ignore tests/e2e --ignore tests/kafka \
        --ignore tests/mysql --ignore tests/query "$@"
}

# check_folder FOLDER ARGUMENT...
check_folder() {
    run_pytest release -m "$QUICK and not package" -o "testpaths=$1" "${@:2}"
}

check_e2e() {
    check_folder tests/e2e "$@"
}

check_mysql() {
    check_folder tests/mysql "$@"
}

check_query() {
    check_folder tests/query "$@"
}

check_sanitize() {
    run_pytest asan -m "$QUICK and $UNDER_ASAN" "$@"
    run_pytest tsan -m "$QUICK and $UNDER_TSAN" "$@"
}

check_package() {
    need_packager
    run_pytest release -m "$QUICK and package" -o testpaths=tests/e2e/test_package.py "$@"
}

soak_builds() {
    build_sanitized fuzz
}

soak_lint() {
    need_fuzzer
    need_clang_tool clang-tidy
    analyze src "$SOAK_ANALYZER_NODES"
    analyze tests "$SOAK_ANALYZER_NODES"
}

soak_unit() {
    need_unit_tests
    build tsan unit_tests
    sanitized tsan ctest --preset tsan --parallel "$JOBS" "$@"
}

soak_models() {
    need_postgres 16 17
    need_trino
    need_packager
    run_pytest release -m soak --timeout "$SOAK_TEST_TIMEOUT_SECONDS" --ignore tests/kafka \
        --ignore tests/mysql "$@"
}

soak_kafka() {
    run_pytest release -m '' -o testpaths=tests/kafka --numprocesses 0 \
        --timeout "$SOAK_TEST_TIMEOUT_SECONDS" "$@"
}

soak_mysql() {
    need_old_mysql
    need_pt_osc
    run_pytest release -m '' -o testpaths=tests/mysql --timeout "$SOAK_TEST_TIMEOUT_SECONDS" "$@"
}

soak_release() {
    run_pytest release -m 'not soak and not package and not contract' --ignore tests/kafka \
        --ignore tests/mysql "$@"
}

soak_sanitize() {
    run_pytest asan -m 'not soak and not package and not unsanitized' "$@"
}

soak_threads() {
    run_pytest tsan -m 'threads and not soak and not other_version' "$@"
}

soak_fuzz() {
    check_fuzz "${1:-$SOAK_FUZZ_SECONDS}" "${@:2}"
}
