/* Reads rows from a database that others may be writing, without locking it. It reads some, checks that no writer has
 * changed the files meanwhile, and else tries again with fewer. Belongs to one worker. */
#pragma once

#include "format/log_format.h"

struct sqlite_cell {
    int64_t integer;
    double real;
    const struct name *text; /* empty for NULL */
};

struct sqlite_query {
    /* Has ?1 for the rowid to start after, ?2 for the last, and ?3 for the most rows. Its first column is the rowid. */
    const char *text;
    const char *older; /* for a database that lacks some column; may be NULL */
    const char *types; /* a letter for each column: i, r or t */
    void (*take)(void *context, const struct sqlite_cell *row);
};

struct sqlite_reader;

struct sqlite_reader *sqlite_reader_open(const struct log_range *range);
void sqlite_reader_close(struct sqlite_reader *r);
/* Takes the rows after *reached, up to `end`, and moves *reached on. On failure those before it have been taken. */
bool sqlite_reader_read(struct sqlite_reader *r, const struct sqlite_query *query, int64_t *reached, int64_t end,
                        void *context, struct error *err);
/* Whether what the database holds may change while its file does not. */
bool sqlite_reader_changes_unseen(const struct sqlite_reader *r);
