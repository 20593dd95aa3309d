/* Events as protobuf-c reads them, to hold the hot path's own walk against. */
#pragma once

#include "event.pb-c.h"
#include "format/tfevents/event.h"

size_t reference_value_count(const Pb__Event *e);
/* Borrows from the value. */
struct summary_value reference_value(const Pb__Value *value);
/* Whether the walk accepts the record and finds just this in it. False if `expected` is NULL. */
bool reference_agrees(struct bytes record, const Pb__Event *expected);
