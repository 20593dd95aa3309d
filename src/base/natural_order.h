/* The order in which people expect names. */
#pragma once

#include "base/bytes.h"

/* Numbers compare by value: run2 before run10, and lr1e-05 before lr0.25 before lr0.3. In a dotted list, as in host.7.9
 * and layer1.10.conv, each part is a number. A folder's contents come right after the folder. 0 only for equal
 * bytes. */
int natural_compare(struct bytes a, struct bytes b);
