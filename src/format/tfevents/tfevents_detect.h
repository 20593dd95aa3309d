/* Distinguishes event files from other TFRecord files. */
#pragma once

#include "format/detect.h"

enum match tfevents_match(struct file_head *head);
