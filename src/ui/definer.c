#include "ui/definer.h"

#include "data/definition.h"
#include "query/runs/definition_check.h"
#include "settings/setting_table.h"

/* A mistake is shown only once Enter is pressed, and then the text stays to be mended. */
static void enter(struct field *f)
{
    struct ui_state *const ui = f->owner;
    const struct name *const text = name_intern(bytes_trim(buffer_bytes(&f->text)));
    const struct name *const name = definition_name_in(text);
    if (!text->len || !definition_check_names(ui->model, text, &f->error) ||
        !setting_parse(setting_find(bytes_of("define")), &ui->settings, name_bytes(text), &f->error))
        return;
    if (!map_get(&ui->settings.definitions, map_key(name))) {
        ui_notify(ui, PLAIN, "%s is not defined now", name->text);
        return;
    }
    ui->settings.tags[KIND_SCALAR] = name;
    ui->settings.heat_map = false;
    field_clear(&ui->tag_filter.field);
    ui->definitions_checked = false;
}

void definer_ask(struct ui_state *ui, const struct name *tag)
{
    const struct name *const text = map_get(&ui->settings.definitions, map_key(tag));
    struct field *const f = &ui->definition;
    f->label = "Derive";
    f->example = text ? name_format("Up edits %s; %s= removes it", text->text, tag->text)->text
                      : "as in ppl=exp(val/loss), or gap=val/loss - loss";
    f->recalled = text ? text->text : NULL;
    f->enter = enter;
    f->owner = ui;
    field_set(f, "");
    ui->editing = f;
}

void definer_check(struct ui_state *ui)
{
    if (ui->definitions_checked || !ui->loaded || ui->model->is_defining || !ui->model->runs.len)
        return;
    ui->definitions_checked = true;
    struct error err;
    size_t cursor = 0;
    for (const struct name *text; (text = map_next(&ui->settings.definitions, &cursor));) {
        const struct name *const name = definition_name_in(text);
        /* The configuration is for every project, and need not suit this one. */
        if (map_get(&ui->defaults.definitions, map_key(name)) != text &&
            !definition_check_result(ui->model, text, &err))
            ui_notify(ui, WARNING, "%s: %s", name->text, err.text);
    }
}
