#include "format/tfbundle/tfbundle.h"

#include "format/formats.h"
#include "format/tfbundle/bundle_files.h"
#include "format/tfbundle/bundle_tensor.h"
#include "format/tfbundle/single_file.h"

static void read_names(struct weights *w, const struct weights_entry *objects, struct error *err)
{
    struct weights_reader *const t = weights_open(w, objects, bytes_of(""), err);
    if (t && !bundle_take_names(w, tensor_string(&t->tensor, 0), err))
        error_prefix(err, "%s: ", w->prefix);
    weights_close(t);
}

static bool list(struct weights *w, const char *index, struct error *err)
{
    struct source source;
    if (source_open(&source, index) && single_file_detect(&source)) {
        source_close(&source);
        w->format = &single_file_format;
        return single_file_format.list(w, index, err);
    }
    const bool usable = bundle_read_index(w, &source, err);
    const char *const placeholder = usable ? NULL : detect_placeholder(&source);
    source_close(&source);
    if (placeholder)
        error_set(err, "%s", placeholder);
    if (err->text[0])
        error_prefix(err, "%s: ", index);
    struct error unnamed = {0};
    if (usable && bundle_object_graph(w))
        read_names(w, bundle_object_graph(w), &unnamed);
    if (unnamed.text[0] && !err->text[0])
        error_set(err, "%s; so the variables' names are not known", unnamed.text);
    return usable;
}

const struct weights_format tfbundle_format = {
    .locate = bundle_locate,
    .prefix = bundle_prefix,
    .is_temporary = bundle_is_temporary,
    .list = list,
    .place = bundle_tensor_place,
    .open = bundle_tensor_open,
    .verify = bundle_tensor_verify,
    .close = bundle_tensor_close,
};
