#include "ui/widget/tree.h"

bool tree_act(struct outline *outline, struct list *list, enum action action)
{
    if (list->cursor >= outline->rows.len)
        return false;
    const struct outline_row *const row = &outline->rows.at[list->cursor];
    if (action == ACT_LEFT && !row->is_open && row->depth)
        list->cursor = outline_parent(outline, list->cursor);
    else if (row->is_folder && (action == ACT_LEFT || action == ACT_RIGHT || action == ACT_ENTER))
        outline_set_open(outline, row->path, action == ACT_ENTER ? !row->is_open : action == ACT_RIGHT);
    else
        return false;
    return true;
}

void tree_draw_branch(struct area *row, const struct outline_row *r)
{
    area_take_left(row, MIN(2 * (int)r->depth, row->width / 2));
    if (r->is_folder)
        pen_puts(row, FAINT, r->is_open ? "▾ " : "▸ ");
}
