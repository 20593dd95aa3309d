# shellcheck shell=bash
# For the tests of other hosts: a stand-in for ssh, for which a host is a directory under hosts/.
# shellcheck disable=SC2016 # the stand-in's commands are expanded by the stand-in
# shellcheck source=tests/e2e/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# stand_in_for_ssh [COMMANDS]: the commands run first, on the host, with its name in $1 and tftop's command in $2.
stand_in_for_ssh() {
    printf '%s\n' "#!$BASH" "echo \$\$ >>'$PWD/connections'" \
        "cd '$PWD/hosts/'\"\$1\" 2>/dev/null || { echo \"no route to \$1\" >&2; exit 255; }" \
        'export HOME=$PWD; unset XDG_CACHE_HOME' "${1:-}" 'exec sh -c "$2"' >ssh.new
    chmod +x ssh.new
    mv ssh.new fake-ssh
    export TFTOP_SSH=$PWD/fake-ssh
}

# on HOST COMMAND ARG...: runs a command in the host's directory.
on() (
    mkdir -p "hosts/$1"
    cd "hosts/$1" && "${@:2}"
)

# Ends the latest connection, as a network does.
cut_connection() {
    kill -9 -- "-$(tail -n 1 connections)"
}
