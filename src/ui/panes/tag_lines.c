/* The order of the tag list: the usual one with families folded, or by how unusual each tag is at the cursor. */
#include "ui/panes/tag_list.h"

/* A list this short is quicker to read than to unfold. */
enum { MOST_WITHOUT_FOLDS = 16 };

bool tag_lines_are_ranked(const struct tag_list *t)
{
    return t->has_instant && !t->pane.ui->settings.tags_by_name;
}

bool tag_lines_can_fold(const struct tag_list *t)
{
    return !tag_lines_are_ranked(t) && !t->pane.ui->tag_filter.regex;
}

const struct tag_family *tag_list_family(const struct tag_list *t)
{
    return t->pane.ui->settings.heat_map ? tag_family_of(&t->families, t->position) : NULL;
}

static void add_family(struct tag_list *t, const struct tag_family *family)
{
    const size_t *const rows = &t->families.member_indices.at[family->first];
    const bool holds_selection = family == tag_family_of(&t->families, t->position) && !tag_list_family(t);
    const bool open =
        holds_selection || !tag_lines_can_fold(t) || map_get(&t->pane.ui->settings.unfolded, map_key(family->name));
    VEC_PUSH(&t->lines, (struct tag_line){rows[0], .is_heading = true, .is_open = open});
    for (size_t i = 0; open && i < family->count; i++)
        VEC_PUSH(&t->lines, (struct tag_line){rows[i], .is_nested = true});
}

static void add_in_order(struct tag_list *t)
{
    VEC_EACH (row, &t->rows) {
        const struct tag_family *const family = tag_family_of(&t->families, row);
        if (!family || (t->unfiltered <= MOST_WITHOUT_FOLDS && !family->is_system))
            VEC_PUSH(&t->lines, (struct tag_line){.row = row});
        else if (t->families.member_indices.at[family->first] == row)
            add_family(t, family);
    }
}

/* The charted tag comes first, so that the most unusual of the others is one key away. */
static void add_by_rank(struct tag_list *t)
{
    size_t leader = 0;
    while (leader < t->rows.len && t->rows.at[leader]->tag != t->leader)
        leader++;
    const bool is_heading = t->leader_is_family && tag_family_of(&t->families, leader);
    if (leader < t->rows.len)
        VEC_PUSH(&t->lines, (struct tag_line){leader, .is_heading = is_heading});
    VEC_EACH (i, &t->rows) {
        const size_t row = t->ranking.order.len == t->rows.len ? t->ranking.order.at[i].index : i;
        if (row != leader || is_heading)
            VEC_PUSH(&t->lines, (struct tag_line){.row = row});
    }
}

static size_t selected_line(const struct tag_list *t)
{
    const struct tag_family *const family = tag_list_family(t);
    VEC_EACH (i, &t->lines) {
        const struct tag_line *const line = &t->lines.at[i];
        if (line->is_heading ? tag_family_of(&t->families, line->row) == family : line->row == t->position)
            return i;
    }
    return 0;
}

void tag_lines_build(struct tag_list *t)
{
    t->lines.len = 0;
    if (tag_lines_are_ranked(t))
        add_by_rank(t);
    else
        add_in_order(t);
    list_resize(&t->list, t->lines.len);
    t->list.cursor = selected_line(t);
}
