# shellcheck shell=bash
# The harness, and what the tests of the media views add to it. make_media.py says what the logs hold.
# shellcheck source=tests/e2e/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/harness.sh"

MEDIA=$SOURCE_DIR/tests/data/media

copy_logs() {
    cp -R --no-preserve=mode "$MEDIA/$1" logs
}

# open_view LOGS KEY [OPTION...]: opens a view, on the first run.
open_view() {
    copy_logs "$1"
    start "${@:3}" logs
    see 'Tags' 'entries'
    press "$2"
    see "\[$2 "
    if [[ $1 == runs ]]; then
        shows 'Tags . a' || press ']'
        see 'Tags . a'
    fi
}

# Appends step 30 to the first run.
grow() {
    cat "$MEDIA/sequel/events.out.tfevents.1" >>logs/a/events.out.tfevents.1
}
