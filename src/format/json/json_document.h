/* Logs that are one JSON document: an array of rows, a list for each metric as in Keras's history, or Sacred's. */
#pragma once

#include "format/table/table_lines.h"

/* Whether a file starts like one, rather than with a line of its own for each object. */
bool json_document_starts(struct bytes head);

enum document_result {
    DOCUMENT_READ,
    DOCUMENT_HAS_NO_TABLE,
    DOCUMENT_IS_LINES, /* its lines may be rows after all: a lone object, or an array that is not closed yet */
};

/* Reads the whole file. One that is caught in mid-write fails to be read, so what it held stays until it is whole. */
enum document_result json_document_read(struct line_log *log, struct table *t, enum table_name name);
