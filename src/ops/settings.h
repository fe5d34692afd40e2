// The name=value words of a problem's text. Each reader leaves its output alone where the word is
// absent, so the caller sets the default first.
#ifndef CLGEMM_OPS_SETTINGS_H
#define CLGEMM_OPS_SETTINGS_H

#include "ops/operation.h"

enum { CG_MAX_SETTINGS = 256 };

struct cg_settings {
    int count;
    cg_span keys[CG_MAX_SETTINGS], values[CG_MAX_SETTINGS];
};

// Refuses any word that is not shared, not the operation's own, and not about one of its tensors.
clgemm_status cg_settings_read(cg_span text, const cg_operation *operation, cg_settings *settings);
// The value's start is NULL where the word is absent.
cg_span cg_setting(const cg_settings *settings, const char *key);
clgemm_status cg_setting_required(const cg_settings *settings, const char *key);
clgemm_status cg_setting_size(const cg_settings *settings, const char *key, int64_t *value);
clgemm_status cg_setting_sizes(const cg_settings *settings, const char *key, int capacity,
                               int64_t *values, int *count);
// A leading dimension, which may be larger than any size.
clgemm_status cg_setting_pitch(const cg_settings *settings, const char *key, int64_t *value);
clgemm_status cg_setting_real(const cg_settings *settings, const char *key, double *value);
clgemm_status cg_setting_name(const cg_settings *settings, const char *key, const cg_name *names,
                              int *value);
clgemm_status cg_setting_type(const cg_settings *settings, const char *key, clgemm_type *type);

// Writes " name=2x3x4", with `suffix` after the name.
void cg_print_sizes(cg_text *text, const char *name, const char *suffix, const int64_t *values,
                    int count);

#endif
