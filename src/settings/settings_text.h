/* The text of the configuration and of a saved view: a `name = value` to a line. See FILES in the manual. */
#pragma once

#include "settings/assignments.h"

enum { VIEW_FORMAT = 1 };
enum settings_file_kind { FILE_CONFIGURATION, FILE_SAVED_VIEW };

/* A zeroed one is empty. */
struct settings_file {
    int64_t format;          /* of a saved view; 0 if it gives none. Only VIEW_FORMAT is read further. */
    assignment_list known;   /* each of which parses */
    assignment_list unknown; /* settings of a later release, to be written back */
    size_t faults;           /* lines skipped */
    struct error first_fault;
};

void settings_file_parse(struct settings_file *out, struct bytes text, enum settings_file_kind kind);
void settings_file_free(struct settings_file *file);

/* Appends a saved view. Its name, which may be NULL, and its paths are there for people to read. */
void saved_view_print(struct buffer *out, const char *name, const name_list *paths, const assignment_list *settings);
