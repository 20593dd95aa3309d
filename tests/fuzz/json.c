/* The scanner of JSON. Where json-c takes the text too, they must agree. */
#include "fuzz/fuzz.h"
#include "support/json_agreement.h"

static void run(struct bytes input)
{
    struct json_scanner scanner = {0};
    struct error err = {0};
    json_object *theirs = NULL;
    const struct scanned *const ours = json_scan(&scanner, input, &err);
    INSIST(!ours != !err.text[0]);
    if (ours && !scanner.has_mended && json_read(input, &theirs, &err))
        INSIST(json_agrees(ours, theirs));
    json_object_put(theirs);
    json_scanner_free(&scanner);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    if (bytes_ends(bytes_of(path), ".json"))
        seed_add(out, content);
    else if (bytes_ends(bytes_of(path), ".jsonl"))
        seed_add(out, bytes_cut_line(&content));
    seed_add(out, bytes_of("{'a': [NaN, -1e-05, true, null], \"\\u00e9\\ud83d\\ude00\": {\"b\": \"\\n\\\"\"}}"));
}

const struct target json_target = {"json", run, sow};
