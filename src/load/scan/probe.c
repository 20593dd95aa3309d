#include "load/scan/probe.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/natural_order.h"
#include "base/path.h"
#include "format/log_format.h"
#include "format/table/log_names.h"
#include "os/change_events.h"
#include "os/machine.h"

/* Directories that hold copies in progress, deleted runs, W&B's link to a run that is there anyway, or no logs. */
static bool is_ignored_directory(const char *base)
{
    static const char *const ignored[] = {".git",     ".~tmp~", ".rsync-partial", ".snapshot",
                                          "__MACOSX", ".trash", "latest-run"};
    return BYTES_IS_AMONG(bytes_of(base), ignored);
}

/* The format that a directory entry's name suggests. Stray copies have none, since they would double a run's points. */
static const struct format *format_for_entry(const struct format *owner, const char *base)
{
    /* rsync's temporary copies, macOS's ._ files and editors' swap files all start with a dot. The endings are those
     * of the profiler's marker, and of unfinished copies by rclone, gsutil and browsers. */
    static const char *const strays[] = {".profile-empty", ".partial", ".gstmp", ".part", ".crdownload"};
    if (base[0] == '.')
        return NULL;
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        if (bytes_ends(bytes_of(base), strays[i]))
            return NULL;
    return owner ? owner : format_by_name(base);
}

static size_t text_kind(const struct format *format, const char *base)
{
    return format == &formats[FORMAT_TEXT_LOG] ? text_kind_of(base) : TEXT_KINDS;
}

static bool is_searched(const struct format *format, size_t kind, enum text_search search)
{
    return format &&
           (search == SEARCH_NONE ? !format->is_copied_by_loggers : search == SEARCH_ALL || kind == TEXT_KINDS);
}

bool probe_would_list(const struct format *owner, enum text_search search, const char *base, bool is_directory)
{
    const struct format *const format = format_for_entry(owner, base);
    /* Or else a data set that is being written would have its directory listed again for each file. */
    const bool is_telling = is_searched(format, text_kind(format, base), search) &&
                            format != &formats[FORMAT_BESIDE_WEIGHTS] &&
                            (!format->has_telling_name || format->has_telling_name(base));
    return (is_directory || is_telling) && !is_ignored_directory(base);
}

bool name_promises_run(const struct format *format, const char *base)
{
    const struct log_format *const log = format ? format->log : NULL;
    return log && log->traits.role == ROLE_LOG && (format != &formats[FORMAT_TEXT_LOG] || log_name_is_usual(base));
}

struct listing {
    struct probe *probe;
    size_t possible_data; /* the files that may be a data set of weights, listed or not */
    size_t others;        /* those of FORMAT_BESIDE_WEIGHTS */
    struct {
        size_t count;
        uint64_t first, spacing; /* the greatest that divides the distances between them */
    } numbered;                  /* those of them whose names end in a number */
    struct name_sample texts[TEXT_KINDS], folders;
    bool keeps_all[TEXT_KINDS];
};

/* The last one in the name, or UINT64_MAX. */
static uint64_t number_in(const char *base)
{
    uint64_t number = UINT64_MAX;
    const char *const ending = strrchr(base, '.');
    for (char *end; (base += strcspn(base, "0123456789")) < ending; base = end)
        number = strtoull(base, &end, 10);
    return number;
}

/* A data set numbers its files one by one, and a job its checkpoints by the step. Returns whether they may be steps. */
static bool note_number(struct listing *l, uint64_t number)
{
    if (number == UINT64_MAX)
        return false;
    l->numbered.first = l->numbered.count++ ? l->numbered.first : number;
    for (uint64_t rest = MAX(number, l->numbered.first) - MIN(number, l->numbered.first); rest;) {
        const uint64_t remainder = l->numbered.spacing % rest;
        l->numbered.spacing = rest;
        rest = remainder;
    }
    return l->numbered.spacing != 1 && l->numbered.count <= LIMIT_SHARDS;
}

