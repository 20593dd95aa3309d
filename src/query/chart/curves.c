#include "query/chart/curves.h"

#include "model/computed_series.h"
#include "model/declared.h"
#include "model/merged_lines.h"
#include "model/run_relations.h"
#include "query/runs/metric.h"
#include "query/runs/run_table.h"

enum { MEMBERS_PER_CURVE = 10, WIDEST_LABEL = 32, MOST_DASHED_RUNS = 4 };

struct chooser {
    struct plot *plot;
    double deadline;
    const struct curve_choice *choice;
    struct map shown; /* the runs, when pairing needs to know */
};

/* The position in the key of a line style with this name, which is added if it is new. */
static uint8_t line_for(struct plot *plot, const struct name *name)
{
    VEC_EACH (i, &plot->lines)
        if (plot->lines.at[i] == name)
            return (uint8_t)i;
    if (plot->lines.len < UINT8_MAX)
        VEC_PUSH(&plot->lines, name);
    return (uint8_t)(plot->lines.len - 1);
}

/* What a training run and its validation run have in common. */
static const struct name *without_split(const struct name *name)
{
    const size_t len = name->len - run_split_of(name).len;
    return len == name->len ? name : name_intern(len ? bytes_at(name->text, len - 1) : bytes_of("."));
}

static const struct name *with_writer(const struct name *label, size_t writer)
{
    return name_format("%s%swriter%zu", name_is(label, ".") ? "" : label->text, name_is(label, ".") ? "" : " ", writer);
}

/* `owner` gives the curve its name and colour. `writer` counts from 1, and is 0 if the run has one line. */
static void add_line(struct chooser *c, const struct run *owner, const struct series *s, const struct name *line,
                     size_t writer)
{
    struct plot *const plot = c->plot;
    const bool focused = c->choice->focus == s->run;
    const size_t most = c->choice->most * (c->choice->grouping && c->choice->grouping->rule ? MEMBERS_PER_CURVE : 1);
    if (plot->members.len >= most && !focused) {
        plot->left_out++;
        return;
    }
    if (plot->settings.x_tag) {
        const struct series *const x = run_scalars(s->run, plot->settings.x_tag);
        s = x ? computed_against(s, x, c->deadline, &plot->unplaced) : NULL;
        plot->without_x += !s;
    } else if (s->stepless && !x_axis_has_times(&s->all)) {
        s = computed_numbered(s, c->deadline, &plot->unplaced);
        plot->numbered = true;
    }
    if (!s)
        return;
    const struct group *const group = group_of(c->choice->grouping, owner);
    const struct label_set *const labels = group ? &c->choice->looks->groups : &c->choice->looks->runs;
    struct curve curve = {
        .series = s,
        .label = label_set_get(labels, group ? group->name : owner->name, label_form_for(labels, WIDEST_LABEL)),
        .colour = run_looks_colour_of(c->choice->looks, c->choice->grouping, owner),
        .focused = focused,
        .line = line_for(plot, line)};
    curve.label =
        metric_id(s->run->model, line) == metric_id(s->run->model, s->tag) ? curve.label : without_split(curve.label);
    curve.label = writer && !group ? with_writer(curve.label, writer) : curve.label;
    /* With no other run to confuse them with, writers get colours of their own. */
    curve.colour += writer && !group && c->choice->run_count == 1 ? (uint32_t)writer - 1 : 0;
    VEC_PUSH(&plot->members, curve);
}

static void add(struct chooser *c, const struct run *owner, const struct series *s, const struct name *line)
{
    if (!s->lines || series_lines_interleave(s))
        add_line(c, owner, s->lines ? computed_merged(s) : s, line, 0);
    else
        VEC_EACH (i, &s->lines->each)
            add_line(c, owner, s->lines->each.at[i], line, i + 1);
}

static const struct name *split_line(const struct name *tag, const char *split, bool with_tag)
{
    return with_tag ? name_format("%s %s", split, tag->text) : name_of(split);
}

