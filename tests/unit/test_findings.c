/* Each rule finds its fault under any noise, and none finds anything in the shapes that healthy trainings have. */
#include "model/findings/findings.h"
#include "query/runs/finding_text.h"
#include "support/events.h"
#include "support/points.h"
#include "support/test.h"

#include <math.h>

enum { STEPS = 2000, VALIDATE_EVERY = 100, SEEDS = 12 };

typedef double curve(double step);

struct job {
    const char *about;
    curve *loss, *validation, *rate;
    curve *seconds;        /* that each step takes; a quarter if NULL */
    const char *other_tag; /* is logged beside the loss, and rises */
    double noise;          /* as a share of the loss */
};

static double falling(double step)
{
    return 0.5 + 2 * exp(-step / 300);
}

static double flat(double step)
{
    (void)step;
    return 2.3;
}

static double converged_at_once(double step)
{
    return 0.5 + 2 * exp(-step / 10);
}

static double negative(double step)
{
    return falling(step) - 4;
}

static double after_warm_up(double step)
{
    return falling(fmax(step - 400, 0));
}

static double restarting_rate(double step)
{
    return 1e-3 * (1.01 + cos(M_PI * fmod(step, 600) / 600));
}

static double restarting(double step)
{
    return falling(step) + 200 * restarting_rate(step);
}

static double jumps_each_epoch(double step)
{
    return falling(step) + (fmod(step, 400) == 399 ? 3 : 0);
}

static double blowing_up(double step)
{
    return step < 1200 ? falling(step) : falling(step) + (step - 1200) / 10;
}

static double blowing_up_late(double step)
{
    return step < 1930 ? falling(step) : 90;
}

static double ending_in_nan(double step)
{
    return step < 1200 ? falling(step) : (double)NAN;
}

static double turning(double step)
{
    return falling(step) + fmax(step - 800, 0) / 1000;
}

static double spiking(double step)
{
    return falling(step) + (step < 1200 ? 0 : 8 * exp((1200 - step) / 15));
}

static double rate_ending_early(double step)
{
    return step < 300 ? 1e-3 : 0;
}

static double frozen_early(double step)
{
    return falling(fmin(step, 300));
}

static double slowing(double step)
{
    return step < 1200 ? 0.25 : 0.8;
}

static double pausing_to_validate(double step)
{
    return fmod(step, VALIDATE_EVERY) == 0 && step > 1000 ? 60 : 0.25;
}

struct logged {
    points loss, validation, rate;
};

static struct logged train(const struct job *job, uint64_t seed)
{
    struct random r = {seed};
    struct logged l = {0};
    double time = time_of_step(0);
    for (int step = 0; step < STEPS; step++) {
        const double bell = 2 * (random_real(&r) + random_real(&r) + random_real(&r)) - 3;
        time += job->seconds ? job->seconds(step) : 0.25;
        VEC_PUSH(&l.loss, (struct point){step, time, number_f64(job->loss(step) * exp(job->noise * bell))});
        if (job->validation && step % VALIDATE_EVERY == 0)
            points_add(&l.validation, step, job->validation(step) * exp(job->noise * bell / 20));
        if (job->rate)
            points_add(&l.rate, step, job->rate(step));
    }
    return l;
}

static void logged_free(struct logged *l)
{
    VEC_FREE(&l->loss);
    VEC_FREE(&l->validation);
    VEC_FREE(&l->rate);
}

static const struct run *load(struct model *m, const struct job *job, uint64_t seed, int64_t steps)
{
    struct logged l = train(job, seed);
    struct log_file *const file = points_add_file(m, "run", "run");
    l.loss.len = (size_t)steps;
    l.rate.len = MIN(l.rate.len, (size_t)steps);
    l.validation.len = MIN(l.validation.len, (size_t)(steps - 1) / VALIDATE_EVERY + 1);
    points_store(m, file, "loss", &l.loss, NULL, BLOCK_POINTS);
    points_store(m, file, "val_loss", &l.validation, NULL, BLOCK_POINTS);
    points_store(m, file, "lr", &l.rate, NULL, BLOCK_POINTS);
    VEC_EACH (i, &l.loss)
        l.loss.at[i].value = number_f64((double)i);
    if (job->other_tag)
        points_store(m, file, job->other_tag, &l.loss, NULL, BLOCK_POINTS);
    logged_free(&l);
    return file->run;
}

TEST(a_healthy_training_has_no_finding_at_any_time)
{
    static const struct job jobs[] = {
        {"plain", falling, falling, .noise = 0.05},
        {"noisy", falling, falling, .noise = 0.5},
        {"converged", converged_at_once, converged_at_once, .noise = 0.1},
        {"negative", negative, negative, .noise = 0.02},
        {"restarts", restarting, .rate = restarting_rate, .noise = 0.03},
        {"pauses", falling, falling, .seconds = pausing_to_validate, .noise = 0.05},
        {"annealing", turning, .other_tag = "kl_weight", .noise = 0.02},
        {"a GAN", blowing_up, .other_tag = "d_loss", .noise = 0.2},
        {"reinforcement", blowing_up, .seconds = slowing, .other_tag = "rollout/ep_rew_mean", .noise = 0.2},
    };
    for (size_t i = 0; i < COUNT_OF(jobs) * SEEDS; i++) {
        for (int64_t steps = 20 + (int64_t)(i % SEEDS) * 13; steps <= STEPS; steps += 157) {
            struct model m = {0};
            const struct finding_list found = run_findings(load(&m, &jobs[i / SEEDS], i, steps));
            assert_that(!found.len, "%s, seed %zu, %d steps: %s", jobs[i / SEEDS].about, i, (int)steps,
                        finding_name(found.at[0].kind));
            model_free(&m);
        }
    }
}

