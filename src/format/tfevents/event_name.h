/* What an event file's name says of its writer: events.out.tfevents.SECONDS.HOST, and often .PID.N after that. */
#pragma once

#include "model/log_facts.h"

/* Zeroed for any other name. */
struct writer_claim event_name_claim(struct bytes base);
