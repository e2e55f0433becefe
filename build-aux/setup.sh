# shellcheck shell=bash
# What examples/run, tests/run and .ci/run share: installing packages, and building under _build/.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_root=${BUILD_DIR:-$top/_build}
prefix=$build_root/prefix
cores=$(nproc)
# Under bash, libtool takes longer than the compiler for many a file.
export CONFIG_SHELL=/bin/sh

say() {
    printf '== %s\n' "$*"
}

die() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        die "failed: $*"
    }
}

# wait_for PID...: waits for them all, and fails if any of them did.
wait_for() {
    local job status=0
    for job; do
        wait "$job" || status=1
    done
    return $status
}

# packages_in LIST...: the Debian packages in build-aux/packages/LIST.txt. A line may also say
# "PACKAGE unless COMMAND", for a command that some releases put in another package.
packages_in() {
    local list package command
    for list; do
        sed 's/#.*//; /^ *$/d' "$top/build-aux/packages/$list.txt"
    done | while read -r package _ command; do
        command -v "$command" >/dev/null || echo "$package"
    done | sort -u
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# install_packages PACKAGE...: installs those that are missing, as root or by sudo.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        say "This is not Debian, so nothing is installed; configure will name what it misses"
        return
    fi
    local package missing=() as_root=()
    for package; do
        # Debian 13 added "t64" to the names of many libraries; apt still knows the old ones.
        is_installed "$package" || is_installed "${package}t64" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing: ${missing[*]}"
    if ((EUID != 0)); then
        as_root=(sudo)
        sudo true 2>/dev/null || die "cannot become root. Run this as root, then try again:
    apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    fi
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q
        -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update >/dev/null || say "apt-get update failed; trying the lists at hand"
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

install_lists() {
    local packages
    mapfile -t packages < <(packages_in "$@")
    install_packages "${packages[@]}"
}

prepare_source_tree() {
    [[ $top$build_root != *[[:space:]]* ]] ||
        die "autoconf and libtool cannot build in a path with spaces: move $top"
    [[ -x $top/configure ]] || quietly autoreconf -i "$top"
    if [[ -e $top/config.status ]]; then
        say "Running make distclean: a configured source tree cannot be built elsewhere"
        quietly make -C "$top" distclean
    fi
}

# build_in NAME [CONFIGURE-ARGUMENT...]: builds in $build_root/NAME.
build_in() {
    local directory=$build_root/$1
    shift
    prepare_source_tree
    if [[ $(cat "$directory/arguments" 2>/dev/null) != "$top $*" ]]; then
        rm -rf "$directory"
        mkdir -p "$directory"
        quietly env -C "$directory" "$top/configure" "$@"
        echo "$top $*" >"$directory/arguments"
    fi
    quietly make -C "$directory" -j"$cores"
}

# together BUILD-FUNCTION...: runs them side by side, so that no core waits for a configure script
# or a link. The first make of each may have to regenerate configure, so that is done beforehand.
together() {
    local build jobs=()
    prepare_source_tree
    [[ ! -e $build_root/main/Makefile ]] || make -s -C "$build_root/main" Makefile &>/dev/null || true
    for build; do
        "$build" &
        jobs+=($!)
    done
    wait_for "${jobs[@]}"
}

# with_ccache COMMAND...: keeps the objects, if ccache is installed. The full tests build the
# tarball with the same flags and relative paths, and so compile only what differs.
with_ccache() {
    PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$build_root/ccache CCACHE_BASEDIR=$top \
        CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 "$@"
}

# Builds everything and installs it under $prefix.
build_and_install() {
    say "Building, and installing under $prefix (about a minute, the first time)"
    with_ccache build_in main --prefix="$prefix" ${WERROR:+--enable-werror}
    quietly make -C "$build_root/main" install
}

# One build serves the sanitized tests and the fuzzers.
sanitizer_flags="-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
build_sanitized() {
    say "Building gprof-report with clang, AddressSanitizer and UBSan"
    build_in sanitized --disable-runtime ${WERROR:+--enable-werror} CC=clang \
        CFLAGS="$sanitizer_flags -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"
}
