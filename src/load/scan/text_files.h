/* Which of a directory's text files are worth opening. Any of them may be a log, but data sets come as countless such
 * files, so where there are many, a sample decides for the rest. Internal to the probe. */
#pragma once

#include "base/name.h"

/* It holds for a directory and all under it. */
enum text_search {
    SEARCH_ALL,
    SEARCH_USUAL, /* only names such as metrics.csv */
    SEARCH_NONE,  /* it holds copies of a job's files, or a program's own */
};

/* For a directory under a PATH. */
enum text_search text_search_in(struct bytes directory, enum text_search above);

enum { TEXT_KINDS = 16, TEXT_SAMPLES = 8 };

/* The few names with the lowest hashes, so that the choice does not depend on the order of a listing. */
struct name_sample {
    size_t count; /* of all that were offered */
    struct sampled_name {
        uint64_t hash;
        char *base;
    } chosen[TEXT_SAMPLES];
};

void name_sample_offer(struct name_sample *s, const char *base);
void name_sample_free(struct name_sample *s);

/* Files with one ending, and with or without a word such as "log", are of one kind. TEXT_KINDS for a name that is
 * always opened. */
size_t text_kind_of(const char *base);
/* How many files of a kind are all opened. */
size_t text_most_opened(struct bytes directory, bool has_logs);

enum sample_verdict {
    SAMPLE_HAS_LOG,
    SAMPLE_HAS_NONE,
    SAMPLE_TOO_EARLY, /* some files are new and empty */
};

enum sample_verdict text_sample_files(struct bytes directory, const struct name_sample *files);
/* Whether the folders are those of a data set: they hold text files, and no logs. */
bool text_folders_are_data(struct bytes directory, const struct name_sample *folders);
