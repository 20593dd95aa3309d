/* Defines a stand-in for a function that is named to the linker's --wrap. It may call __real_NAME. */
#pragma once

#define WRAP(result, name, parameters) \
    result __real_##name parameters;   \
    result __wrap_##name parameters;   \
    result __wrap_##name parameters
