# shellcheck shell=bash
# For the tests of extreme input: how to make it, and a tftop that is capped in memory and in processor time.
# shellcheck source=tests/e2e/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# Far more than any of these tests needs, and far less than work that grows with the square of its input would.
export CAP_MIB=1024 CAP_SECONDS=10
# shellcheck disable=SC2016 # for the inner shell
TFTOP=(bash -c 'ulimit -c 0 -t "$CAP_SECONDS" -v $((CAP_MIB << 10)); exec tftop --jobs 2 "$@"' tftop)
# A sanitizer needs far more of both.
[[ ! ${ASAN_OPTIONS:-} ]] || TFTOP=(tftop)

# repeat COUNT TEXT: with each # replaced by a number that counts from 0, and each @ by the next.
repeat() {
    TEXT=$2 awk -v count="$1" 'BEGIN {
        parts = split(ENVIRON["TEXT"], part, /[#@]/)
        for (j = 1; j < parts; j++) ahead[j] = substr(ENVIRON["TEXT"], at += length(part[j]) + 1, 1) == "@"
        for (i = 0; i < count; i++) {
            for (j = 1; j < parts; j++) printf "%s%d", part[j], i + ahead[j]
            printf "%s", part[parts]
        }
    }'
}

# letters COUNT
letters() {
    head -c "$1" /dev/zero | tr '\0' a
}

# summary RUN: appends an event that holds the values on standard input, in the text format, to logs/RUN.
summary() {
    mkdir -p "logs/$1"
    { echo 'wall_time: 1 summary {' && cat && echo '}'; } | encode event | encode record >>"$(file_of "$1")"
}

# tensor PLUGIN DTYPE FIELDS SIZE...: a value with the tag `t`.
tensor() {
    echo "value { tag: 't' metadata { plugin_data { plugin_name: '$1' } } tensor { dtype: $2 $3 tensor_shape {"
    printf 'dim { size: %s }\n' "${@:4}"
    echo '} } }'
}

# keras: a value that holds the model's JSON on standard input.
keras() {
    tensor graph_keras_model DT_STRING "string_val: $(encode literal)" 1
}

# refuses STATUS REGEX ARG...: the mode ends with that status, and says why.
refuses() {
    exits "$1" "${@:3}"
    holds err "$2"
}
