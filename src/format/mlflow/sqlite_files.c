#include "format/mlflow/sqlite_files.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/vec.h"
#include "io/source.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

enum file_kind { DATABASE, JOURNAL, WRITE_AHEAD_LOG, FILE_KINDS };
static const char *const endings[FILE_KINDS] = {"", "-journal", "-wal"};

enum { CHUNK = 4096, HEAD_BYTES = 32, WRITE_VERSION_AT = 18, WAL_VERSION = 2 };

struct shadowed_file {
    char *path;
    struct source source;
    bool exists;
    uint64_t size, real_bytes; /* the latter: how much of the real file has not been cut off */
    struct map written;        /* the number of a chunk -> its bytes */
};

/* What a writer changes before, or as, it changes the database. The heads hold the counter of commits, a journal's
 * random number and a log's salt. It has no padding, so it can be compared as bytes. */
struct signs {
    uint8_t head_before[HEAD_BYTES], journal_head[HEAD_BYTES], log_head[HEAD_BYTES], head_after[HEAD_BYTES];
    uint64_t size, journal_size;
    int64_t modified_ns;
};

struct sqlite_files {
    sqlite3_vfs vfs;
    char vfs_name[32];
    struct shadowed_file files[FILE_KINDS];
    struct signs signs;
    struct error error;
};

struct handle {
    sqlite3_file base;
    struct shadowed_file *file;
};

static struct shadowed_file *file_of(sqlite3_file *handle)
{
    return ((struct handle *)handle)->file;
}

/* Zeros where the file has nothing. */
static void read_real(struct shadowed_file *file, uint64_t offset, uint8_t *out, size_t len)
{
    const struct bytes real =
        source_read(&file->source, offset, MIN(len, file->real_bytes - MIN(offset, file->real_bytes)));
    memset(out, 0, len);
    if (real.len)
        memcpy(out, real.data, real.len);
}

static int read_file(sqlite3_file *handle, void *out, int amount, sqlite3_int64 start)
{
    struct shadowed_file *const file = file_of(handle);
    const uint64_t end = (uint64_t)start + (uint64_t)amount;
    for (uint64_t at = (uint64_t)start, len; at < end; at += len) {
        const uint8_t *const chunk = map_get(&file->written, at / CHUNK);
        len = MIN(end - at, CHUNK - at % CHUNK);
        if (chunk)
            memcpy((uint8_t *)out + (at - (uint64_t)start), chunk + at % CHUNK, len);
        else
            read_real(file, at, (uint8_t *)out + (at - (uint64_t)start), len);
    }
    return file->source.error.text[0] ? SQLITE_IOERR_READ : end > file->size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_file(sqlite3_file *handle, const void *data, int amount, sqlite3_int64 start)
{
    struct shadowed_file *const file = file_of(handle);
    const uint64_t end = (uint64_t)start + (uint64_t)amount;
    if (file->written.len > LIMIT_ROLLED_BACK_BYTES / CHUNK)
        return SQLITE_FULL;
    for (uint64_t at = (uint64_t)start, len; at < end; at += len) {
        uint8_t *chunk = map_get(&file->written, at / CHUNK);
        if (!chunk) {
            chunk = xmalloc(CHUNK);
            read_real(file, at - at % CHUNK, chunk, CHUNK);
            map_put(&file->written, at / CHUNK, chunk);
        }
        len = MIN(end - at, CHUNK - at % CHUNK);
        memcpy(chunk + at % CHUNK, (const uint8_t *)data + (at - (uint64_t)start), len);
    }
    file->size = MAX(file->size, end);
    return SQLITE_OK;
}

static int truncate_file(sqlite3_file *handle, sqlite3_int64 size)
{
    file_of(handle)->size = (uint64_t)size;
    file_of(handle)->real_bytes = MIN(file_of(handle)->real_bytes, (uint64_t)size);
    return SQLITE_OK;
}

static int measure_file(sqlite3_file *handle, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)file_of(handle)->size;
    return SQLITE_OK;
}

static int do_nothing(sqlite3_file *handle)
{
    (void)handle;
    return SQLITE_OK;
}

