#include "format/console/job_id.h"

#include "base/words.h"
#include "format/console/fixed_regex.h"

#define ID "(\\d{1,10}(?:_\\d{1,10})?)"

static struct fixed_regex in_name = {"^slurm[-_](?:.*[-_.](?<!\\d_))?" ID "\\.(?:out|err|log)(?:\\.gz)?$"};
static struct fixed_regex in_line = {"(?:\\*\\* (?:JOB|STEP) |\\bStepId=|^srun: job "
                                     "|(?i:\\bslurm[ _]job[ _]?id|^\\W*job[ _]?id(?=.{1,24}$))\\W{1,8}?)" ID "\\b"};

bool job_id_may_be_in(struct bytes skeleton)
{
    return text_mentions(skeleton, "job stepid **");
}

void job_id_take_line(struct job_id *id, struct bytes line)
{
    struct bytes found;
    if (fixed_regex_find(&in_line, line, &found)) {
        *id = (struct job_id){0};
        memcpy(id->text, found.data, MIN(found.len, LIMIT_JOB_ID_BYTES));
    }
}

const struct name *job_id_of_console(const struct job_id *printed, const char *base)
{
    struct bytes found;
    if (fixed_regex_find(&in_name, bytes_of(base), &found))
        return name_intern(found);
    return printed->text[0] ? name_of(printed->text) : NULL;
}
