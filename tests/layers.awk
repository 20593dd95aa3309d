# Given every source file under src/, by paths relative to it, prints each line that breaks the layering of
# docs/architecture.md, and fails if there is one.

BEGIN {
    may_use["os"] = ""
    may_use["base"] = "os"
    may_use["io"] = "base os"
    may_use["data"] = "base"
    may_use["text"] = "base"
    may_use["model"] = "data base"
    may_use["analysis"] = "model data base"
    may_use["graph"] = "model text data base"
    may_use["format"] = "model text io data base"
    may_use["query"] = "analysis graph model text data base"
    may_use["load"] = "format graph model io data base os"
    may_use["draw"] = "analysis query model text data base"
    may_use["settings"] = "load query graph model text io data base"
    may_use["report"] = "analysis draw load query graph model text io data base os"
    may_use["ui"] = "analysis settings draw load query graph model text io data base os"
    may_use["demo"] = "format io base"
    may_use["cli"] = "settings report query graph model text data base"
    may_use["main.c"] = "settings cli demo ui report load io data base os"
}

function layer_of(path) {
    sub(/\/.*/, "", path)
    return path
}

# The seam for weights is the same for every format, and --decode exists to show what is inside serialized messages.
function is_exempt(header) {
    return header == "format/weights.h" && from ~ /^(ui|report)$/ || header ~ /^format\// && FILENAME ~ /^report\/decode\//
}

function refuse(why) {
    print "src/" FILENAME ":" FNR ": " why
    failed = 1
}

FNR == 1 {
    from = layer_of(FILENAME)
    if (!(from in may_use))
        refuse("this is in no layer that tests/layers.awk knows")
}

# By its names as well as its headers, since a header of format/ may bring them in.
from != "format" && /protobuf-c\/|\.pb-c\.h|(^|[^A-Za-z0-9_])([Pp][Bb]__|ProtobufC|protobuf_c_|PROTOBUF_C_)/ {
    refuse("protobuf-c is for format/ alone")
}

# By name too, since a header of load/ may bring these in.
from !~ /^(format|load|demo)$/ && FILENAME !~ /^report\/decode\// &&
    /(^|[^A-Za-z0-9_.>])(formats\[|format_of\(|record_(next|detect)\(|(event|summary)_(parse|decode)\(|wire_[a-z_]+\()/ {
    refuse("only format/ and load/ know a file's format")
}

from != "io" && /(^|[^A-Za-z0-9_.>])(f?stat(at)?|lstat|statx|readlink|f?open(at)?|opendir|scandir|glob|f?access(at)?|pread)\(/ {
    refuse("files are looked up, opened and listed in io/ alone")
}

from != "os" && /<(sys\/(inotify|eventfd|signalfd|prctl)|linux\/.*|malloc|sched)\.h>/ {
    refuse("what is particular to Linux is for os/ alone")
}

/^[ \t]*#[ \t]*include/ && (from in may_use) {
    split($0, part, /["<>]/)
    header = part[2]
    to = layer_of(header)
    if (header ~ /(^|\/)\.\.?\//)
        refuse("name " header " by its path from src/")
    else if ((to in may_use) && to != from && !index(" " may_use[from] " ", " " to " ") && !is_exempt(header))
        refuse(from " may not include " header)
    else if (header ~ /(^|\/)(n?curses|term|termcap)\.h$/ && FILENAME != "ui/term/terminal.c")
        refuse("curses is for ui/term/terminal.c alone")
}

END { exit failed }
