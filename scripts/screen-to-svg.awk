# Turns the output of `tmux capture-pane -e` into SVG. Takes `columns` and `rows`; run it with LC_ALL=C.
# Every character is taken to be one cell wide. Braille, bars and lines are drawn as shapes, so that they join up.

BEGIN {
    W = 10; H = 20; MARGIN = 10
    PAPER = "#14161b"; INK = "#d8dbe2"
    split("#14161b #e5636b #7fc46f #e0b95c #5c9cf0 #c47fe0 #52bfc9 #d8dbe2", basic, " ")
    for (i = 1; i < 256; i++)
        byte[sprintf("%c", i)] = i
    # The arms of each line character: left, right, up, down.
    n = split("─ lr │ ud ┌ rd ┐ ld └ ru ┘ lu ├ rud ┤ lud ┬ lrd ┴ lru ┃ ud", pairs, " ")
    for (i = 1; i < n; i += 2)
        arms[pairs[i]] = pairs[i + 1]
    printf "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='DejaVu Sans Mono' " \
           "font-size='16.5'><rect width='100%%' height='100%%' fill='%s'/>\n",
           columns * W + 2 * MARGIN, rows * H + 2 * MARGIN, PAPER
}

function level(step) {
    return step ? 55 + 40 * step : 0
}

function palette(n,    grey) {
    if (n < 16)
        return basic[n % 8 + 1]
    grey = 8 + 10 * (n - 232)
    if (n >= 232)
        return sprintf("#%02x%02x%02x", grey, grey, grey)
    n -= 16
    return sprintf("#%02x%02x%02x", level(int(n / 36)), level(int(n / 6) % 6), level(n % 6))
}

function set_style(parameters,    p, count, i, code) {
    count = split(parameters == "" ? "0" : parameters, p, ";")
    for (i = 1; i <= count; i++) {
        code = p[i] + 0
        if (code == 0) { fg = bg = ""; bold = dim = underline = reverse = 0 }
        else if (code == 1) bold = 1
        else if (code == 2) dim = 1
        else if (code == 4) underline = 1
        else if (code == 7) reverse = 1
        else if (code == 38) fg = palette(p[i += 2] + 0)
        else if (code == 48) bg = palette(p[i += 2] + 0)
        else if (code == 39) fg = ""
        else if (code == 49) bg = ""
        else if (code % 60 >= 30 && code % 60 < 38) fg = palette(code % 10)
        else if (code % 60 >= 40 && code % 60 < 48) bg = palette(code % 10)
    }
}

function box(x, y, width, height) {
    printf "<rect x='%g' y='%g' width='%g' height='%g'/>", x, y, width, height
}

function draw_braille(x, y, dots,    bit) {
    for (bit = 0; bit < 8; bit++)
        if (int(dots / 2 ^ bit) % 2)
            printf "<circle cx='%g' cy='%g' r='1.6'/>", x + W / 4 + W / 2 * (bit < 6 ? int(bit / 3) : bit - 6),
                   y + H / 8 + H / 4 * (bit < 6 ? bit % 3 : 3)
}

function draw_line(x, y, directions, thickness,    left) {
    left = x + W / 2 - int(thickness / 2)
    if (directions ~ /l/) box(x, y + H / 2, W / 2, 1)
    if (directions ~ /r/) box(x + W / 2, y + H / 2, W / 2, 1)
    if (directions ~ /u/) box(left, y, thickness, H / 2)
    if (directions ~ /d/) box(left, y + H / 2, thickness, H / 2)
}

function draw_glyph(x, y, glyph,    code, height) {
    # As a code point, if it lies from U+2000 to U+2FFF.
    if (byte[substr(glyph, 1, 1)] == 226)
        code = 8192 + byte[substr(glyph, 2, 1)] % 64 * 64 + byte[substr(glyph, 3, 1)] % 64
    if (glyph in arms) {
        draw_line(x, y, arms[glyph], glyph == "┃" ? 3 : 1)
    } else if (code >= 10240 && code < 10496) {
        draw_braille(x, y, code - 10240)
    } else if (code > 9600 && code <= 9608) {
        height = int(H * (code - 9600) / 8)
        box(x, y + H - height, W, height)
    } else if (glyph != " ") {
        printf "<text x='%g' y='%g'%s>%s</text>", x, y + H - 5, bold ? " font-weight='bold'" : "",
               glyph == "<" ? "&lt;" : glyph == "&" ? "&amp;" : glyph
    }
}

function draw_cell(x, y, glyph,    ink, paper) {
    ink = fg == "" ? INK : fg
    paper = bg == "" ? PAPER : bg
    if (reverse || bg != "")
        printf "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>", x, y, W, H, reverse ? ink : paper
    printf "<g fill='%s' fill-opacity='%s'>", reverse ? paper : ink, dim ? "0.55" : "1"
    draw_glyph(x, y, glyph)
    if (underline)
        box(x, y + H - 2, W, 1)
    print "</g>"
}

{
    x = MARGIN
    for (rest = $0; rest != ""; rest = substr(rest, used + 1)) {
        if (match(rest, /^\033\[[0-9;]*m/)) {
            used = RLENGTH
            set_style(substr(rest, 3, used - 3))
        } else {
            lead = byte[substr(rest, 1, 1)]
            used = lead < 128 ? 1 : lead < 224 ? 2 : lead < 240 ? 3 : 4
            draw_cell(x, MARGIN + (NR - 1) * H, substr(rest, 1, used))
            x += W
        }
    }
}

END { print "</svg>" }
