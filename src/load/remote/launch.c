#include "load/remote/launch.h"

#include "base/limits.h"
#include "io/procfs.h"
#include "io/source.h"
#include "load/remote/address.h"
#include "load/remote/protocol.h"
#include "os/machine.h"
#include "os/process.h"

#include <unistd.h>

#define FINDS_NONE "finds-none"

/* The user's login shell reads this, whichever that is, so within its single quotes there is no single quote, !,
 * backslash or newline. It is the same for every host and PATH: all else goes through standard input. */
// clang-format off
static const char script[] =
    "sh -c '"
    "cache=${XDG_CACHE_HOME:-$HOME/.cache}/tftop; "
    "copy=$cache/tftop-" PACKAGE_VERSION "-$(uname -m); "
    "fits() { [ \"$(\"$1\" --serve </dev/null 2>/dev/null)\" = \"" GREETING "\" ]; }; "
    "try() { fits \"$1\" && exec \"$1\" --serve; }; "
    "fail() { echo \"$1\" >&2; exit 1; }; "

    /* A cluster shares its files, so ours may be there too. Another user's file at that path is not run. */
    "read -r ours; "
    "try tftop; try \"$HOME/.local/bin/tftop\"; [ -O \"$ours\" ] && try \"$ours\"; try \"$copy\"; "
    "echo \"tftop-\"\"" FINDS_NONE "|$(uname -sm)|$(tftop --version 2>/dev/null </dev/null)|$cache\"; "

    /* The PATHs come one to a line, and nothing is written inside them. */
    "above=$cache; until [ -d \"$above\" ]; do above=$(dirname \"$above\"); done; above=$(cd \"$above\" && pwd -P); "
    "within() { case $1/ in \"${path%/}\"/*) fail \"$cache is inside a PATH, where tftop writes nothing\";; esac; }; "
    "while IFS= read -r path && [ \"$path\" ]; do "
        "case $path in \"~\" | \"~/\"*) path=$HOME${path#?};; esac; "
        "case $path in /*) ;; *) path=$PWD/$path;; esac; within \"$cache\"; "
        "path=$(cd \"$path\" 2>/dev/null && pwd -P) || continue; "
        "within \"$above\"; "
    "done; "

    /* Then what cksum says of the program, and the program. */
    "read -r sum size rest || exit; "
    "mkdir -p \"$cache\" && new=$(mktemp \"$cache/new.XXXXXX\") || exit; "
    "clean() { rm -f \"$new\"; }; trap clean EXIT; trap exit HUP INT PIPE TERM; "
    "head -c \"$size\" >\"$new\" || exit; "
    "[ \"$(cksum <\"$new\")\" = \"$sum $size\" ] || fail \"the copy arrived damaged\"; "
    "chmod 700 \"$new\" && fits \"$new\" || fail \"the copy does not run in $cache\"; "
    "mv -f \"$new\" \"$copy\" && exec \"$copy\" --serve"
    "'";
// clang-format on

bool launch_start(struct subprocess *ssh, const struct name *host, struct buffer *to_send, struct error *err)
{
    const char *const name = host_for_ssh(host)->text;
    /* The configuration may ask for a terminal, forwarded ports or a shared connection that outlives this one. */
    const char *const plain[] = {
        "ssh",  "-Txa", "-oClearAllForwardings=yes", "-oControlMaster=no", "-oRemoteCommand=none", "--", name,
        script, NULL};
    const char *const wrapped[] = {"/bin/sh", "-c", "exec $TFTOP_SSH \"$@\"", "TFTOP_SSH", name, script, NULL};
    const int failure = subprocess_start(ssh, address_wrapper() ? wrapped : plain);
    if (failure)
        return FAIL(err, "cannot run ssh: %s", error_describe(failure));
    char *const ours = proc_link(getpid(), "exe");
    buffer_printf(to_send, "%s\n", ours && !strchr(ours, '\n') ? ours : "");
    free(ours);
    return true;
}

/* What follows the text; its data is NULL if the text is not there. */
static struct bytes after(struct bytes in, const char *text)
{
    const uint8_t *const found = bytes_find(in, text);
    return found ? bytes_from(in, (size_t)(found - in.data) + strlen(text)) : (struct bytes){0};
}

static const struct name *next_field(struct bytes *line)
{
    enum { LONGEST = 200 };
    const struct bytes field = bytes_cut(line, '|');
    return name_intern(bytes_at(field.data, MIN(field.len, LONGEST)));
}

enum launch_news launch_listen(struct bytes *in, struct far_system *out)
{
    struct bytes rest = after(*in, GREETING "\n");
    if (rest.data) {
        *in = rest;
        return LAUNCH_IS_DONE;
    }
    rest = after(*in, "tftop-" FINDS_NONE "|");
    if (!rest.data || !bytes_has(rest, "\n"))
        return in->len > LIMIT_BANNER_BYTES ? LAUNCH_IS_DROWNED : LAUNCH_GOES_ON;
    struct bytes line = bytes_trim(bytes_cut_line(&rest));
    out->machine = next_field(&line);
    out->version = next_field(&line);
    out->cache = next_field(&line);
    *in = rest;
    return LAUNCH_FINDS_NONE;
}

void launch_add_advice(struct error *err)
{
    const struct error cause = *err;
    error_set(err, "%.300s. Install " PACKAGE_STRING " there, on its PATH or as ~/.local/bin/tftop", cause.text);
}

static bool put_copy(struct buffer *to_send, const name_list *paths, struct error *err)
{
    char *const program = xformat("/proc/%d/exe", getpid());
    char checksum[256];
    struct source source;
    const bool is_open = source_open(&source, program);
    const bool has_checksum = command_read((const char *[]){"cksum", program, NULL}, checksum, sizeof checksum);
    VEC_EACH (i, paths)
        buffer_printf(to_send, "%s\n", paths->at[i]->text);
    if (is_open && has_checksum) {
        buffer_printf(to_send, "\n%s", checksum);
        buffer_add(to_send, source_read(&source, 0, source.size));
    }
    source_close(&source);
    free(program);
    return (is_open && has_checksum) || FAIL(err, "cksum could not read this one");
}

static bool may_copy(const struct far_system *far, const name_list *paths, struct error *err)
{
    if (!process_is_static())
        return FAIL(err, "only the static build can copy itself");
    if (!name_is(far->machine, machine_kind().text))
        return FAIL(err, "this one is for %s, not for %s", machine_kind().text, far->machine->text);
    VEC_EACH (i, paths)
        if (strchr(paths->at[i]->text, '\n'))
            return FAIL(err, "this one is not copied to a host whose PATH has a line break");
    return true;
}

bool launch_send_copy(struct buffer *to_send, const struct far_system *far, const name_list *paths, struct error *err)
{
    if (may_copy(far, paths, err) && put_copy(to_send, paths, err))
        return true;
    if (name_is(far->version, PACKAGE_STRING))
        error_prefix(err, "it has another build of " PACKAGE_STRING ", and ");
    else
        error_prefix(err, "it has %s, and ", far->version->len ? far->version->text : "no tftop");
    launch_add_advice(err);
    return false;
}
