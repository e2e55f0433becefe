/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes one function of those that differ only in their module. */
#ifndef MODEL_MERGE_MODULES_H
#define MODEL_MERGE_MODULES_H

#include "model/profile.h"

#define MODULE_SEVERAL "<several>" /* the module of a function that was found in more than one */

void profile_merge_modules(struct profile *profile);

#endif