TEST(a_slow_start_and_what_comes_each_epoch_are_no_findings_in_the_end)
{
    static const struct job jobs[] = {{"warm-up", after_warm_up, after_warm_up, .noise = 0.02},
                                      {"epochs", jumps_each_epoch, .noise = 0.02}};
    for (size_t i = 0; i < COUNT_OF(jobs) * SEEDS; i++) {
        struct model m = {0};
        assert_that(!run_findings(load(&m, &jobs[i / SEEDS], i, STEPS)).len, "%s, seed %zu", jobs[i / SEEDS].about, i);
        model_free(&m);
    }
}

TEST(each_fault_is_found_once_near_its_first_step)
{
    static const struct {
        struct job job;
        int64_t earliest, latest;
    } cases[] = {
        {{"diverged", blowing_up, .noise = 0.1}, 1200, 1220},
        {{"diverged", blowing_up_late, falling, .noise = 0.1}, 1930, 1930},
        {{"diverged", converged_at_once, blowing_up, .noise = 0.02}, 1300, 1300},
        {{"diverged", ending_in_nan, .noise = 0.1}, 1200, 1200},
        {{"overfit", falling, turning, .noise = 0.05}, 700, 900},
        {{"not-learning", flat, flat, .noise = 0.05}, 0, 0},
        {{"not-learning", frozen_early, .rate = rate_ending_early, .noise = 0.02}, 296, 312},
        {{"spike", spiking, falling, .noise = 0.05}, 1200, 1200},
        {{"slowdown", falling, .seconds = slowing, .noise = 0.05}, 1190, 1210},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * SEEDS; i++) {
        struct model m = {0};
        const size_t c = i / SEEDS;
        const struct finding_list found = run_findings(load(&m, &cases[c].job, i, STEPS));
        assert_that(found.len == 1, "case %zu, seed %zu: %zu findings", c, i, found.len);
        assert_string_equal(finding_name(found.at[0].kind), cases[c].job.about);
        assert_in_range(found.at[0].step, cases[c].earliest, cases[c].latest);
        model_free(&m);
    }
}

static double lasting_spike(double step)
{
    return converged_at_once(step) + (step < 1200 ? 0 : 2 * exp((1200 - step) / 150));
}

TEST(the_way_down_from_a_spike_is_not_overfitting)
{
    static const struct job job = {"", lasting_spike, lasting_spike, .noise = 0.02};
    for (int64_t steps = 1210; steps <= STEPS; steps += 20) {
        struct model m = {0};
        const unsigned kinds = finding_kinds(run_findings(load(&m, &job, 0, steps)));
        assert_that(!(kinds & 1U << FINDING_OVERFIT), "at step %d", (int)steps);
        model_free(&m);
    }
}

static void describe(struct buffer *out, const struct run *run)
{
    const struct finding_list found = run_findings(run);
    buffer_truncate(out, 0);
    for (size_t i = 0; i < found.len; i++)
        finding_put_detail(out, run, &found.at[i]);
}

/* Long enough for the digest to be kept and widened, with a restart that takes points back. */
TEST(following_finds_what_loading_does)
{
    struct buffer followed = {0};
    struct buffer loaded = {0};
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct random r = {seed};
        struct model live = {0};
        struct log_file *const file = points_add_file(&live, "run", "run");
        points all = {0};
        for (int step = 0; step < 10 * STEPS;) {
            const size_t from = all.len;
            for (size_t count = random_below(&r, 1500); count; count--, step++)
                points_add(&all, step, (seed % 2 ? spiking : blowing_up)(step / 10.0) * (1 + random_real(&r) / 10));
            step -= random_one_in(&r, 8) ? step / 10 : 0;
            points_store(&live, file, "loss", &(points){.at = all.at + from, .len = all.len - from}, &r, BLOCK_POINTS);
            struct model whole = {0};
            struct log_file *const same = points_add_file(&whole, "run", "run");
            points_store(&whole, same, "loss", &all, NULL, BLOCK_POINTS);
            describe(&followed, file->run);
            describe(&loaded, same->run);
            assert_string_equal(buffer_text(&followed), buffer_text(&loaded));
            model_free(&whole);
        }
        assert_contains(buffer_text(&loaded), seed % 2 ? "loss jumped" : "loss rose");
        model_free(&live);
        VEC_FREE(&all);
    }
    buffer_free(&followed);
    buffer_free(&loaded);
}
