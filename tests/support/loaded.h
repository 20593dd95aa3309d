/* A PATH loaded into a model, and comparison of models. What goes wrong here fails the running test. */
#pragma once

#include "base/buffer.h"
#include "load/loader.h"

struct loaded {
    struct model model;
    struct loader *loader;
    const char *path;
};

/* Starts loading `path`, which must outlive the result. The paths in `options` are ignored. */
struct loaded *load_start(const char *path, struct load_options options);
/* The same, and waits until the loader is idle. */
struct loaded *load_with(const char *path, struct load_options options);
struct loaded *load_once(const char *path);
/* Writes the log to a file in the current directory and loads that, as the run ".". */
struct loaded *load_log(const struct buffer *log);
void load_end(struct loaded *l);

/* Updates the model, sleeping until there is work. Fails the test once `deadline` has passed. */
void load_step(struct loaded *l, double deadline, const char *awaited);
/* A deadline that only a hung test reaches. */
double load_deadline(void);

#define LOAD_UNTIL(l, condition)                   \
    do {                                           \
        const double give_up_at = load_deadline(); \
        while (!(condition))                       \
            load_step(l, give_up_at, #condition);  \
    } while (0)

static inline bool load_is_idle(const struct loaded *l)
{
    return loader_progress(l->loader).idle;
}

/* Waits until the model is idle in exactly the state that a fresh load gives. */
void assert_catches_up(struct loaded *l);
/* Compares runs, files, facts, damage, assets, problems, every point and the statistics; not what depends on the clock.
 */
void assert_same_model(const struct model *a, const struct model *b);
/* Loads the same PATH again, split into pieces, and compares the models. */
void assert_same_in_pieces(const struct loaded *whole, int threads, uint64_t piece_bytes);

/* NULL if there is none. */
const struct series *find_series(const struct loaded *l, const char *run, const char *tag, enum series_kind kind);
/* The current points of a scalar series; 0 if there is none. */
uint64_t count_scalars(const struct loaded *l, const char *run, const char *tag);
/* The first file of a run, which must exist. */
const struct log_file *first_file(const struct loaded *l, const char *run);
