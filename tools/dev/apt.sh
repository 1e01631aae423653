# shellcheck shell=bash
# Debian packages. Root, or a user with sudo, installs them on the machine. Anyone else gets them
# unpacked into the cache, which the variables of use_unpacked_packages make the tools search.

UNPACKED=$CACHE/packages
UNPACKED_LIBRARIES=$UNPACKED/usr/lib/$(uname -m)-linux-gnu

# These have the machine's paths built in, and do not work from another folder.
SYSTEM_ONLY_PACKAGES=" gcc g++ libc6-dev python3 "

# need_packages PACKAGE[:COMMAND]...: a package is not needed where its COMMAND is on the PATH.
need_packages() {
    local wanted missing=()
    for wanted in "$@"; do
        has_package "$wanted" || missing+=("${wanted%%:*}")
    done
    ((${#missing[@]} > 0)) || return 0
    command -v apt-get >/dev/null ||
        die "this is not Debian or Ubuntu; see docs/development.md. Missing: ${missing[*]}"
    if can_install_packages; then
        locked apt install_packages "${missing[@]}"
    else
        locked apt unpack_packages "${missing[@]}"
        use_unpacked_packages
    fi
}

has_package() {
    if [[ $1 == *:* ]]; then
        command -v "${1#*:}" >/dev/null
    else
        [[ -e $CACHE/installed/package-$1 ]] ||
            [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>&1) == installed* ]]
    fi
}

# Another ./dev may have installed them while this one waited for the lock.
are_missing() {
    local package
    for package in "$@"; do
        has_package "$package" || return 0
    done
    return 1
}

can_install_packages() {
    ((EUID == 0)) && return
    command -v sudo >/dev/null || return
    sudo --non-interactive true 2>/dev/null && return
    # Ask for a password only on a terminal, and only of those whom sudo is likely to accept.
    [[ -t 0 && " $(id --groups --name) " =~ \ (sudo|admin|wheel)\  ]] && sudo --validate
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300
        -o Dpkg::Use-Pty=false)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    are_missing "$@" || return 0
    say "Installing $*"
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-upgrade --no-install-recommends "$@" >/dev/null
}

unpack_packages() {
    local package
    for package in "$@"; do
        [[ $SYSTEM_ONLY_PACKAGES != *" $package "* ]] ||
            die "$package needs root. Have this run: apt-get install --no-install-recommends $*"
    done
    are_missing "$@" || return 0
    say "Unpacking $* into $UNPACKED, for want of root"
    unpack_into "$UNPACKED" "$@"
    mend_links
    for package in "$@"; do
        touch "$CACHE/installed/package-$package"
    done
}

# unpack_into FOLDER [APT_OPTION...] PACKAGE...: with those that they need and the machine lacks.
unpack_into() {
    local archive folder=$1 state=$CACHE/apt
    shift
    mkdir -p "$state/lists/partial" "$state/archives/partial" "$folder"
    local apt=(apt-get -qq -o Debug::NoLocking=true -o "Dir::Cache=$state"
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::extended_states=$state/states")
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-upgrade --no-install-recommends "$@"
    for archive in "$state"/archives/*.deb; do
        # A second C library, out of step with the machine's loader, would crash every program.
        [[ $archive == */libc6_* ]] || dpkg-deb --extract "$archive" "$folder"
        rm "$archive"
    done
}

# A package's links assume that it is unpacked at /. Points each broken one at its file, whether
# that was unpacked too or is on the machine.
mend_links() {
    local link target
    while IFS= read -r -d '' link; do
        target=$(cd "${link%/*}" && realpath --canonicalize-missing --no-symlinks "$(readlink "$link")")
        target=${target#"$UNPACKED"}
        if [[ -e $UNPACKED$target ]]; then
            ln --symbolic --force --no-dereference "$UNPACKED$target" "$link"
        elif [[ -e $target ]]; then
            ln --symbolic --force --no-dereference "$target" "$link"
        fi
    done < <(find "$UNPACKED" -xtype l -print0)
}

use_unpacked_packages() {
    [[ ! -f $UNPACKED/usr/lib/file/magic.mgc ]] || export MAGIC=$UNPACKED/usr/lib/file/magic.mgc
    [[ -d $UNPACKED && :$PATH: != *:$UNPACKED/usr/bin:* ]] || return 0
    local libraries=$UNPACKED_LIBRARIES:${UNPACKED_LIBRARIES/"$UNPACKED/usr"/"$UNPACKED"}
    export PATH=$PATH:$UNPACKED/usr/bin
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export CMAKE_PREFIX_PATH=$UNPACKED/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
    export PERL5LIB=$UNPACKED/usr/share/perl5${PERL5LIB:+:$PERL5LIB}
    # An RPATH, unlike a RUNPATH, also serves the libraries' own libraries, so that the binary runs
    # outside ./dev.
    export LDFLAGS="-Wl,--disable-new-dtags,-rpath,$libraries ${LDFLAGS:-}"
}
