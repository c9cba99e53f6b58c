# shellcheck shell=bash
# Shared by the other scripts: installs the system packages that are missing, and says so.

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
has() { command -v "$1" >/dev/null; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        die "sudo is not installed. Run this as root, then try again: $*"
    fi
}

# Usage: install_package WHAT APT_NAME DNF_NAME BREW_NAME
install_package() {
    if has apt-get; then
        say "$1 is missing. Installing it with: apt-get install $2"
        # One unreachable third-party source fails the update, yet rarely matters to the install.
        as_root apt-get update -qq || say "Some package lists are out of date; trying anyway."
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2"
    elif has dnf; then
        say "$1 is missing. Installing it with: dnf install $3"
        as_root dnf install -y "$3"
    elif has brew; then
        say "$1 is missing. Installing it with: brew install $4"
        brew install "$4"
    else
        die "$1 is missing, and there is no apt-get, dnf or brew. Install it, put it on the PATH and try again."
    fi >&2
}

# Looks in the same places as src/postgres/installation.rs.
has_postgres() {
    local server
    for server in "$(command -v postgres)" /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres \
        {/opt/homebrew,/usr/local}/opt/postgresql*/bin/postgres; do
        if [[ -x $server && $("$server" --version) =~ \)\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 15)); then
            return 0
        fi
    done
    return 1
}

install_prerequisites() {
    has cargo || die "cargo is missing. Install Rust 1.95 or newer with rustup, then try again."
    has cc || install_package "A C compiler" build-essential gcc gcc
    has_postgres && return
    install_package PostgreSQL postgresql postgresql-server postgresql@17
    has_postgres || die "this system's PostgreSQL is older than 15. Install a newer one from postgresql.org."
}

# Usage: need_tool PROGRAM CONDA_PACKAGE
# For programs that system packages lack. One that is not on the PATH is installed under target/.
need_tool() {
    local prefix=$PWD/target/tools/$1
    has "$1" && return
    if [[ ! -x $prefix/bin/$1 ]]; then
        has micromamba || die "$1 is missing. Put it on the PATH, or install micromamba, which can fetch it."
        say "$1 is missing. Installing conda-forge's $2 in $prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$2" >&2
    fi
    PATH=$PATH:$prefix/bin
}

# Runs a cargo command, and prints the binary's path as cargo reports it: the target folder can be configured.
built_binary() {
    cargo "$@" --locked --message-format json-render-diagnostics |
        sed -n 's|.*"executable":"\([^"]*/fleetwright\)".*|\1|p'
}

# Makes the integration tests that follow log the drivers' requests, for scripts/conformance to judge.
start_request_log() {
    export FLEETWRIGHT_REQUEST_LOG=$PWD/target/conformance/requests
    rm -rf "$FLEETWRIGHT_REQUEST_LOG"
}

# Puts a Python with the pinned packages on the PATH, installing them under target/ if they have changed.
use_python_packages() {
    local venv=$PWD/target/conformance/venv
    export PATH=$venv/bin:$PATH
    cmp -s conformance/requirements.txt "$venv/requirements.txt" && return
    python3 -c 'import ensurepip' 2>/dev/null || install_package "Python's venv" python3-venv python3 python
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement conformance/requirements.txt
    cp conformance/requirements.txt "$venv/"
}
