#include "settings/view_store.h"

#include "base/limits.h"
#include "base/path.h"
#include "io/state_file.h"

#include <fnmatch.h>
#include <inttypes.h>

/* The XDG specification says to ignore a directory that is not absolute. */
static char *in_base_directory(const char *variable, const char *under_home, const char *rest)
{
    const char *const base = getenv(variable);
    const char *const home = getenv("HOME");
    if (base && base[0] == '/')
        return xformat("%s/%s", base, rest);
    return home && home[0] == '/' ? xformat("%s/%s/%s", home, under_home, rest) : NULL;
}

char *configuration_path(void)
{
    return in_base_directory("XDG_CONFIG_HOME", ".config", "tftop/config");
}

char *views_directory(void)
{
    return in_base_directory("XDG_STATE_HOME", ".local/state", "tftop");
}

/* The cause comes first, since a notice is cut at the edge of the screen. */
static enum state_result read_file(const char *path, enum settings_file_kind kind, struct settings_file *out,
                                   struct error *problem)
{
    const char *const what = kind == FILE_CONFIGURATION ? "config" : "saved view";
    struct buffer text = {0};
    struct error err;
    *out = (struct settings_file){0};
    enum state_result result = state_file_read(path, LIMIT_SETTINGS_FILE_BYTES, &text, &err);
    if (result == STATE_READ)
        settings_file_parse(out, buffer_bytes(&text), kind);
    buffer_free(&text);
    if (result == STATE_UNREADABLE) {
        error_set(problem, "%s: %s (%s)", what, err.text, path);
    } else if (out->format > VIEW_FORMAT) {
        error_set(problem, "%s: from a newer tftop, so it is left alone (format %" PRId64 " in %s)", what, out->format,
                  path);
        result = STATE_UNREADABLE;
    } else if (out->faults > 1) {
        error_set(problem, "%s: %s (and %zu more in %s)", what, out->first_fault.text, out->faults - 1, path);
    } else if (out->faults) {
        error_set(problem, "%s: %s (%s)", what, out->first_fault.text, path);
    }
    return result;
}

void configuration_read(const char *path, struct settings_file *out, struct error *problem)
{
    read_file(path, FILE_CONFIGURATION, out, problem);
}

