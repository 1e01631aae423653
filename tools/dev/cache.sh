# shellcheck shell=bash
# The folder that ./dev installs into, shared by every checkout of one user.

if [[ -n ${WALBERG_DEV_CACHE:-} ]]; then
    CACHE=$(realpath --canonicalize-missing "$WALBERG_DEV_CACHE")
elif ((EUID == 0)); then
    # Postgres runs as an unprivileged user, to whom root's home is closed.
    CACHE=/var/cache/walberg-dev
else
    CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/walberg-dev
fi

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

# locked NAME COMMAND...: runs an installation while no other of that name runs, in any ./dev. Its
# output goes to stderr.
locked() {
    (
        umask 022
        mkdir -p "$CACHE/installed" "$CACHE/locks"
        exec {lock}>"$CACHE/locks/$1"
        if ! flock --nonblock "$lock"; then
            say "Waiting for another installation ($1)"
            flock "$lock"
        fi
        "${@:2}"
    ) >&2
}

# once NAME VERSION COMMAND...: runs COMMAND unless it has already succeeded for this VERSION.
once() {
    is_installed "$1" "$2" || locked "$1" install_and_record "$@"
}

is_installed() {
    [[ -f $CACHE/installed/$1 && $(<"$CACHE/installed/$1") == "$2" ]]
}

install_and_record() {
    local name=$1 version=$2
    shift 2
    # Another ./dev may have installed it while this one waited for the lock.
    is_installed "$name" "$version" && return
    rm -f "$CACHE/installed/$name"
    "$@"
    printf '%s\n' "$version" >"$CACHE/installed/$name"
}
