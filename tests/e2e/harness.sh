# shellcheck shell=bash
# What every end-to-end test file sources. Such a file defines functions named test_* and ends with `run_tests "$@"`.
# Each runs under `set -e` in an empty directory, with a tmux server of its own, and is reported in TAP.
# To run some by hand: tests/e2e/scalars.test 'zoom*'. BUILD_DIR says where tftop was built (default: build).
set -u

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD_DIR=${BUILD_DIR:-$SOURCE_DIR/build}
PATIENCE_SECONDS=${PATIENCE_SECONDS:-20} # only a failing test waits this long
export PATH=$BUILD_DIR:$PATH LC_ALL=C.UTF-8 TZ=UTC SHELL=$BASH
export BRAILLE='[⠁⠈⠉⠒⠤⣀⢄⡀⢀]'
# No configuration is read and no view is saved, unless a test names directories of its own.
export XDG_CONFIG_HOME=/dev/null XDG_STATE_HOME=/dev/null
TFTOP=(tftop) # what `exits` and `start` run
unset TMUX NO_COLOR COLORTERM COLUMNS LINES

# ---- Logs

# log RUN TAG STEP VALUE...: appends the values to logs/RUN, at STEP and the steps that follow.
log() {
    log_to "$(file_of "$1")" "${@:2}"
}

# log_to FILE TAG STEP VALUE...
log_to() {
    "$BUILD_DIR/tests/e2e/write-log" "$@"
}

# save PREFIX KEY=VALUE,VALUE...: writes a checkpoint of vectors, whose keys are in bytewise order.
save() {
    mkdir -p "$(dirname "$1")"
    "$BUILD_DIR/tests/e2e/write-checkpoint" "$@"
}

encode() {
    "$BUILD_DIR/tests/e2e/encode" "$@"
}

# event FILE WALL_TIME STEP FIELDS: appends a summary of one value, given in the text format.
event() {
    mkdir -p "${1%/*}"
    echo "wall_time: $2 step: $3 summary { value { $4 } }" | encode event | encode record >>"$1"
}

# hparams: a value that holds the entries on standard input.
hparams() {
    echo "value { tag: '_hparams_/session_start_info' metadata { plugin_data { plugin_name: 'hparams' content: "
    { echo 'session_start_info {' && cat && echo '}'; } | encode hparams | encode literal
    echo '} } }'
}

# log_with_hole RUN TAG STEP VALUE...: appends zeros in place of the values, as NFS can, until `fill_hole RUN`.
log_with_hole() {
    cp "$(file_of "$1")" filled
    log_to filled "${@:2}"
    truncate -r filled "$(file_of "$1")"
}

fill_hole() {
    dd if=filled of="$(file_of "$1")" conv=notrunc status=none
}

# log_ramp RUN TAG FROM TO: appends the steps from FROM to TO, each with itself as its value.
log_ramp() {
    local values
    mapfile -t values < <(seq "$3" "$4")
    log "$1" "$2" "$3" "${values[@]}"
}

file_of() {
    echo "logs/$1/events.out.tfevents.1"
}

# damage RUN OFFSET: overwrites four bytes.
damage() {
    printf XXXX | dd of="$(file_of "$1")" bs=1 seek="$2" conv=notrunc status=none
}

# ---- Assertions

fail() {
    printf '%s\n' "$@"
    if term has-session 2>/dev/null; then
        echo "The screen:"
        screen
    fi
    exit 1
}

# eventually COMMAND...: waits until the command succeeds.
eventually() {
    local deadline=$((SECONDS + PATIENCE_SECONDS))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never so: $*"
        sleep 0.02
    done
}

# `! COMMAND` is exempt from `set -e`; this is not.
not() {
    ! "$@"
}

# is_gone PID: whether the process has ended, even if nobody has reaped it.
is_gone() {
    not grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "expected:" "$2" "but got:" "$1"
}

# holds FILE REGEX
holds() {
    grep -qE -- "$2" "$1" || fail "no /$2/ in $1:" "$(cat "$1")"
}

# exits STATUS ARG...: runs tftop without a terminal, into the files `out` and `err`.
exits() {
    local status=0
    timeout "$PATIENCE_SECONDS" "${TFTOP[@]}" "${@:2}" >out 2>err </dev/null || status=$?
    ((status == $1)) || fail "tftop ${*:2}: status $status, not $1" "$(cat err)"
}

# ---- The terminal

term() {
    tmux -u -f "$SOURCE_DIR/tests/e2e/tmux.conf" -S "$TMPDIR/tmux" "$@"
}