static void add_run(struct chooser *c, const struct run *run, const struct name *tag)
{
    const bool paired = c->plot->settings.paired;
    if (paired && run->relations.training && map_get(&c->shown, map_key(run->relations.training)) &&
        run_scalars(run->relations.training, tag))
        return;
    const struct run *const owner = paired && run->relations.training ? run->relations.training : run;
    const struct series *const validation =
        paired && owner->relations.validation ? run_scalars(owner->relations.validation, tag) : NULL;
    const struct series *const training = validation ? run_scalars(owner, tag) : NULL;
    const struct series *const own = run_scalars(run, tag);
    if (training) {
        add(c, owner, training, split_line(tag, "training", c->choice->tag_count > 1));
        add(c, owner, validation, split_line(tag, "validation", c->choice->tag_count > 1));
    } else if (own) {
        add(c, run, own, tag);
    }
}

/* A training that is logged as several runs counts once. */
static bool lacks_all(const struct run *run, const name_list *tags)
{
    VEC_EACH (i, tags)
        if (run_scalars(run, tags->at[i]) ||
            (run->relations.validation && run_scalars(run->relations.validation, tags->at[i])))
            return false;
    return !run->relations.training && !run_is_folded(run);
}

static void push_once(name_list *tags, const struct name *tag)
{
    VEC_EACH (i, tags)
        if (tags->at[i] == tag)
            return;
    VEC_PUSH(tags, tag);
}

/* The runs of a sweep name their tags alike, so only a few are checked, starting with the focused one. */
static struct tag_pair find_pair(const struct curve_choice *choice, const struct name *tag)
{
    enum { RUNS_ASKED = 3 };
    struct tag_pair pair = choice->focus ? metric_pair(choice->focus, tag) : (struct tag_pair){0};
    for (size_t i = 0, asked = 0; !pair.training && i < choice->run_count && asked < RUNS_ASKED; i++) {
        const struct series *const s = run_scalars(choice->runs[i], tag);
        if (s) {
            pair = metric_pair(s->run, s->tag);
            asked++;
        }
    }
    return pair;
}

static int compare_members(const void *a, const void *b)
{
    const struct curve *const x = a;
    const struct curve *const y = b;
    if (x->colour != y->colour || x->line != y->line)
        return x->colour != y->colour ? ORDER(x->colour, y->colour) : ORDER(x->line, y->line);
    return name_compare(x->series->run->name, y->series->run->name);
}

/* Each group is led by its longest member, along which the cursor moves. */
static void form_groups(struct plot *plot, size_t most)
{
    VEC_SORT(&plot->members, compare_members);
    for (size_t first = 0, end; first < plot->members.len; first = end) {
        struct curve group = plot->members.at[first];
        for (end = first; end < plot->members.len; end++) {
            const struct curve *const m = &plot->members.at[end];
            if (m->colour != group.colour || m->line != group.line)
                break;
            group.focused = group.focused || m->focused;
            if (series_last_block(m->series)->last_step > series_last_block(group.series)->last_step)
                group.series = m->series;
        }
        group.first_member = first;
        group.member_count = end - first;
        if (plot->curves.len < most || group.focused)
            VEC_PUSH(&plot->curves, group);
        else
            plot->left_out += end - first;
    }
}

/* A time axis leaves out the series that have no times, unless that is all of them. */
static void drop_untimed(struct plot *plot)
{
    size_t timed = 0;
    VEC_EACH (i, &plot->members)
        timed += x_axis_has_times(&plot->members.at[i].series->all);
    plot->untimed = !timed;
    plot->without_times = timed && plot->settings.axis != X_STEP ? plot->members.len - timed : 0;
    if (!plot->without_times)
        return;
    size_t kept = 0;
    VEC_EACH (i, &plot->members)
        if (x_axis_has_times(&plot->members.at[i].series->all))
            plot->members.at[kept++] = plot->members.at[i];
    plot->members.len = kept;
}

