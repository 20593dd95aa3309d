/* The command line, defined once: parsing, --help, and the checks on the manual and completions all walk this table. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "report/request.h"
#include "settings/assignments.h"

#include <stdio.h>

/* What to print about tftop itself, in place of any other work. Of several, the last here wins. */
enum about { ABOUT_NOTHING, ABOUT_VERSION, ABOUT_LICENCES, ABOUT_MANUAL, ABOUT_OPTIONS };

struct options {
    struct request request;
    enum about about;
    bool serve, demo, running, fresh, show_secrets;
    const char *view_name; /* may be NULL */
    assignment_list given; /* the options that are settings, as they were typed */
    VEC(const char *) paths;
};

struct option_info {
    const char *name;
    char letter;          /* 0 if there is no short form */
    const char *argument; /* NULL for a flag; choices are separated by | */
    const char *help;
    const char *heading; /* set on the first option of a group */
};

/* The options borrow from argv. False, with the reason, on wrong usage. */
bool options_parse(int argc, char **argv, struct options *out, struct error *err);
void options_print_help(FILE *out);
