#include "settings/start_settings.h"

#include "base/text.h"
#include "model/log_facts.h"

void start_settings_apply(const struct start_settings *settings, struct load_options *load)
{
    load->watch = settings->poll ? WATCH_BY_POLLING : WATCH_PROMPTLY;
    load->threads = (int)settings->jobs;
    load->pattern = settings->pattern;
    /* The configuration may turn them off, but --running is about nothing else. */
    if (settings->no_processes && load->monitor.seeking != SEEK_JOBS)
        load->monitor.depth = MONITOR_NOTHING;
    if (settings->loggers)
        sources_other_than(settings->loggers, &load->refused_sources, &(struct error){0});
    if (settings->ascii)
        text_set_ascii(true);
}
