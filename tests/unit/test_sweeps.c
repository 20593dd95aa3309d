#include "query/runs/baseline.h"
#include "query/runs/progress.h"
#include "query/runs/run_looks.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

enum { MOST_NAMES = 12 };

/* Both lists have a ; between their items. */
static void assert_labels(const char *texts, enum label_form form, const char *expected)
{
    const struct name *names[MOST_NAMES] = {0};
    struct short_names set = {0};
    struct buffer labels = {0};
    size_t count = 0;
    for (struct bytes rest = bytes_of(texts); rest.len;)
        names[count++] = name_intern(bytes_cut(&rest, ';'));
    short_names_build(&set, names, NULL, count);
    VEC_EACH (i, &set.names)
        buffer_printf(&labels, "%s%s", i ? ";" : "", set.names.at[i].labels[form]->text);
    assert_string_equal(buffer_text(&labels), expected);
    buffer_free(&labels);
    short_names_free(&set);
}

TEST(a_key_stays_with_its_value)
{
    assert_labels("resnet_imagenet_lr_0.1_bn_True;resnet_imagenet_lr_1e-3_bn_False", LABEL_FULL,
                  "lr_0.1 bn_True;lr_1e-3 bn_False");
    assert_labels("resnet-imagenet-depth-50,x=-1;resnet-imagenet-depth-18,x=2", LABEL_FULL,
                  "depth-50 x=-1;depth-18 x=2");
    assert_labels("resnet-imagenet-depth-50,x=-1;resnet-imagenet-depth-18,x=2", LABEL_BRIEF, "de50 x=-1;de18 x=2");
}

TEST(short_names_stay_and_spoil_nothing)
{
    assert_labels("lr1_seed0;lr2_seed0", LABEL_FULL, "lr1_seed0;lr2_seed0");
    assert_labels("debug;resnet_imagenet_cosine_lr1;resnet_imagenet_cosine_lr2", LABEL_FULL, "debug;lr1;lr2");
    assert_labels("resnet_imagenet_cosine;resnet_imagenet_cosine_mixup", LABEL_FULL, "(plain);mixup");
}

TEST(dates_and_hashes_stay_only_where_they_are_needed)
{
    assert_labels("Jan05_12-00-00_host_lr1_ab12cd34;Jan06_13-10-00_host_lr2_99ffee01", LABEL_FULL, "lr1;lr2");
    assert_labels("resnet_lr1_20240105-1200;resnet_lr1_20240106-1300", LABEL_FULL, "20240105-1200;20240106-1300");
}

TEST(each_of_two_sweeps_loses_what_it_shares)
{
    assert_labels("vit_a_b_c_d_e_cosine_lr1;vit_a_b_c_d_e_cosine_lr2;gpt_f_g_h_i_j_linear_lr1;gpt_f_g_h_i_j_linear_lr3",
                  LABEL_FULL, "vit lr1;vit lr2;gpt lr1;gpt lr3");
}

TEST(different_names_get_different_labels)
{
    static const char *const parts[] = {"lr", "layers", "1", "2", "3e-4",     "_", "_",
                                        "-",  "/",      " ", "=", "20240105", "é", "(plain)"};
    struct random r = {1};
    struct short_names set = {0};
    struct buffer text = {0};
    for (int round = 0; round < 2000; round++) {
        const struct name *names[MOST_NAMES] = {0};
        for (size_t i = 0; i < MOST_NAMES; i++) {
            buffer_truncate(&text, 0);
            buffer_repeat(&text, "what_they_all_share_", random_bits(&r) % 8 > 0);
            for (uint64_t left = random_bits(&r) % 6; left; left--)
                buffer_puts(&text, parts[random_bits(&r) % COUNT_OF(parts)]);
            names[i] = name_intern(buffer_bytes(&text));
        }
        short_names_build(&set, names, NULL, MOST_NAMES);
        for (size_t i = 0; i < MOST_NAMES; i++)
            for (size_t j = 0; j < i; j++)
                for (enum label_form form = 0; form < LABEL_FORMS; form++)
                    assert_true(names[i] == names[j] || set.names.at[i].labels[form] != set.names.at[j].labels[form]);
    }
    buffer_free(&text);
    short_names_free(&set);
}

static const struct host here;

TEST(a_title_is_the_label_and_one_that_repeats_is_told_apart)
{
    struct run a = {name_of("a"), .facts.title = name_of("calm-sun-1"), .host = &here};
    const struct run b = {name_of("b"), .facts.title = name_of("same"), .host = &here};
    const struct run c = {name_of("c"), .facts.title = name_of("same"), .host = &here};
    const struct run *const runs[] = {&a, &b, &c};
    static const struct grouping none;
    struct run_looks looks = {.lent_count = 0};
    run_looks_label(&looks, runs, 3, &none);
    assert_string_equal(label_set_get(&looks.runs, a.name, LABEL_FULL)->text, "calm-sun-1");
    assert_string_equal(label_set_get(&looks.runs, c.name, LABEL_FULL)->text, "same c");
    a.facts.title = name_of("renamed");
    run_looks_label(&looks, runs, 3, &none);
    assert_string_equal(label_set_get(&looks.runs, a.name, LABEL_FULL)->text, "renamed");
    run_looks_free(&looks);
}