# launch COMMAND ARG...: runs a program in a new terminal, of SIZE (default 100x30).
launch() {
    local size=${SIZE:-100x30}
    # shellcheck disable=SC2016
    term new-session -d -x "${size%x*}" -y "${size#*x}" -- sh -c 'env "$@"; echo $? >status' sh "$@"
}

start() {
    launch "${TFTOP[@]}" "$@"
}

# press KEY...: by tmux's names, such as q, Enter, BTab and C-z.
press() {
    term send-keys -- "$@"
}

type_text() {
    term send-keys -l -- "$1"
}

resize() {
    term resize-window -x "${1%x*}" -y "${1#*x}"
}

# mouse press|release|wheel-up|wheel-down COLUMN ROW, counted from 1.
mouse() {
    local -A buttons=([press]=0 [release]=3 [wheel-up]=64 [wheel-down]=65)
    local bytes
    if pane_is mouse_sgr_flag 0; then
        read -ra bytes < <(printf '%x %x %x\n' $((32 + buttons[$1])) $((32 + $2)) $((32 + $3)))
        term send-keys -H 1b 5b 4d "${bytes[@]}"
    elif [[ $1 == release ]]; then
        type_text $'\e'"[<0;$2;$3m"
    else
        type_text $'\e'"[<${buttons[$1]};$2;$3M"
    fi
}

click() {
    mouse press "$@"
    mouse release "$@"
}

# click_on TEXT: where it first appears.
click_on() {
    local line before row=0
    while IFS= read -r line; do
        row=$((row + 1)) before=${line%%"$1"*}
        if [[ $before != "$line" ]]; then
            click $((${#before} + 1)) "$row"
            return
        fi
    done < <(screen)
    fail "nothing to click on: $1"
}

screen() {
    term capture-pane -p
}

# The same, with its colours and attributes as escape sequences.
styled_screen() {
    term capture-pane -p -e
}

# pane NAME: one of tmux's facts about the terminal, such as pane_pid or cursor_flag.
pane() {
    term display-message -p "#{$1}"
}

pane_is() {
    [[ $(pane "$1") == "$2" ]]
}

# shows PATTERN...: whether each extended regex matches a line now; with a leading !, whether it matches none.
shows() {
    local pattern now status
    now=$(screen)
    for pattern; do
        status=0
        grep -qE -- "${pattern#!}" <<<"$now" || status=$?
        ((status < 2)) || fail "bad pattern: $pattern"
        [[ $pattern == '!'* ]] && status=$((!status))
        ((status == 0)) || return 1
    done
}

# see PATTERN...: waits until one screen shows them all.
see() {
    eventually shows "$@"
}

# differs_from TEXT: whether the screen, less the line with the clock, is no longer the `body` that it was.
differs_from() {
    [[ $(body) != "$1" ]]
}

body() {
    screen | tail -n +2
}

# record FILE: keeps every byte that is sent to the terminal from now on.
record() {
    : >"$1"
    term pipe-pane "cat >>'$PWD/$1'"
}

# ends_with STATUS: waits for the launched program to end.
ends_with() {
    eventually test -s status
    same "$(<status)" "$1"
}

# So that the next `launch` is the only terminal.
close_terminal() {
    term kill-server
    eventually not term has-session
}

# ---- Running

clean_up() {
    term kill-server 2>/dev/null || true
    jobs -p | xargs -r kill 2>/dev/null || true
    # What a job had started may still be writing.
    rm -rf "$TMPDIR" 2>/dev/null || eventually rm -rf "$TMPDIR"
}

run_one() (
    set -eE
    TMPDIR=$(mktemp -d)
    export TMPDIR
    trap clean_up EXIT
    trap 'fail "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND"' ERR
    cd "$TMPDIR"
    "$1"
)

# run_tests [PATTERN]
run_tests() {
    local name output status count=0 failures=0
    for name in $(compgen -A function -X "!test_${1:-*}"); do
        # Not as the condition of an `if`, which would turn `set -e` off.
        output=$(run_one "$name" 2>&1)
        status=$? count=$((count + 1)) name=${name#test_}
        if ((status == 0)); then
            echo "ok $count - ${name//_/ }"
        else
            failures=$((failures + 1))
            printf 'not ok %d - %s\n# %s\n' "$count" "${name//_/ }" "${output//$'\n'/$'\n# '}"
        fi
    done
    echo "1..$count"
    ((count > 0 && failures == 0))
}
