/* Keras's JSON, through the rules for its layers, and the archive around it. */
#include "format/keras/keras.h"
#include "fuzz/fuzz.h"
#include "support/keras_cases.h"
#include "support/zips.h"

static void run(struct bytes input)
{
    struct source source;
    graph_defs defs = {0};
    struct error err = {0};
    source_open_memory(&source, input);
    INSIST((bytes_starts(input, "PK") ? keras_format.read_file(&source, &defs, &err)
                                      : keras_format.read_logged(input, &defs, &err)) ||
           err.text[0]);
    source_close(&source);
    question_graphs(&defs);
}

static void sow_archive(seed_list *out, struct bytes config)
{
    struct zip_writer w = {0};
    zip_writer_add(&w, "metadata.json", bytes_of("{\"keras_version\":\"3\"}"), ZIP_STORED);
    zip_writer_add(&w, "config.json", config, ZIP_DEFLATED);
    zip_writer_finish(&w);
    seed_add(out, buffer_bytes(&w.out));
    buffer_free(&w.out);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    (void)record;
    sow_plugin_string(out, e, "graph_keras_model");
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    sow_events(out, content, sow_event);
    if (strstr(path, "/models/keras/") && bytes_ends(bytes_of(path), ".json")) {
        seed_add(out, content);
        sow_archive(out, content);
    }
    for (struct keras_case c; bytes_ends(bytes_of(path), "/keras/layers.txt") && keras_case_next(&content, &c);) {
        seed_add(out, buffer_bytes(&c.model));
        buffer_free(&c.model);
    }
}

const struct target keras_target = {"keras", run, sow};
