/* The types of the rows of setting_table.c, by the field that each is for. */
#pragma once

#include "settings/setting_table.h"

extern const struct setting_type flag_setting;                  /* bool */
extern const struct setting_type choice_setting;                /* an enum, in the order of `choices` */
extern const struct setting_type axis_setting;                  /* of struct plot_settings */
extern const struct setting_type word_setting;                  /* const char *: one of `choices`, or NULL */
extern const struct setting_type count_setting;                 /* int64_t, from 1 to `most`, or 0 */
extern const struct setting_type text_setting;                  /* const char *, which `check` passes */
extern const struct setting_type name_setting;                  /* const struct name *, likewise */
extern const struct setting_type set_setting;                   /* struct map of names */
extern const struct setting_type smoothing_setting;             /* double */
extern const struct setting_type tags_setting;                  /* a name for each kind of series */
extern const struct setting_type hide_setting, only_setting;    /* struct run_settings */
extern const struct setting_type sort_setting, metrics_setting; /* struct table_settings */
extern const struct setting_type group_setting;                 /* struct view_settings */
extern const struct setting_type definitions_setting;           /* struct map, by name */
extern const struct setting_type range_setting;                 /* struct fixed_range */
