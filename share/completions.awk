# Copies a template from share/completions/, with the line @OPTIONS@ replaced by the options in the words of `shell`.
# An argument written a|b|c completes to those choices, DIR to directories, and any other to nothing.

function backslash(text, special,    out) {
    while (match(text, special)) {
        out = out substr(text, 1, RSTART - 1) "\\" substr(text, RSTART, 1)
        text = substr(text, RSTART + 1)
    }
    return out text
}

function quote(text) {
    return "\"" backslash(text, shell == "fish" ? "[\"$\\\\]" : "[\"$`\\\\]") "\""
}

function for_bash(name, letter, argument, choices,    value) {
    value = quote(choices != "" ? choices : argument == "DIR" ? "directory" : argument != "" ? "text" : "")
    return "        [--" name "]=" value (letter == "" ? "" : " [-" letter "]=" value)
}

function for_zsh(name, letter, argument, choices, help,    rest, both, line) {
    rest = "[" backslash(help, "[][\\\\]") "]"
    if (argument != "")
        rest = rest ":" argument ":" (choices != "" ? "(" choices ")" : argument == "DIR" ? "_files -/" : " ")
    both = letter == "" ? "" : "(-" letter " --" name ")"
    line = "    " quote(both "--" name (argument == "" ? "" : "=") rest)
    return letter == "" ? line : line "\n    " quote(both "-" letter (argument == "" ? "" : "+") rest)
}

function for_fish(name, letter, argument, choices, help,    line) {
    line = "complete -c tftop -l " name (letter == "" ? "" : " -s " letter) (argument == "" ? "" : " -x")
    if (choices != "" || argument == "DIR")
        line = line " -a " quote(choices != "" ? choices : "(__fish_complete_directories (commandline -ct))")
    return line " -d " quote(help)
}

FILENAME ~ /\.h$/ {
    if ($0 !~ /^ *X\(/)
        next
    split_row($0, f)
    choices = f[3] ~ /\|/ ? f[3] : ""
    gsub(/\|/, " ", choices)
    if (shell == "bash")
        options = options for_bash(f[1], f[2], f[3], choices) "\n"
    else if (shell == "zsh")
        options = options for_zsh(f[1], f[2], f[3], choices, f[4]) "\n"
    else
        options = options for_fish(f[1], f[2], f[3], choices, f[4]) "\n"
    next
}

{ printf "%s", $1 == "@OPTIONS@" ? options : $0 "\n" }
