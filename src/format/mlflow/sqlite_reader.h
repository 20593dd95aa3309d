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
    /* Each has ?1 for the rowid to start after, ?2 for the last, and ?3 for the most rows; its first column is the
     * rowid. A later one, which may be NULL, is for a database that lacks a table or a column. */
    const char *forms[3];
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
