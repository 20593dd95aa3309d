/* A database's files as SQLite sees them when it reads for us. No lock is ever taken, so we cannot hold up a writer,
 * and what SQLite writes to roll back a journal or to recover a write-ahead log stays in memory. Belongs to one worker.
 */
#pragma once

#include "base/error.h"

struct sqlite_files;

/* The name under which to open the database. */
#define SQLITE_FILES_DATABASE "database"

struct sqlite_files *sqlite_files_open(const char *path);
/* After the database has been closed. */
void sqlite_files_close(struct sqlite_files *f);
/* The name of the VFS. */
const char *sqlite_files_vfs(const struct sqlite_files *f);

/* Starts again from the files as they are now. SQLite must forget the pages that it has read. */
void sqlite_files_renew(struct sqlite_files *f);
/* Whether a writer has changed nothing since, so that all that was read belongs to one committed state. */
bool sqlite_files_are_unchanged(struct sqlite_files *f);

bool sqlite_files_use_log(const struct sqlite_files *f);
/* Whether a transaction was unfinished at the last renewal. */
bool sqlite_files_have_journal(const struct sqlite_files *f);
/* Why a file could not be read, or NULL. */
const char *sqlite_files_error(const struct sqlite_files *f);
