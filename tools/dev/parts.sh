# shellcheck shell=bash
# Runs the parts of ./dev test and ./dev soak, each of which is a function PREFIX_PART.

RECAP_LINES=150

# run_in_turn PREFIX FOLDER PART...: goes on after a failure, so that one run shows everything that
# is wrong. In FOLDER, each part adds a line to the file summary, and leaves its output as PART.out.
run_in_turn() {
    local prefix=$1 folder=$2 part started status
    for part in "${@:3}"; do
        say "$part"
        started=$SECONDS
        # Not `if part; then`, under which bash would ignore the failures inside the part.
        set +e
        (
            set -e
            "${prefix}_$part"
        ) 2>&1 | tee --ignore-interrupts "$folder/$part.out"
        status=$?
        set -e
        if ((status == 0)); then status=ok; else status=FAILED; fi
        printf '%-9s %-7s %4d s\n' "$part" "$status" $((SECONDS - started)) >>"$folder/summary"
    done
}

# recap FOLDER: shows again how each part that failed ended, as a log is read from its end.
recap() {
    local part status
    while read -r part status _; do
        [[ $status != ok ]] || continue
        say "$part failed"
        tail -n "$RECAP_LINES" "$1/$part.out"
    done <"$1/summary"
}

# run_all PREFIX 'PART...' 'PART...' 'PART...': tests spend much of their time waiting for servers.
# So the three lists run side by side, and the last, which only computes, at the lowest priority.
# The output of the second and the third comes at the end.
run_all() {
    local prefix=$1 main beside computing folder passed
    read -ra main <<<"$2"
    read -ra beside <<<"$3"
    read -ra computing <<<"$4"
    folder=$(mktemp --directory --tmpdir walberg-parts-XXXXXX)
    # A pipeline, since what is started with & would outlive Ctrl-C.
    {
        run_in_turn "$prefix" "$folder" "${main[@]}" >&3 | {
            run_in_turn "$prefix" "$folder" "${beside[@]}" >"$folder/beside.log" 2>&1
        } | {
            renice -n 19 -p "$BASHPID" >/dev/null
            run_in_turn "$prefix" "$folder" "${computing[@]}" >"$folder/computing.log" 2>&1
        }
    } 3>&1
    cat "$folder"/*.log
    recap "$folder"
    printf '\n%s\nin all %15d s\n' "$(<"$folder/summary")" "$SECONDS"
    passed=$(awk '$2 == "ok"' "$folder/summary" | wc --lines)
    rm -r "$folder"
    ((passed == ${#main[@]} + ${#beside[@]} + ${#computing[@]}))
}

# run_parts PREFIX 'PART...' 'PART...' 'PART...' 'PART...' [PART [ARGUMENT...]]: runs the part named,
# or else those of the first three lists.
run_parts() {
    if (($# == 5)); then
        run_all "${@:1:4}"
        return
    fi
    [[ " ${*:2:4} " == *" $6 "* ]] || die "there is no part '$6'; choose from: ${*:2:4}"
    "$1_$6" "${@:7}"
}
