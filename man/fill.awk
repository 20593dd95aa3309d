# Reads the option and action tables with share/table.awk, then copies the manual with them and its parts filled in.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text
}

function split_as_roff(row, field,    i) {
    split("", field)
    split_row(row, field)
    for (i in field)
        field[i] = escape(field[i])
}

function entry(heading, term, help) {
    return (heading == "" ? "" : ".SS " heading "\n") ".TP\n" term "\n\\&" help "\n"
}

FILENAME ~ /option_table/ && /^ *X\(/ {
    split_as_roff($0, f)
    term = (f[2] == "" ? "" : "\\fB\\-" f[2] "\\fR, ") "\\fB\\-\\-" f[1] "\\fR" (f[3] == "" ? "" : " \\fI" f[3] "\\fR")
    filling["@OPTIONS@"] = filling["@OPTIONS@"] entry(f[5], term, f[4])
}

FILENAME ~ /action_table/ && /^ *X\(/ {
    split_as_roff($0, f)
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
