/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hands a recording's arcs to the builder, with what it says of the code that was patched. */
#include <string.h>

#include "read/import_state.h"
#include "support/memory.h"

static void add_requests(struct profile *profile, const struct recording *recording)
{
    uint64_t matched = 0;
    VECTOR_EACH (counting, recording->countings)
        matched |= counting->entry.items;
    char *list = string_copy(recording->count_request);
    char *rest = list;
    for (uint32_t i = 0; rest != NULL; i++) {
        const char *item = strsep(&rest, ",");
        if (item[0] != '\0')
            profile_add_count_request(profile, item,
                                      i >= FORMAT_MARKED_ITEMS || (matched >> i & 1) != 0);
    }
    free(list);
}

static void add_countings(struct import *import)
{
    const struct recording *recording = import->recording;
    bool *described = NEW_ARRAY(bool, recording->modules.count);
    VECTOR_EACH (counting, recording->countings) {
        const uint32_t module = recording_find(recording, FORMAT_MODULE, counting->module);
        if (module == NONE)
            continue;
        described[module] = true;
        builder_add_counting(import->builder, import->builds[module], &counting->entry,
                             counting->entry.left_alone > 0
                                 ? &recording->left_alone.items[counting->first_left_alone]
                                 : NULL);
    }
    for (uint32_t i = 0; i < recording->modules.count; i++)
        if (!described[i])
            builder_add_counting(import->builder, import->builds[i], &(struct format_counted){0},
                                 NULL);
    free(described);
}

void import_calls(struct import *import)
{
    static const enum call_kind kinds[] = {[FORMAT_ARC_MCOUNT] = CALL_MCOUNT,
                                           [FORMAT_ARC_ENTER] = CALL_ENTER,
                                           [FORMAT_ARC_INLINED] = CALL_INLINED,
                                           [FORMAT_ARC_LIBRARY] = CALL_LIBRARY};
    const struct recording *recording = import->recording;
    builder_begin_recording(import->builder);
    add_countings(import);
    if (recording->count_request != NULL)
        add_requests(import->profile, recording);

    struct recorded_calls calls = {.in_step = recording->header.state != FORMAT_STATE_OPEN};
    VECTOR_EACH (arc, recording->arcs) {
        const struct call call = {.owner = import_owner(import, arc->ledger),
                                  .count = arc->count,
                                  .process_start_ns = recording->header.start_ns,
                                  .order = FORMAT_ARC_ORDER(arc->tag)};
        VECTOR_PUSH(calls.arcs,
                    {import_address(import, arc->caller), import_address(import, arc->callee),
                     kinds[FORMAT_ARC_KIND(arc->tag)], arc->ledger, call});
    }
    VECTOR_EACH (recorded, recording->bindings) {
        const struct binding binding = {import_address(import, recorded->slot),
                                        import_address(import, recorded->target),
                                        recorded->target == FORMAT_PLACE_PROFILER};
        if (binding.slot.build != NONE)
            VECTOR_PUSH(calls.bindings, binding);
    }
    builder_add_calls(import->builder, &calls);
    VECTOR_FREE(calls.arcs);
    VECTOR_FREE(calls.bindings);
}
