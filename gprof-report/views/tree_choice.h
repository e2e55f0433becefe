/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which tree the options and the profile call for, and the sentences that go with it. */
#ifndef VIEWS_TREE_CHOICE_H
#define VIEWS_TREE_CHOICE_H

#include "model/tree/call_tree.h"
#include "views/view.h"

/* As --by says; else only if there are counts and no samples. */
bool tree_by_calls(const struct report *report);

/* The default threshold is for a tree by time; one by calls is whole unless the user prunes it. */
struct call_tree_options tree_options(const struct report *report, bool by_calls,
                                      double default_threshold);

/* What a profile without samples, stacks or counts cannot give; NULL if nothing is lacking. */
const char *tree_shortfall(const struct report *report, bool by_calls);

/* What was left out, and by which options, for the caller to free; NULL if nothing was. */
char *tree_omissions(const struct call_tree *tree, const struct call_tree_options *options);

#endif