/* When tags are merged, colour distinguishes the tags, and line style the runs if there are few. */
static void colour_by_tag(struct plot *plot)
{
    VEC_EACH (i, &plot->lines)
        VEC_PUSH(&plot->merged, plot->lines.at[i]);
    plot->lines.len = 0;
    VEC_EACH (i, &plot->curves) {
        struct curve *const c = &plot->curves.at[i];
        c->colour = c->line;
        c->line = line_for(plot, c->label);
    }
    const bool one_run = plot->lines.len == 1;
    plot->lines.len = plot->lines.len > MOST_DASHED_RUNS ? 0 : plot->lines.len;
    VEC_EACH (i, &plot->curves) {
        struct curve *const c = &plot->curves.at[i];
        const struct name *const tag = plot->merged.at[c->colour];
        c->label = one_run ? tag : name_format("%s %s", c->label->text, tag->text);
        c->line = plot->lines.len ? c->line : 0;
    }
}

/* The x tag that the logs declare. NULL unless it suits every curve, so that an automatic choice never hides one. */
static const struct name *declared_x_tag(const struct curve_choice *choice, const name_list *tags)
{
    const struct name *agreed = NULL;
    bool has_steps = false;
    for (size_t i = 0; i < choice->run_count; i++) {
        VEC_EACH (j, tags) {
            const struct series *const s = run_scalars(choice->runs[i], tags->at[j]);
            if (!s)
                continue;
            const struct name *const x_tag = run_declared(s->run, s->tag, KIND_X_TAG).text;
            const struct series *const x = x_tag ? run_scalars(s->run, x_tag) : NULL;
            const int64_t last_step = series_last_block(s)->last_step;
            if (!x || x == s || (agreed && x_tag != agreed) || series_current(x)->at[0].block->first_step > last_step ||
                series_last_block(x)->last_step < series_current(s)->at[0].block->first_step)
                return NULL;
            agreed = x_tag;
            has_steps = has_steps || last_step != 0;
        }
    }
    return has_steps ? agreed : NULL;
}

void curves_choose(struct plot *plot, const struct curve_choice *choice, double deadline)
{
    struct chooser c = {plot, deadline, choice};
    name_list tags = {0};
    plot->curves.len = plot->members.len = plot->lines.len = plot->left_out = plot->without_x = 0;
    plot->merged.len = plot->tags_left_out = plot->lacking = 0;
    plot->unplaced = plot->numbered = plot->has_last_visit = false;
    for (size_t i = 0; i < choice->tag_count; i++) {
        const struct tag_pair pair = plot->settings.paired ? find_pair(choice, choice->tags[i]) : (struct tag_pair){0};
        push_once(&tags, pair.training ? pair.training : choice->tags[i]);
        push_once(&tags, pair.validation ? pair.validation : choice->tags[i]);
    }
    if (plot->settings.axis == X_STEP && !plot->settings.steps_chosen && !plot->settings.x_tag)
        plot->settings.x_tag = declared_x_tag(choice, &tags);
    for (size_t i = 0; plot->settings.paired && i < choice->run_count; i++)
        map_put_const(&c.shown, map_key(choice->runs[i]), choice->runs[i]);
    for (size_t i = 0; i < choice->run_count; i++) {
        VEC_EACH (j, &tags)
            add_run(&c, choice->runs[i], tags.at[j]);
        plot->lacking += lacks_all(choice->runs[i], &tags);
    }
    plot->main_tag = choice->tags[0];
    /* Derived series and means have no step of their own to compare at. */
    plot->baseline = plot->settings.x_tag || (choice->grouping && choice->grouping->rule) ? NULL : choice->baseline;
    drop_untimed(plot);
    if (choice->grouping && choice->grouping->rule) {
        form_groups(plot, choice->most);
    } else {
        VEC_EACH (i, &plot->members)
            VEC_PUSH(&plot->curves, plot->members.at[i]);
        plot->members.len = 0;
    }
    if (choice->tag_count > 1 && plot->lines.len > 1)
        colour_by_tag(plot);
    map_free(&c.shown);
    VEC_FREE(&tags);
}