static int do_nothing_with(sqlite3_file *handle, int how)
{
    (void)how;
    return do_nothing(handle);
}

/* Reports that no writer holds a lock, so SQLite rolls back any journal and reads what was last committed, whether or
 * not the writer is alive. */
static int deny_writers(sqlite3_file *handle, int *is_locked)
{
    *is_locked = false;
    return do_nothing(handle);
}

static int refuse_control(sqlite3_file *handle, int operation, void *argument)
{
    (void)handle;
    (void)operation;
    (void)argument;
    return SQLITE_NOTFOUND;
}

/* NULL for any other name, such as one that a hostile journal gives. */
static struct shadowed_file *file_named(const sqlite3_vfs *vfs, const char *name)
{
    struct sqlite_files *const f = vfs->pAppData;
    for (size_t i = 0; name && bytes_starts(bytes_of(name), SQLITE_FILES_DATABASE) && i < FILE_KINDS; i++)
        if (strcmp(name + strlen(SQLITE_FILES_DATABASE), endings[i]) == 0)
            return &f->files[i];
    return NULL;
}

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *out, int flags, int *flags_out)
{
    /* Version 1 has no shared memory, so SQLite indexes a write-ahead log on the heap. */
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = do_nothing,
        .xRead = read_file,
        .xWrite = write_file,
        .xTruncate = truncate_file,
        .xSync = do_nothing_with,
        .xFileSize = measure_file,
        .xLock = do_nothing_with,
        .xUnlock = do_nothing_with,
        .xCheckReservedLock = deny_writers,
        .xFileControl = refuse_control,
        .xSectorSize = do_nothing,
        .xDeviceCharacteristics = do_nothing,
    };
    struct shadowed_file *const file = file_named(vfs, name);
    *(struct handle *)out = (struct handle){{file ? &methods : NULL}, file};
    if (flags_out)
        *flags_out = flags;
    return file ? SQLITE_OK : SQLITE_CANTOPEN;
}

static void forget(struct shadowed_file *file)
{
    map_free_values(&file->written);
    file->exists = false;
    file->size = file->real_bytes = 0;
}

static int delete_file(sqlite3_vfs *vfs, const char *name, int syncs)
{
    (void)syncs;
    if (file_named(vfs, name))
        forget(file_named(vfs, name));
    return SQLITE_OK;
}

static int find_file(sqlite3_vfs *vfs, const char *name, int flags, int *exists)
{
    (void)flags;
    *exists = file_named(vfs, name) && file_named(vfs, name)->exists;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *vfs, const char *name, int size, char *out)
{
    (void)vfs;
    snprintf(out, (size_t)size, "%s", name);
    return SQLITE_OK;
}

static void copy_head(struct source *source, uint8_t out[HEAD_BYTES])
{
    const struct bytes head = source_read(source, 0, HEAD_BYTES);
    if (head.len)
        memcpy(out, head.data, head.len);
}

/* Opens the journal and the log in `beside`, which must be closed afterwards. */
static struct signs read_signs(struct sqlite_files *f, struct source beside[FILE_KINDS])
{
    struct source *const database = &f->files[DATABASE].source;
    struct signs signs = {0};
    source_refresh(database);
    copy_head(database, signs.head_before);
    for (size_t i = JOURNAL; i < FILE_KINDS; i++) {
        source_open_memory(&beside[i], bytes_of(""));
        if (file_is_regular(f->files[i].path))
            source_open(&beside[i], f->files[i].path);
    }
    copy_head(&beside[WRITE_AHEAD_LOG], signs.log_head);
    /* A journal starts with zeros until the database is about to be changed. */
    if (source_read(&beside[JOURNAL], 0, 1).len && source_read(&beside[JOURNAL], 0, 1).data[0]) {
        copy_head(&beside[JOURNAL], signs.journal_head);
        signs.journal_size = beside[JOURNAL].size;
    }
    source_refresh(database);
    copy_head(database, signs.head_after);
    signs.size = database->size;
    signs.modified_ns = database->stamp.modified_ns;
    return signs;
}

