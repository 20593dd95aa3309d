# Reads the option and action tables, one X(...) to a line, then copies the manual with them and its parts filled in.

function escape(text) {
    gsub(/\\\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text
}

# Puts the arguments after the id into `field`, as roff text; NULL and 0 become empty.
function split_row(row, field,    count, token) {
    sub(/^[^,]*,/, "", row)
    while (match(row, /"([^"\\]|\\.)*"|'.'|NULL|0/)) {
        token = substr(row, RSTART, RLENGTH)
        row = substr(row, RSTART + RLENGTH)
        token = token ~ /^["']/ ? substr(token, 2, length(token) - 2) : ""
        gsub(/\\"/, "\"", token)
        field[++count] = escape(token)
    }
}

function entry(heading, term, help) {
    return (heading == "" ? "" : ".SS " heading "\n") ".TP\n" term "\n\\&" help "\n"
}

FILENAME ~ /option_table/ && /^ *X\(/ {
    split_row($0, f)
    term = (f[2] == "" ? "" : "\\fB\\-" f[2] "\\fR, ") "\\fB\\-\\-" f[1] "\\fR" (f[3] == "" ? "" : " \\fI" f[3] "\\fR")
    filling["@OPTIONS@"] = filling["@OPTIONS@"] entry(f[5], term, f[4])
}

FILENAME ~ /action_table/ && /^ *X\(/ {
    split_row($0, f)
    filling["@KEYS@"] = filling["@KEYS@"] entry(f[3], "\\fB" f[1] "\\fR", f[2])
}

FILENAME ~ /\.in$/ && $1 == ".so" {
    while ((getline line < $2) > 0)
        print line
    next
}

FILENAME ~ /\.in$/ {
    sub(/@VERSION@/, version)
    printf "%s", ($0 in filling) ? filling[$0] : $0 "\n"
}