TEST(a_title_that_repeats_is_followed_by_the_id_if_that_is_enough)
{
    static const char *const cases[][2] = {
        {"wandb/run-20260101_120000-ky17taf6", "a ky17taf6"},
        {"mlruns/0/81c267f91de54c92a85fef1104d992b4", "a 81c267f9"},
        {"x/slcxkrza", "a x/slcxkrza"},
        {"y/slcxkrza", "a y/slcxkrza"},
    };
    static const struct grouping none;
    struct run runs[COUNT_OF(cases)];
    const struct run *listed[COUNT_OF(cases)];
    struct run_looks looks = {.lent_count = 0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        runs[i] = (struct run){name_of(cases[i][0]), .facts.title = name_of("a"), .host = &here};
        listed[i] = &runs[i];
    }
    run_looks_label(&looks, listed, COUNT_OF(cases), &none);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(label_set_get(&looks.runs, runs[i].name, LABEL_FULL)->text, cases[i][1]);
    run_looks_free(&looks);
}

TEST(a_host_is_one_word_of_a_label_without_its_user_and_domain)
{
    static const char *const cases[][3] = {{"me@node-01.example.org:", "/data/runs/base", "node-01:base"},
                                           {"me@node-02.example.org:", "/data/runs/base", "node-02:base"},
                                           {"10.0.0.7:", "/data/runs/wide/seed0", "10.0.0.7:wide/seed0"}};
    const struct name *names[COUNT_OF(cases)];
    size_t host_lens[COUNT_OF(cases)];
    struct short_names set = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        names[i] = name_format("%s%s", cases[i][0], cases[i][1]);
        host_lens[i] = strlen(cases[i][0]);
    }
    short_names_build(&set, names, host_lens, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(set.names.at[i].labels[LABEL_BRIEF]->text, cases[i][2]);
    short_names_free(&set);
}

TEST(shown_runs_keep_their_colours_as_others_are_shown)
{
    static const struct grouping none;
    struct run runs[8];
    const struct run *shown[8];
    uint32_t colours[8];
    struct run_looks looks = {.lent_count = 0};
    for (uint32_t i = 0; i < 8; i++) {
        runs[i] = (struct run){name_intern(bytes_at("abcdefgh", i + 1)), RUN_COLOURS * i};
        shown[i] = &runs[i];
        run_looks_colour(&looks, shown, i + 1, 100, &none);
        colours[i] = run_looks_colour_of(&looks, &none, &runs[i]);
        for (size_t j = 0; j < i; j++) {
            assert_int_equal(run_looks_colour_of(&looks, &none, &runs[j]), colours[j]);
            assert_int_not_equal(colours[j] % RUN_COLOURS, colours[i] % RUN_COLOURS);
        }
    }
}

TEST(the_logs_own_plan_yields_only_to_the_users)
{
    const struct log_writer unknown = {0};
    const struct run run = {name_of("a"),
                            .has_steps = true,
                            .last_step = 25,
                            .facts.planned_steps = 100,
                            .host = &(struct host){0},
                            .job = {.writer = &unknown, .batch = &unknown.batch}};
    assert_true(run_progress(&run, 0, 1e9).done == 0.25);
    assert_true(run_progress(&run, 50, 1e9).done == 0.5);
    assert_true(isnan(run_progress(&run, 0, 0).seconds_left));
}

TEST(a_delta_is_found_within_and_between_blocks)
{
    enum { POINTS = 3 * BLOCK_POINTS, APART = 4 };
    struct buffer base = {0};
    struct buffer run = {0};
    log_start(&base, time_of_step(0));
    log_start(&run, time_of_step(0));
    for (int64_t step = APART; step <= (int64_t)POINTS * APART; step += APART)
        log_scalar(&base, ENCODING_DOUBLE, "loss", step, (double)step);
    file_append("logs/base/events.out.tfevents.1", buffer_bytes(&base));
    static const int64_t steps[] = {APART - 1, APART, 7, 2048, 2049, 2052, 4099, 6143, 6144, 6145};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        buffer_truncate(&run, 0);
        log_start(&run, time_of_step(0));
        log_scalar(&run, ENCODING_DOUBLE, "loss", steps[i], 0);
        char *const path = xformat("logs/r%zu/events.out.tfevents.1", i);
        file_append(path, buffer_bytes(&run));
        free(path);
    }
    struct loaded *const l = load_once("logs");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        double delta;
        const bool known = baseline_delta(l->model.runs.at[0],
                                          run_series(l->model.runs.at[i + 1], name_of("loss"), KIND_SCALAR), &delta);
        assert_int_equal(known, i > 0 && i + 1 < COUNT_OF(steps));
        assert_true(!known || delta == (double)-steps[i]);
    }
    load_end(l);
    buffer_free(&base);
    buffer_free(&run);
}
