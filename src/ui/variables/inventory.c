#include "ui/variables/inventory.h"

void inventory_init(struct inventory *inv, struct desk *desk)
{
    *inv = (struct inventory){.desk = desk};
    regex_field_init(&inv->search, "Variables");
}

static void read_index(struct task *t)
{
    struct checkpoint_opening *const o = (struct checkpoint_opening *)t;
    struct error note;
    char *const index = checkpoint_locate(o->asset.path->text, &note);
    if (index)
        o->usable = checkpoint_open(&o->lent->bundle, index, &o->error);
    else
        error_set(&o->error, "%s: no checkpoint there", o->asset.path->text);
    if (note.text[0] && (!index || !o->error.text[0]))
        o->error = note;
    free(index);
}

static void release_opening(struct task *t)
{
    loan_return(&((struct checkpoint_opening *)t)->lent->loan);
}

static void release_bundle(struct loan *l)
{
    bundle_free(&((struct lent_bundle *)l)->bundle);
}

static void show(struct inventory *inv, const struct bundle *bundle)
{
    if (bundle == inv->bundle)
        return;
    inv->bundle = bundle;
    inv->entry = NULL;
    inv->version++;
}

static void open_checkpoint(struct inventory *inv, size_t index)
{
    const struct asset *const asset = index < inv->checkpoints.len ? &inv->checkpoints.at[index] : NULL;
    const struct checkpoint_opening *const old = inventory_opening(inv);
    inv->current = index;
    if (old && asset && old->asset.path == asset->path && old->asset.revision == asset->revision)
        return;
    show(inv, NULL);
    task_drop(&inv->opening);
    if (!asset)
        return;
    struct checkpoint_opening *const o = xcalloc(1, sizeof *o);
    *o = (struct checkpoint_opening){
        {.work = read_index, .release = release_opening}, *asset, loan_create(sizeof *o->lent, release_bundle)};
    task_start(&inv->opening, &o->task, inv->desk->pool);
}

void inventory_choose(struct inventory *inv, size_t index)
{
    open_checkpoint(inv, index);
    inv->chosen = true;
}

static int claim_of(const struct inventory *inv, const struct asset *a)
{
    const struct checkpoint_opening *const open = inventory_opening(inv);
    if (inv->chosen && open)
        return (a->path == open->asset.path) + (a->run == open->asset.run);
    return a->run == inv->followed_run;
}

/* The open one if it is still there, and else the latest, of the same run if that has any. */
static size_t checkpoint_to_show(const struct inventory *inv)
{
    size_t best = 0;
    for (size_t i = 1; i < inv->checkpoints.len; i++) {
        const struct asset *const a = &inv->checkpoints.at[i];
        const int order = claim_of(inv, a) - claim_of(inv, &inv->checkpoints.at[best]);
        best = (order ? order : checkpoint_compare_age(a, &inv->checkpoints.at[best])) > 0 ? i : best;
    }
    return best;
}

void inventory_sync(struct inventory *inv)
{
    const struct desk *const desk = inv->desk;
    const struct name *const run = desk->runs.selected ? desk->runs.selected->name : NULL;
    if (inv->catalogue_version != desk->model->catalogue_version || inv->followed_run != run) {
        inv->chosen = inv->chosen && inv->followed_run == run;
        inv->catalogue_version = desk->model->catalogue_version;
        inv->followed_run = run;
        inv->checkpoints.len = 0;
        VEC_EACH (i, &desk->model->assets)
            if (desk->model->assets.at[i].kind == ASSET_CHECKPOINT)
                VEC_PUSH(&inv->checkpoints, desk->model->assets.at[i]);
        open_checkpoint(inv, checkpoint_to_show(inv));
    }
    inv->chosen = inv->chosen || (desk->loaded && inv->opening);
    const struct checkpoint_opening *const o = inventory_opening(inv);
    show(inv, o && o->task.done && o->usable ? &o->lent->bundle : NULL);
}

bool inventory_explain_absence(const struct inventory *inv, struct area a)
{
    const struct checkpoint_opening *const o = inventory_opening(inv);
    if (!o)
        desk_draw_absence(inv->desk, a, "checkpoints");
    else if (!o->task.done)
        draw_message(a, FAINT, "Reading %s…", o->asset.path->text);
    else if (!inv->bundle)
        draw_message(a, BAD, "%s", o->error.text);
    return !inv->bundle;
}

void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix)
{
    const uint8_t *const slash = memrchr(prefix.data, '/', prefix.len);
    if (!name_is(run, "."))
        buffer_printf(out, "%s: ", run->text);
    buffer_add(out, bytes_from(prefix, slash ? (size_t)(slash - prefix.data) + 1 : 0));
}
