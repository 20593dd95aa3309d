/* CSV, JSON lines, trainer_state.json and files of settings. */
#include "base/decimal.h"
#include "format/formats.h"
#include "format/log_format.h"
#include "fuzz/fuzz.h"

#include <math.h>

struct totals {
    uint64_t points, damaged_bytes;
};

/* In pieces that each go on from the last, as the follower would read them. */
static struct totals read_in_pieces(const struct log_format *format, const char *path, struct bytes input,
                                    uint64_t piece)
{
    struct source source;
    struct buffer state = {0};
    struct totals totals = {0};
    source_open_memory(&source, input);
    if (format->prepare)
        format->prepare(&source);
    for (uint64_t from = 0; from != UINT64_MAX;) {
        struct batch batch = {0};
        format->read(&(struct log_range){.path = name_of(path),
                                         .key = name_of(path),
                                         .is_given = true,
                                         .from = from,
                                         .to = from + piece,
                                         .state = buffer_bytes(&state)},
                     &source, &batch);
        INSIST(batch.start == from && (batch.at_tail || batch.end > from));
        INSIST(!format->merge_state || format->merge_state(&state, buffer_bytes(&batch.state)));
        VEC_EACH (i, &batch.blocks)
            totals.points += batch.blocks.at[i].block->count;
        VEC_EACH (i, &batch.damage)
            totals.damaged_bytes += batch.damage.at[i].place.len;
        from = batch.at_tail ? UINT64_MAX : batch.end;
        batch_free(&batch);
    }
    buffer_free(&state);
    source_close(&source);
    return totals;
}

static void compare_with_strtod(struct bytes input)
{
    struct buffer copy = {0};
    double value;
    buffer_add(&copy, input);
    if (decimal_parse(input, &value))
        INSIST(isnan(value) || value == strtod(buffer_text(&copy), NULL));
    buffer_free(&copy);
}

static void run(struct bytes input)
{
    static const struct {
        enum format_id format;
        const char *path;
    } readers[] = {{FORMAT_TABLE_LOG, "a.csv"}, {FORMAT_TRAINER_STATE, "a.json"}, {FORMAT_SETTINGS, "a.yaml"},
                   {FORMAT_MLFLOW_METRIC, "a"}, {FORMAT_MLFLOW_META, "a"},        {FORMAT_SETTINGS, "a.json"}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const struct log_format *const format = formats[readers[i].format].log;
        const struct totals whole = read_in_pieces(format, readers[i].path, input, UINT32_MAX);
        const struct totals pieces =
            format->can_split ? read_in_pieces(format, readers[i].path, input, 1 + input.len / 5) : whole;
        INSIST(whole.points == pieces.points && whole.damaged_bytes == pieces.damaged_bytes);
    }
    compare_with_strtod(input);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const seeds[] = {
        "epoch,step,loss,note\r\n0,1,0.5,\"a,\nb\"\r\n,2,NA,\r\nstep,rate\n3,1e-05\n",
        "\xEF\xBB\xBFTitle;;\nStep;loss;timestamp\n1.000;0,25;1700000000\n2;12%;\n",
        "#{\"t_start\": 1.7e9}\nr,l,t\n1,20,0.5\n",
        "training_iteration,time_total_s,done,loss\n1,2,True,tensor(0.5)\n",
        "{\"step\": 1, \"a\": {\"b\": NaN}, \"data_time\": \"0.5\"}\nprose\n{\"loss\": 1}",
        "{\"training_iteration\": 1, \"time_total_s\": 2, \"done\": true, \"config\": {\"lr\": 1}}\n",
        "{\"global_step\": 2, \"max_steps\": 2, \"log_history\": [{\"step\": 1, \"loss\": 2}, {\"train_runtime\": 1}]}",
        "a: &x 1\nb: {c: *x, d: [1, 2]}\ne: !!python/object:f\n  g: null\n? [h]\n: 'i'\n",
        "-0.0012345678901234567e-05",
        "1700000000000 0.5 1\n1700000000001 nan\n",
    };
    (void)path;
    (void)content;
    for (size_t i = out->len; i < COUNT_OF(seeds); i++)
        seed_add(out, bytes_of(seeds[i]));
}

const struct target text_logs_target = {"text_logs", run, sow};
