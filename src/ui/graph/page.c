#include "ui/graph/page.h"

#include "base/human.h"
#include "base/limits.h"
#include "graph/attr_text.h"
#include "ui/graph/node_rows.h"

bool page_has_room(struct page *p, size_t first)
{
    if (p->doc.lines.len - first < LIMIT_PAGE_LIST_LINES)
        return true;
    doc_line(&p->doc, 0);
    doc_printf(&p->doc, WARNING, "The rest are past the limit of %s lines for a list.",
               human_grouped(LIMIT_PAGE_LIST_LINES).text);
    return false;
}

void page_link(struct page *p, struct page_link link)
{
    VEC_PUSH(&p->links, link);
    doc_link(&p->doc, p->links.len);
}

void page_type(struct page *p, struct handle type)
{
    struct buffer text = {0};
    buffer_puts(&text, "  ");
    type_describe(&text, type, "?");
    doc_text(&p->doc, item_style((struct item){.tensor = &(struct output){0}}), buffer_bytes(&text));
    buffer_free(&text);
}

void page_item(struct page *p, struct item item, uint64_t branch)
{
    struct buffer name = {0};
    item_name(&name, item);
    page_link(p, (struct page_link){.place = {.item = item}, .branch = branch});
    doc_text(&p->doc, PLAIN, buffer_bytes(&name));
    if (item.tensor)
        page_type(p, item_type(item));
    else
        doc_printf(&p->doc, item_style(item), "  %s", item.node->op->text);
    buffer_free(&name);
}

void page_function(struct page *p, const struct body *function)
{
    page_link(p, (struct page_link){.place = {.scope = function}});
    doc_text(&p->doc, (struct style){.attributes = UNDERLINE}, name_bytes(function->name));
    doc_printf(&p->doc, FAINT, "  %s", human_plural(function->def->node_count, "op").text);
}