static void take_entry(void *context, const char *base, enum file_type type)
{
    struct listing *const l = context;
    struct probe *const p = l->probe;
    const struct format *named_as = format_for_entry(p->owner, base);
    size_t kind = type == TYPE_DIRECTORY ? TEXT_KINDS : text_kind(named_as, base);
    named_as = is_searched(named_as, kind, p->search) ? named_as : NULL;
    kind = named_as ? kind : TEXT_KINDS;
    if (kind < TEXT_KINDS || type == TYPE_DIRECTORY)
        name_sample_offer(kind < TEXT_KINDS ? &l->texts[kind] : &l->folders, base);
    if ((kind < TEXT_KINDS && l->texts[kind].count > LIMIT_TEXT_FILES && !l->keeps_all[kind]) ||
        (!named_as && type != TYPE_UNRESOLVED && type != TYPE_DIRECTORY) || is_ignored_directory(base))
        return;
    if (named_as == &formats[FORMAT_BESIDE_WEIGHTS] && type != TYPE_DIRECTORY && ++l->others > LIMIT_UNTOLD_CHECKPOINTS)
        return;
    char *const path = path_join(name_bytes(p->path), base);
    struct file_status status;
    named_as = named_as && named_as->is_in_place && !p->owner ? format_by_place(path) : named_as;
    const bool may_be_data =
        named_as && type != TYPE_DIRECTORY && named_as->has_telling_name && !named_as->has_telling_name(path);
    l->possible_data += may_be_data;
    const bool may_be_step = may_be_data && note_number(l, number_in(base));
    /* A dangling link counts, since it may yet lead to a run. */
    if (may_be_data ? may_be_step || l->possible_data <= LIMIT_UNTOLD_CHECKPOINTS
                    : named_as || type == TYPE_DIRECTORY ||
                          (type == TYPE_UNRESOLVED && (file_stat(path, &status) != 0 || status.type == TYPE_DIRECTORY)))
        VEC_PUSH(&p->entries, (struct entry){xstrdup(base), named_as, type, may_be_data, kind});
    free(path);
}

static int compare_entries(const void *a, const void *b)
{
    return natural_compare(bytes_of(((const struct entry *)a)->base), bytes_of(((const struct entry *)b)->base));
}

/* If x is there beside x.gz, their points would count twice. */
static void drop_compressed_twins(struct probe *p)
{
    size_t kept = 0;
    VEC_EACH (i, &p->entries) {
        const struct entry entry = p->entries.at[i];
        const bool is_packed = kept && entry.named_as && bytes_ends(bytes_of(entry.base), ".gz");
        struct entry plain = {is_packed ? xformat("%.*s", (int)(strlen(entry.base) - strlen(".gz")), entry.base)
                                        : NULL};
        if (is_packed && bsearch(&plain, p->entries.at, kept, sizeof plain, compare_entries))
            free(entry.base);
        else
            p->entries.at[kept++] = entry;
        free(plain.base);
    }
    p->entries.len = kept;
}

static void gather(struct listing *l)
{
    struct probe *const p = l->probe;
    probe_free(p);
    l->possible_data = l->others = l->numbered.count = l->numbered.spacing = 0;
    p->listing_failure = directory_list(p->path->text, take_entry, l);
}

/* Sets `keeps_all`. Returns whether that calls for files that were left out of the listing. */
static bool judge_texts(struct listing *l)
{
    struct probe *const p = l->probe;
    bool has_logs = p->is_root || p->leads_to_logs;
    bool needs_more = false;
    VEC_EACH (i, &p->entries)
        has_logs = has_logs || (p->entries.at[i].text_kind == TEXT_KINDS &&
                                name_promises_run(p->entries.at[i].named_as, p->entries.at[i].base));
    const size_t most = text_most_opened(name_bytes(p->path), has_logs);
    for (size_t i = 0; i < TEXT_KINDS; i++) {
        const enum sample_verdict verdict =
            l->texts[i].count > most ? text_sample_files(name_bytes(p->path), &l->texts[i]) : SAMPLE_HAS_LOG;
        l->keeps_all[i] = verdict == SAMPLE_HAS_LOG;
        needs_more = needs_more || (l->keeps_all[i] && l->texts[i].count > LIMIT_TEXT_FILES);
        p->has_data_texts = p->has_data_texts || verdict == SAMPLE_HAS_NONE;
        p->is_too_early = p->is_too_early || verdict == SAMPLE_TOO_EARLY;
    }
    p->has_data_folders = p->search == SEARCH_ALL && !p->owner && l->folders.count > LIMIT_TEXT_FOLDERS &&
                          text_folders_are_data(name_bytes(p->path), &l->folders);
    return needs_more;
}