/* FNV-1a, over the text and its NUL. Files are found by it, so it never changes. */
static uint64_t hash_on(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

static int compare_bytewise(const void *a, const void *b)
{
    return strcmp((*(const struct name *const *)a)->text, (*(const struct name *const *)b)->text);
}

/* The start of a name, in ASCII, so that the file's name does not depend on a version of Unicode. */
static void add_label(struct buffer *out, const char *text)
{
    enum { LONGEST = 40 };
    static const char kept[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for (size_t i = 0; text[i] && i < LONGEST; i++)
        buffer_putc(out, (char)(strchr(kept, text[i]) ? text[i] : '_'));
    buffer_repeat(out, "_", !*text);
}

void view_store_open(struct view_store *store)
{
    name_list sorted = {0};
    for (size_t i = 0; i < store->path_count; i++) {
        const struct bytes typed = bytes_of(store->paths[i]);
        char *const real = store->hosts && store->hosts[i] ? NULL : real_path(store->paths[i]);
        VEC_PUSH(&store->real_paths,
                 real ? name_of(real) : name_intern(bytes_ends(typed, ":/") ? typed : path_trim(typed)));
        VEC_PUSH(&sorted, VEC_LAST(&store->real_paths));
        if (real)
            VEC_PUSH(&store->protected.paths, real);
    }
    protected_dirs_resolve(&store->protected);
    VEC_SORT(&sorted, compare_bytewise);
    uint64_t hash = hash_on(UINT64_C(0xcbf29ce484222325), store->name ? store->name : "");
    VEC_EACH (i, &sorted)
        hash = hash_on(hash, sorted.at[i]->text);
    struct buffer name = {0};
    add_label(&name, sorted.len ? path_base(sorted.at[0]->text) : "");
    if (store->name) {
        buffer_putc(&name, '@');
        add_label(&name, store->name);
    }
    buffer_printf(&name, "-%016" PRIx64 ".view", hash);
    store->file_name = name.at;
    VEC_FREE(&sorted);
}

void view_store_close(struct view_store *store)
{
    VEC_FREE(&store->real_paths);
    protected_dirs_free(&store->protected);
    free(store->file_name);
    VEC_FREE(&store->visit.runs);
}

/* With several PATHs a run's name starts with its PATH as typed. It is saved with the real one, to be found however
 * the PATH is typed next time. */
static const struct name *respell_run(const struct view_store *store, const struct name *run, bool to_real)
{
    struct buffer name = {0};
    size_t longest = 0;
    for (size_t i = 0; store->path_count > 1 && run->len && i < store->path_count; i++) {
        const struct bytes typed = path_trim(bytes_of(store->paths[i]));
        const struct bytes real = path_trim(name_bytes(store->real_paths.at[i]));
        const struct bytes from = to_real ? typed : real;
        if (from.len < longest || !path_is_within(name_bytes(run), from))
            continue;
        longest = from.len;
        buffer_truncate(&name, 0);
        buffer_add(&name, to_real ? real : typed);
        buffer_add(&name, bytes_from(name_bytes(run), from.len));
    }
    run = name.len ? name_intern(buffer_bytes(&name)) : run;
    buffer_free(&name);
    return run;
}

static struct assignment respell(const struct view_store *store, struct assignment a, bool to_real)
{
    const struct setting *const s = setting_find(name_bytes(a.key));
    a.value = s && s->uses & SETTING_NAMES_RUNS ? respell_run(store, a.value, to_real) : a.value;
    return a;
}

static enum state_result read_view(const struct view_store *store, struct settings_file *out, struct error *problem)
{
    char *const path = path_join(bytes_of(store->directory), store->file_name);
    const enum state_result result = read_file(path, FILE_SAVED_VIEW, out, problem);
    free(path);
    return result;
}

bool view_store_read(struct view_store *store, assignment_list *out, struct error *problem)
{
    struct settings_file file;
    const bool found = read_view(store, &file, problem) != STATE_ABSENT;
    VEC_EACH (i, &file.known)
        VEC_PUSH(out, respell(store, file.known.at[i], false));
    VEC_EACH (i, &file.unknown)
        last_visit_take(&store->visit, file.unknown.at[i]);
    VEC_EACH (i, &store->visit.runs)
        store->visit.runs.at[i].name = respell_run(store, store->visit.runs.at[i].name, false);
    settings_file_free(&file);
    return found;
}

/* Named views are deleted last. An unfinished temporary file ranks as an unnamed view. */
static int rank_for_keeping(const char *name)
{
    if (fnmatch("*-????????????????.view", name, 0) == 0)
        return strchr(name, '@') != NULL;
    return fnmatch("*-????????????????.view.??????", name, 0) == 0 ? 0 : -1;
}

static bool write_text(const struct view_store *store, struct bytes text, struct error *err)
{
    if (text.len > LIMIT_SETTINGS_FILE_BYTES)
        return FAIL(err, "it would be larger than %d MiB", LIMIT_SETTINGS_FILE_BYTES >> 20);
    /* Compare paths as text too, in case a PATH did not exist at the start. */
    char *const real = real_path(store->directory);
    bool inside = false;
    VEC_EACH (i, &store->real_paths)
        inside = inside || path_is_within(bytes_of(real), path_trim(name_bytes(store->real_paths.at[i])));
    free(real);
    if (inside)
        return save_dir_refuse(store->directory, err);
    struct save_dir dir;
    const bool written = save_dir_open(&dir, store->directory, &store->protected, err) &&
                         state_file_replace(&dir, store->file_name, text, err);
    if (written)
        state_files_prune(&dir, rank_for_keeping, LIMIT_SAVED_VIEWS);
    save_dir_close(&dir);
    return written;
}

bool view_store_write(const struct view_store *store, const assignment_list *settings, struct error *err)
{
    /* It is read again, because another tftop, perhaps a newer one, may have saved it since we started. */
    struct settings_file old;
    assignment_list all = {0};
    struct buffer text = {0};
    struct last_visit visit = {0};
    /* A mere visit must not drop the lines that could not be read. */
    const bool replaceable = read_view(store, &old, err) != STATE_UNREADABLE && (settings || !old.faults);
    for (size_t i = 0; i < (settings ? settings->len : old.known.len); i++)
        VEC_PUSH(&all, settings ? respell(store, settings->at[i], true) : old.known.at[i]);
    VEC_EACH (i, &old.unknown)
        if (!last_visit_take(&visit, old.unknown.at[i]))
            VEC_PUSH(&all, old.unknown.at[i]);
    if (store->visit.time > 0) {
        visit.time = store->visit.time;
        visit.runs.len = 0;
    }
    VEC_EACH (i, &store->visit.runs) {
        VEC_PUSH(&visit.runs, store->visit.runs.at[i]);
        VEC_LAST(&visit.runs).name = respell_run(store, store->visit.runs.at[i].name, true);
    }
    last_visit_print(&visit, &all);
    VEC_FREE(&visit.runs);
    saved_view_print(&text, store->name, &store->real_paths, &all);
    const bool written = replaceable && write_text(store, buffer_bytes(&text), err);
    buffer_free(&text);
    VEC_FREE(&all);
    settings_file_free(&old);
    return written;
}
