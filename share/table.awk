# Reads the tables of src/cli/option_table.h and src/ui/action_table.h, which have one X(...) to a line.

# Puts the arguments after the id into `field`; NULL and 0 become empty.
function split_row(row, field,    count, token) {
    sub(/^[^,]*,/, "", row)
    while (match(row, /"([^"\\]|\\.)*"|'.'|NULL|0/)) {
        token = substr(row, RSTART, RLENGTH)
        row = substr(row, RSTART + RLENGTH)
        token = token ~ /^["']/ ? substr(token, 2, length(token) - 2) : ""
        gsub(/\\"/, "\"", token)
        gsub(/\\\\/, "\\", token)
        field[++count] = token
    }
}
