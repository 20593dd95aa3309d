/* The files of torch.save and torch.jit.save: a zip archive of a pickle and storages or, before version 1.6, a row of
 * pickles that the storages follow. */
#pragma once

#include "format/detect.h"
#include "format/raw/raw_tensor.h"

extern const struct weights_format pytorch_format;

enum match pytorch_match(struct file_head *head);
/* As a weights_adder, for an archive that is a range of the file. The keys go under `prefix`, which may be empty. */
bool pytorch_add_archive(struct weights *w, struct source *source, struct extent range, const char *path,
                         const char *prefix, struct error *err);
