/* A TFRecord file, indexed a little at a time so that any record can be found by its number. Records are numbered from
 * 0, skipping damage. The index thins out as it grows, so it takes at most 2 MB, and 10 MB more for a compressed file,
 * whatever the file's size. One thread uses a dataset at a time. */
#pragma once

#include "format/example/feature_stats.h"
#include "format/tfrecord/record.h"
#include "load/fetch/example_check.h"

enum { DAMAGE_LISTED = 3 };

struct dataset_damage {
    struct extent place;
    const char *cause; /* static lifetime */
};

/* What is known so far. Plain data, to be copied. */
struct dataset_facts {
    uint64_t records, examples;
    uint64_t faulty; /* records that break the rules */
    uint64_t file_bytes;
    double progress; /* from 0 to 1 */
    bool compressed, finished;
    bool features_left_out;
    uint64_t generation; /* changes when the file is indexed anew */
    struct error error;
    uint64_t damaged_places;
    struct dataset_damage damage[DAMAGE_LISTED]; /* the first ones */
    struct dataset_damage tail;                  /* what follows the last record; no cause if nothing does */
};

struct dataset;

typedef VEC(uint64_t) record_numbers;

/* Opens nothing yet. The path is borrowed, and the rules are copied. */
struct dataset *dataset_create(const char *path, const example_rules *rules);
void dataset_free(struct dataset *d);
/* Opens the file, or looks at it again. If it is whole and has only grown, the index is kept. */
void dataset_refresh(struct dataset *d);
/* Indexes at least one more record, and stops once it has covered `bytes`. */
void dataset_index(struct dataset *d, uint64_t bytes);

const struct dataset_facts *dataset_facts(const struct dataset *d);
const struct feature_stats *dataset_feature_stats(const struct dataset *d);
/* The first faulty records, in order. */
const record_numbers *dataset_faulty(const struct dataset *d);
/* Borrowed until the next call on the dataset. */
const example_faults *dataset_check(struct dataset *d, struct bytes record);
/* A record that has been indexed. The payload is borrowed until the next call. Reading in order is quickest. */
bool dataset_read(struct dataset *d, uint64_t number, struct record *out, struct error *err);