static void drop_data_sets(const struct listing *l)
{
    struct probe *const p = l->probe;
    VEC_EACH (i, &p->entries) {
        const struct entry *const e = &p->entries.at[i];
        p->leads_to_logs = p->leads_to_logs || ((e->text_kind == TEXT_KINDS || l->keeps_all[e->text_kind]) &&
                                                name_promises_run(e->named_as, e->base));
    }
    bool has_checkpoint = false;
    VEC_EACH (i, &p->entries)
        has_checkpoint = has_checkpoint || (p->entries.at[i].named_as && p->entries.at[i].named_as->weights &&
                                            !p->entries.at[i].may_be_data);
    const bool has_steps = l->numbered.spacing > 1;
    const bool has_weights_as_data =
        l->possible_data - (has_steps ? l->numbered.count : 0) >
        (p->is_root || p->leads_to_logs ? LIMIT_UNTOLD_CHECKPOINTS : LIMIT_UNTOLD_CHECKPOINTS_ELSEWHERE);
    size_t kept = 0;
    VEC_EACH (i, &p->entries) {
        const struct entry e = p->entries.at[i];
        const bool is_step = e.may_be_data && has_steps && number_in(e.base) != UINT64_MAX;
        const bool is_stray = e.named_as == &formats[FORMAT_BESIDE_WEIGHTS] && e.type != TYPE_DIRECTORY &&
                              (!has_checkpoint || has_weights_as_data || l->others > LIMIT_UNTOLD_CHECKPOINTS);
        if ((e.may_be_data && has_weights_as_data && !is_step) || is_stray ||
            (e.text_kind < TEXT_KINDS && !l->keeps_all[e.text_kind]))
            free(e.base);
        else
            p->entries.at[kept++] = e;
    }
    p->entries.len = kept;
}

static void list(struct probe *p)
{
    const double before = machine_thread_usage().cpu_seconds;
    struct listing l = {p};
    p->has_listed = true;
    gather(&l);
    if (judge_texts(&l))
        gather(&l);
    drop_data_sets(&l);
    for (size_t i = 0; i < TEXT_KINDS; i++)
        name_sample_free(&l.texts[i]);
    name_sample_free(&l.folders);
    VEC_SORT(&p->entries, compare_entries);
    drop_compressed_twins(p);
    p->listing_cost = machine_thread_usage().cpu_seconds - before;
}

/* Failing, as at the system's limit on watches, only leaves the path to polling. */
static void watch(struct probe *p, struct watch_budget *budget)
{
    if (budget->queue < 0)
        return;
    const size_t limit = p->is_root || p->leads_to_logs ? LIMIT_WATCHES : LIMIT_WATCHES_WITHOUT_LOGS;
    p->watch = budget->spent++ < limit ? change_events_watch(budget->queue, p->path->text) : -1;
    budget->spent -= p->watch < 0;
}

/* TensorFlow names a checkpoint by the start of its files' names, which is no file itself. */
static void complete_prefix(struct probe *p)
{
    for (size_t i = 0; i < FORMAT_COUNT && p->failure; i++) {
        char *const whole =
            formats[i].implied_ending ? xformat("%s%s", p->path->text, formats[i].implied_ending) : NULL;
        if (whole && file_stat(whole, &p->status) == 0) {
            p->path = name_of(whole);
            p->failure = 0;
        }
        free(whole);
    }
}

void probe_run(struct probe *p, struct watch_budget *budget)
{
    p->watch = -1;
    p->failure = file_stat(p->path->text, &p->status);
    if (p->is_root && p->is_first)
        complete_prefix(p);
    p->is_lost_log = p->failure && p->must_be_log && file_is_link(p->path->text);
    const bool is_directory = p->status.type == TYPE_DIRECTORY;
    if (p->failure || !(is_directory || p->is_root))
        return;
    const bool is_other = p->status.stamp.inode != p->known.inode;
    const bool has_changed = !file_stamp_equal(&p->status.stamp, &p->known);
    const bool wants_watch = is_other || (!p->is_watched && (has_changed || p->need == LIST_ALWAYS));
    const bool led_to_logs = p->leads_to_logs;
    if (is_directory && is_other && !p->owner && !p->is_root)
        p->owner = format_of_directory(p->path->text);
    /* Before the listing if the budget allows, so that nothing falls between the two. */
    if (wants_watch)
        watch(p, budget);
    if (is_directory && (is_other || p->need == LIST_ALWAYS || (has_changed && p->need == LIST_IF_CHANGED)))
        list(p);
    if (wants_watch && p->watch < 0 && p->leads_to_logs && !led_to_logs)
        watch(p, budget);
}

void probe_free(struct probe *p)
{
    VEC_EACH (i, &p->entries)
        free(p->entries.at[i].base);
    VEC_FREE(&p->entries);
}