static void close_beside(struct source beside[FILE_KINDS])
{
    source_close(&beside[JOURNAL]);
    source_close(&beside[WRITE_AHEAD_LOG]);
}

void sqlite_files_renew(struct sqlite_files *f)
{
    enum { PAUSE_MICROSECONDS = 100 };
    struct source beside[FILE_KINDS];
    /* Wait briefly for a commit in progress: it ends soon, and has the rows that we want. */
    for (const double deadline = clock_steady() + 0.05;; usleep(PAUSE_MICROSECONDS)) {
        f->signs = read_signs(f, beside);
        if (!f->signs.journal_size || source_quiet_seconds(&beside[JOURNAL]) > 1 || clock_steady() > deadline)
            break;
        close_beside(beside);
    }
    f->error.text[0] = '\0';
    for (size_t i = 0; i < FILE_KINDS; i++) {
        struct shadowed_file *const file = &f->files[i];
        forget(file);
        if (i != DATABASE) {
            source_close(&file->source);
            file->source = beside[i];
        }
        if (file->source.error.text[0] && strcmp(file->source.error.text, error_describe(ENOENT)) != 0)
            error_set(&f->error, "%s%s%s", endings[i], i ? " beside it: " : "", file->source.error.text);
        file->source.error.text[0] = '\0';
        file->exists = i == JOURNAL ? f->signs.journal_size > 0 : file->source.size > 0;
        file->size = file->real_bytes = file->exists ? file->source.size : 0;
    }
}

bool sqlite_files_are_unchanged(struct sqlite_files *f)
{
    struct source beside[FILE_KINDS];
    const struct signs now = read_signs(f, beside);
    close_beside(beside);
    return memcmp(&now, &f->signs, sizeof now) == 0 && memcmp(now.head_before, now.head_after, HEAD_BYTES) == 0;
}

struct sqlite_files *sqlite_files_open(const char *path)
{
    enum { LONGEST_NAME = 512 };
    struct sqlite_files *const f = xcalloc(1, sizeof *f);
    /* A writer keeps the other files beside the database itself, and not beside a link to it. */
    char *const real = realpath(path, NULL);
    for (size_t i = 0; i < FILE_KINDS; i++) {
        f->files[i].path = xformat("%s%s", real ? real : path, endings[i]);
        source_open_memory(&f->files[i].source, bytes_of(""));
    }
    free(real);
    source_open(&f->files[DATABASE].source, path);
    sqlite_files_renew(f);
    snprintf(f->vfs_name, sizeof f->vfs_name, "%p", (void *)f);
    const sqlite3_vfs *const usual = sqlite3_vfs_find(NULL);
    f->vfs = (sqlite3_vfs){.iVersion = 1,
                           .szOsFile = sizeof(struct handle),
                           .mxPathname = LONGEST_NAME,
                           .zName = f->vfs_name,
                           .pAppData = f,
                           .xOpen = open_file,
                           .xDelete = delete_file,
                           .xAccess = find_file,
                           .xFullPathname = keep_name,
                           .xRandomness = usual->xRandomness,
                           .xSleep = usual->xSleep,
                           .xCurrentTime = usual->xCurrentTime};
    sqlite3_vfs_register(&f->vfs, false);
    return f;
}

void sqlite_files_close(struct sqlite_files *f)
{
    sqlite3_vfs_unregister(&f->vfs);
    for (size_t i = 0; i < FILE_KINDS; i++) {
        forget(&f->files[i]);
        source_close(&f->files[i].source);
        free(f->files[i].path);
    }
    free(f);
}

const char *sqlite_files_vfs(const struct sqlite_files *f)
{
    return f->vfs_name;
}

bool sqlite_files_use_log(const struct sqlite_files *f)
{
    return f->signs.head_after[WRITE_VERSION_AT] == WAL_VERSION || f->files[WRITE_AHEAD_LOG].exists;
}

bool sqlite_files_have_journal(const struct sqlite_files *f)
{
    return f->signs.journal_size > 0;
}

const char *sqlite_files_error(const struct sqlite_files *f)
{
    return f->error.text[0] ? f->error.text : NULL;
}
