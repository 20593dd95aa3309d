/* The configuration and saved views. Whatever is read must be written so that it reads back the same. */
#include "fuzz/fuzz.h"
#include "settings/last_visit.h"
#include "settings/settings_text.h"

static void describe(assignment_list *out, const assignment_list *list)
{
    const struct view_settings built_in = view_settings_default();
    struct view_settings view = assignments_to_settings(list);
    for (size_t i = 0; setting_at(i); i++)
        if (!(setting_at(i)->uses & SETTING_AT_START))
            assignments_add_changed(out, setting_at(i), &view, &built_in, &built_in);
    view_settings_free(&view);
}

static void insist_same(const assignment_list *a, const assignment_list *b)
{
    INSIST(a->len == b->len);
    VEC_EACH (i, a)
        INSIST(a->at[i].key == b->at[i].key && a->at[i].value == b->at[i].value);
}

static void print_visit(assignment_list *out, const assignment_list *lines)
{
    struct last_visit visit = {0};
    VEC_EACH (i, lines)
        last_visit_take(&visit, lines->at[i]);
    last_visit_print(&visit, out);
    VEC_FREE(&visit.runs);
}

static void read_visit(const assignment_list *lines)
{
    assignment_list first = {0};
    assignment_list second = {0};
    print_visit(&first, lines);
    print_visit(&second, &first);
    insist_same(&first, &second);
    VEC_FREE(&first);
    VEC_FREE(&second);
}

static void read_as(struct bytes input, enum settings_file_kind kind)
{
    struct settings_file file;
    struct settings_file again;
    assignment_list before = {0};
    assignment_list after = {0};
    struct buffer text = {0};
    settings_file_parse(&file, input, kind);
    INSIST(!file.faults == !file.first_fault.text[0]);
    read_visit(&file.unknown);
    describe(&before, &file.known);
    const size_t known = before.len;
    VEC_EACH (i, &file.unknown)
        VEC_PUSH(&before, file.unknown.at[i]);
    saved_view_print(&text, NULL, &(name_list){0}, &before);
    before.len = known;
    settings_file_parse(&again, buffer_bytes(&text), FILE_SAVED_VIEW);
    INSIST(again.format == VIEW_FORMAT && !again.faults);
    describe(&after, &again.known);
    insist_same(&before, &after);
    insist_same(&file.unknown, &again.unknown);
    buffer_free(&text);
    VEC_FREE(&before);
    VEC_FREE(&after);
    settings_file_free(&file);
    settings_file_free(&again);
}

static void run(struct bytes input)
{
    read_as(input, FILE_CONFIGURATION);
    read_as(input, FILE_SAVED_VIEW);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    if (!strstr(path, "/data/views/"))
        return;
    seed_add(out, content);
    seed_add(out, bytes_of("define = ppl=exp(val/loss)\ny-range = 0:2.5\nvisit = 1700000000\n"
                           "seen = live 120 - a run\nseen = done 9 diverged,spike b\n"));
    while (content.len)
        seed_add(out, bytes_cut(&content, '\n'));
}

const struct target settings_target = {"settings", run, sow};
