#include "load/monitor/log_search.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "format/table/log_names.h"
#include "format/text_log.h"
#include "format/tfevents/event_name.h"
#include "io/state_file.h"

#include <unistd.h>

struct search {
    const struct process *process;
    struct bytes cwd; /* its working directory */
    name_list *out;
    VEC(char *) directories; /* to walk, breadth first */
    const char *directory;   /* being listed */
};

static bool is_event_file(const char *base)
{
    return format_by_name(base) == &formats[FORMAT_TFEVENTS];
}

static bool holds_log(const char *path)
{
    struct source source;
    const bool found = source_open(&source, path) && text_log_has_curves(&source, path_base(path));
    source_close(&source);
    return found;
}

/* A log's directory also has its hyperparameters and checkpoints, but the job's own directory has other jobs too. */
static void add_log(const struct search *s, const char *path, bool with_directory)
{
    struct bytes place = path_parent(bytes_of(path));
    const struct bytes above = path_parent(place);
    /* HuggingFace writes to OUTPUT_DIR/runs/DATE_HOST. */
    if (is_event_file(path_base(path)) && bytes_is(path_leaf(above), "runs") &&
        !path_is_within(s->cwd, path_parent(above)) && bytes_has(path_leaf(place), "_"))
        place = path_parent(above);
    VEC_PUSH(s->out, with_directory && !path_is_within(s->cwd, path_trim(place)) ? name_intern(place) : name_of(path));
}

static void take_log(const struct search *s, const char *path)
{
    const char *const base = path_base(path);
    const struct format *const format = format_by_name(base);
    if (format == &formats[FORMAT_TFEVENTS] || format == &formats[FORMAT_WANDB])
        add_log(s, path, true);
    else if (format == &formats[FORMAT_TEXT_LOG] && !strstr(path, "wandb/") && holds_log(path))
        add_log(s, path, log_name_is_generic(base));
}

static bool is_recent(const struct search *s, const char *path)
{
    struct file_status status;
    return file_stat(path, &status) == 0 && file_stamp_modified(&status.stamp) >= s->process->started_at;
}

static void take_entry(void *context, const char *base, enum file_type type)
{
    struct search *const s = context;
    const bool is_entered = type == TYPE_DIRECTORY || (type == TYPE_UNRESOLVED && !strchr(base, '.'));
    if (is_entered && (base[0] == '.' || word_is_in(bytes_of(base), "site-packages node_modules __pycache__ wandb")))
        return;
    if (is_entered && s->directories.len < LIMIT_SEARCHED_DIRECTORIES)
        VEC_PUSH(&s->directories, path_join(bytes_of(s->directory), base));
    if (is_entered || !(is_event_file(base) || (log_name_ending(base) >= 0 && log_name_is_usual(base))))
        return;
    char *const path = path_join(bytes_of(s->directory), base);
    const int32_t pid = event_name_claim(bytes_of(base)).pid;
    if ((!pid || pid == s->process->inner_pid) && is_recent(s, path))
        take_log(s, path);
    free(path);
}

/* Those outside its working directory, as in --output_dir=/scratch/run1. */
static void add_named_directories(struct search *s, struct buffer *command)
{
    proc_read(s->process->pid, "cmdline", LIMIT_COMMAND_BYTES, command);
    for (struct bytes rest = buffer_bytes(command); rest.len;) {
        const struct bytes word = bytes_after_last(bytes_cut(&rest, '\0'), '=');
        if (!bytes_starts(word, "/") && !bytes_starts(word, "../"))
            continue;
        char *const path =
            xformat("%.*s/%.*s", word.data[0] == '/' ? 0 : (int)s->cwd.len, s->cwd.data, (int)word.len, word.data);
        char *const real = real_path(path);
        free(path);
        if (strlen(real) > 1 && !path_is_within(bytes_of(real), s->cwd))
            VEC_PUSH(&s->directories, real);
        else
            free(real);
    }
}

static void walk(struct search *s, struct buffer *scratch)
{
    add_named_directories(s, scratch);
    if (s->cwd.len)
        VEC_PUSH(&s->directories, xformat("%.*s", (int)s->cwd.len, s->cwd.data));
    size_t level_end = s->directories.len;
    for (size_t i = 0, depth = 0; i < s->directories.len && depth < LIMIT_SEARCH_DEPTH; i++) {
        s->directory = s->directories.at[i];
        directory_list(s->directory, take_entry, s);
        depth += i + 1 == level_end;
        level_end = i + 1 == level_end ? s->directories.len : level_end;
    }
    VEC_EACH (i, &s->directories)
        free(s->directories.at[i]);
    VEC_FREE(&s->directories);
}

bool log_search(const struct holders *h, struct process *p, bool walks, name_list *out)
{
    char *const cwd = proc_link(p->pid, "cwd");
    struct search s = {p, path_trim(bytes_of(cwd ? cwd : "")), out};
    const char *database = NULL;
    VEC_EACH (i, &p->files) {
        const char *const path = p->files.at[i].path;
        database = path && format_by_name(path_base(path)) == &formats[FORMAT_MLFLOW_DATABASE] ? path : database;
        if (path && p->files.at[i].fd > STDERR_FILENO && !bytes_starts(bytes_of(path), "/var/"))
            take_log(&s, path);
    }
    if (walks)
        walk(&s, &h->table->text);
    /* The output of a job that has a logger is opened as that run's console. */
    const bool has_logger = out->len > 0;
    for (int fd = STDOUT_FILENO; !has_logger && p->role == PROCESS_PROGRAM && fd <= STDERR_FILENO; fd++) {
        const struct open_file *const output = stream_destination(h, p, fd);
        if (output && holds_log(output->path))
            add_log(&s, output->path, false);
    }
    /* It holds every run of the project, so it is the last resort. */
    if (walks && database && !out->len)
        add_log(&s, database, false);
    free(cwd);
    return has_logger;
}
