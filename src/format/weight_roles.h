/* Works out what each tensor of a checkpoint is for, which are tied, and how many parameters each holds. */
#pragma once

#include "format/weights_format.h"

/* Sets the role of an entry to which its format has given none. */
void weights_entry_find_role(struct weights_entry *e);
/* For sorted entries. It reads the start of a few tensors, to tell masks, and tied tables that are saved twice. */
void weights_find_roles(struct weights *w);
