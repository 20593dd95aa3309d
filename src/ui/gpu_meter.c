#include "ui/gpu_meter.h"

#include "base/human.h"

#include <math.h>

enum { LEAST_HEIGHT = 14, ROWS_FOR_EACH_HOST = 7, LONGEST_HOST = 16, BAR_CELLS = 8 };

/* Each is narrower than the one before. */
enum meter_detail { METER_BARS, METER_MEMORY, METER_UTIL, METER_SUM };

static struct label util_label(double util)
{
    return isfinite(util) ? label_printf("%3.0f%%", util) : label_printf("   -");
}

static struct label memory_label(struct gpu_reading gpu)
{
    const double gib = BYTES_IN_GIB;
    if (!isfinite(gpu.used + gpu.total))
        return label_printf("%s", "");
    return label_printf(" %.*f/%.0fG", gpu.used < 9.95 * gib, gpu.used / gib, gpu.total / gib);
}

static int meter_width(const gpu_readings *gpus, enum meter_detail detail)
{
    size_t width = 0;
    VEC_EACH (i, gpus)
        width += strlen(label_printf("  %zu:100%%", i).text) + (detail == METER_BARS ? BAR_CELLS + 1 : 0) +
                 (detail <= METER_MEMORY ? strlen(memory_label(gpus->at[i]).text) : 0);
    return (int)width;
}

static void write_gpu(struct area *row, struct gpu_reading gpu, enum meter_detail detail)
{
    const double filled = isfinite(gpu.util) ? ceil(gpu.util / 100 * BAR_CELLS) : 0;
    for (int i = 0; detail == METER_BARS && i < BAR_CELLS; i++)
        pen_printf(row, i < filled ? GOOD : FAINT, "%s%s", i ? "" : " ", i < filled ? "█" : "·");
    pen_puts(row, gpu.util > 0 ? GOOD : PLAIN, util_label(gpu.util).text);
    if (detail <= METER_MEMORY)
        pen_puts(row, PLAIN, memory_label(gpu).text);
}

static void write_sum(struct area *row, const gpu_readings *gpus)
{
    struct gpu_reading sum = {0};
    VEC_EACH (i, gpus) {
        sum.util += gpus->at[i].util / (double)gpus->len;
        sum.used += gpus->at[i].used;
        sum.total += gpus->at[i].total;
    }
    pen_printf(row, FAINT, "  all %zu:", gpus->len);
    write_gpu(row, sum, METER_BARS);
}

static void write_gpus(struct area row, const struct host_status *host)
{
    if (host->gpus_are_silent)
        pen_puts(&row, WARNING, "  nvidia-smi does not answer");
    enum meter_detail detail = METER_BARS;
    while (detail < METER_SUM && meter_width(&host->gpus, detail) > row.width)
        detail++;
    if (detail == METER_SUM && host->gpus.len)
        write_sum(&row, &host->gpus);
    for (size_t i = 0; detail < METER_SUM && i < host->gpus.len; i++) {
        pen_printf(&row, FAINT, "  %zu:", i);
        write_gpu(&row, host->gpus.at[i], detail);
    }
}

static bool has_meter(const struct host *host)
{
    return (host->status.gpus.len || host->status.gpus_are_silent) && !host->link.is_lost;
}

static struct bytes name_of_host(const struct host *host)
{
    return host->name ? name_bytes(host->name) : bytes_of("here");
}

void gpu_meter_draw(struct area *screen, const struct ui_state *ui)
{
    const struct model *const m = ui->model;
    int count = 0;
    int width = 0;
    VEC_EACH (i, &m->hosts) {
        count += has_meter(m->hosts.at[i]);
        width = has_meter(m->hosts.at[i]) ? MAX(width, text_width(name_of_host(m->hosts.at[i]))) : width;
    }
    if (screen->height < LEAST_HEIGHT)
        return;
    const bool shows_all = count <= screen->height / ROWS_FOR_EACH_HOST;
    const struct host *const chosen = ui->runs.selected ? ui->runs.selected->host : NULL;
    for (size_t i = 0, shown = 0; i < m->hosts.len && (shows_all || !shown); i++) {
        const struct host *const host = m->hosts.at[i];
        if (!has_meter(host) || (!shows_all && chosen && has_meter(chosen) && host != chosen))
            continue;
        struct area row = area_take_top(screen, 1);
        pen_puts(&row, STRONG, m->hosts.len > 1 ? " GPU " : " GPU");
        struct area place = area_take_left(&row, m->hosts.len > 1 ? MIN(width, LONGEST_HOST) : 0);
        pen_name(&place, STRONG, name_of_host(host), NULL);
        write_gpus(row, &host->status);
        shown++;
    }
}
