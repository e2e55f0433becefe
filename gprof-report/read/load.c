/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Passes each input to its reader. */
#include "read/load.h"

bool load_profile(struct profile *profile, const struct settings *settings, struct error *error)
{
    return load_named(profile, FORMAT_DIRECTORY, settings, error);
}

bool load_named(struct profile *profile, const char *name, const struct settings *settings,
                struct error *error)
{
    (void)profile;
    (void)settings;
    return fail(error, "%s: no reader knows this input", name);
}
