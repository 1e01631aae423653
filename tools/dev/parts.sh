# shellcheck shell=bash
# Runs the parts of ./dev test and ./dev soak, each of which is a function PREFIX_PART.

# run_in_turn PREFIX SUMMARY PART...: goes on after a failure, so that one run shows everything that
# is wrong. Each part adds a line to the file SUMMARY.
run_in_turn() {
    local prefix=$1 summary=$2 part started status
    for part in "${@:3}"; do
        say "$part"
        started=$SECONDS
        # Not `if part; then`, under which bash would ignore the failures inside the part.
        set +e
        (
            set -e
            "${prefix}_$part"
        )
        status=$?
        set -e
        if ((status == 0)); then status=ok; else status=FAILED; fi
        printf '%-9s %-7s %4d s\n' "$part" "$status" $((SECONDS - started)) >>"$summary"
    done
}

# run_all PREFIX 'PART...' 'PART...': tests spend much of their time waiting for servers. So the
# first parts, which only compute, run meanwhile at the lowest priority. Their output comes last.
run_all() {
    local prefix=$1 computing waiting folder passed
    read -ra computing <<<"$2"
    read -ra waiting <<<"$3"
    folder=$(mktemp --directory --tmpdir walberg-parts-XXXXXX)
    # A pipeline, since what is started with & would outlive Ctrl-C.
    {
        run_in_turn "$prefix" "$folder/summary" "${waiting[@]}" >&3 | {
            renice -n 19 -p "$BASHPID" >/dev/null
            run_in_turn "$prefix" "$folder/summary" "${computing[@]}" >"$folder/log" 2>&1
        }
    } 3>&1
    cat "$folder/log"
    printf '\n%s\nin all %15d s\n' "$(<"$folder/summary")" "$SECONDS"
    passed=$(awk '$2 == "ok"' "$folder/summary" | wc --lines)
    rm -r "$folder"
    ((passed == ${#computing[@]} + ${#waiting[@]}))
}

# run_parts PREFIX 'PART...' 'PART...' 'PART...' [PART [ARGUMENT...]]: runs the part named, or else
# those of the first two lists.
run_parts() {
    if (($# == 4)); then
        run_all "${@:1:3}"
        return
    fi
    [[ " $2 $3 $4 " == *" $5 "* ]] || die "there is no part '$5'; choose from: $2 $3 $4"
    "$1_$5" "${@:6}"
}
