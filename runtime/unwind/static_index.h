/* SPDX-License-Identifier: MIT */
/* Builds the search table that a program linked with -static lacks. Context: normal. */
#ifndef ARCPROF_UNWIND_STATIC_INDEX_H
#define ARCPROF_UNWIND_STATIC_INDEX_H

#include <link.h>

#include "unwind/eh_frame.h"

/* The rows stay mapped for good. `section` is where .eh_frame lies in memory. */
bool static_index_build(const struct dl_phdr_info *executable, struct address_range *section,
                        struct eh_index *index);

#endif
