/* CSV, JSON lines, trainer_state.json files of settings, and the secrets in them. */
#include "base/decimal.h"
#include "data/secrets.h"
#include "format/formats.h"
#include "format/log_format.h"
#include "fuzz/fuzz.h"

#include <math.h>

struct totals {
    uint64_t points, damaged_bytes;
};

static uint64_t points_in(const struct batch *batch)
{
    uint64_t points = batch->datums.len;
    VEC_EACH (i, &batch->blocks)
        points += batch->blocks.at[i].block->count;
    VEC_EACH (i, &batch->parts)
        points += points_in(batch->parts.at[i]);
    return points;
}

/* In pieces that each go on from the last, as the follower would read them. */
static struct totals read_in_pieces(const struct log_format *format, const char *path, struct bytes input,
                                    bool is_given, uint64_t piece)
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
                                         .is_given = is_given,
                                         .from = from,
                                         .to = from + piece,
                                         .state = buffer_bytes(&state)},
                     &source, &batch);
        if (batch.starts_over) {
            totals = (struct totals){0};
            from = 0;
        }
        INSIST(batch.start == from && (batch.at_tail || batch.end > from));
        INSIST(!format->merge_state || format->merge_state(&state, buffer_bytes(&batch.state)));
        totals.points += points_in(&batch);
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
    } readers[] = {{FORMAT_TEXT_LOG, "given"},       {FORMAT_TEXT_LOG, "log.csv"},
                   {FORMAT_TEXT_LOG, "a.txt"},       {FORMAT_SACRED_RUN, "a"},
                   {FORMAT_TRAINER_STATE, "a.json"}, {FORMAT_HPARAM_FILE, "a.yaml"},
                   {FORMAT_MLFLOW_METRIC, "a"},      {FORMAT_MLFLOW_META, "a"},
                   {FORMAT_HPARAM_FILE, "a.json"},   {FORMAT_HPARAM_FILE, "0/.hydra/overrides.yaml"}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const struct log_format *const format = formats[readers[i].format].log;
        const struct totals whole = read_in_pieces(format, readers[i].path, input, i == 0, UINT32_MAX);
        const struct totals pieces =
            format->can_split ? read_in_pieces(format, readers[i].path, input, i == 0, 1 + input.len / 5) : whole;
        INSIST(whole.points == pieces.points && whole.damaged_bytes == pieces.damaged_bytes);
    }
    compare_with_strtod(input);
    struct buffer spare = {0};
    const struct bytes masked = secrets_mask_text(input, &spare);
    INSIST(bytes_equal(masked, input) || bytes_has(masked, SECRET_MASK));
    buffer_free(&spare);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const seeds[] = {
        "epoch,step,loss,note\r\n0,1,0.5,\"a,\nb\"\r\n,2,NA,\r\nstep,rate\n3,1e-05\n",
        "\xEF\xBB\xBFTitle;;\nStep;loss;timestamp\n1.000;0,25;1700000000\n2;12%;\n",
        "- optim.lr=0.1\n- '+net=[a,b]'\n",
        "#{\"t_start\": 1.7e9}\nr,l,t\n1,20,0.5\n",
        "training_iteration,time_total_s,done,loss\n1,2,True,tensor(0.5)\n",
        "{\"step\": 1, \"a\": {\"b\": NaN}, \"data_time\": \"0.5\"}\nprose\n{\"loss\": 1}",
        "{\"training_iteration\": 1, \"time_total_s\": 2, \"done\": true, \"config\": {\"lr\": 1}}\n",
        "{\"global_step\": 2, \"max_steps\": 2, \"log_history\": [{\"step\": 1, \"loss\": 2}, {\"train_runtime\": 1}]}",
        "a: &x 1\nb: {c: *x, d: [1, 2]}\ne: !!python/object:f\n  g: null\n? [h]\n: 'i'\n",
        "epoch,step,phase,model,metric,value,when\n0,1,train,a,loss,1,2025-06-15T15:06:40.5+02:00\n0,1,val,b,acc,2,\n",
        "epoch,step,loss\n0,1,1\n0,2,1\n1,1,np.float64(1)\n",
        "step,a\n3,1\n2,tensor(1, device='cpu')\n1,1\n",
        "{\"mode\": \"train\", \"epoch\": 1, \"iter\": \"1/9\", \"loss\": 1}\n{\"mode\": \"val\", \"iter\": [2]}\n",
        "{\"loss\": [1, 2], \"acc\": {\"0\": 1}, \"history\": [{\"step\": 1}]}",
        "{\"loss\": {\"steps\": [1], \"values\": [2], \"timestamps\": [\"2025-06-15T10:00:00\"]}}",
        "a: &a {hf_token: x, url: 'a://b:c@d --api-key=e'}\nb: {<<: [*a], dictitems: 1_000}\n",
        "-0.0012345678901234567e-05",
        "1700000000000 0.5 1\n1700000000001 nan\n",
    };
    (void)path;
    (void)content;
    for (size_t i = out->len; i < COUNT_OF(seeds); i++)
        seed_add(out, bytes_of(seeds[i]));
}

const struct target text_logs_target = {"text_logs", run, sow};
