/* SPDX-License-Identifier: MIT */
/* Tells unwinders which of the program's code a stub stands for. Context: hook, for all. */
#include <string.h>

#include "entry_list.h"
#include "patch/patch.h"
#include "stub_memory.h"

/* A whole .eh_frame_hdr and .eh_frame for one span. The frame that it describes changes no register
 * and "returns" to the program's instruction, as a signal frame does. So the program's own tables
 * decide the rest, and an exception that a fault's handler throws finds its catch. */
struct __attribute__((packed)) made_up_frame {
    uint8_t header[4];
    uintptr_t records; /* where the two below start */
    uint32_t padding;

    uint32_t common_size, common_id;
    uint8_t common[16];

    uint32_t entry_size, back_to_common;
    uintptr_t start, size;
    uint8_t return_rule[10]; /* the return address is pc times `slope`, plus `offset` */
    uintptr_t offset;
    uint8_t return_rule_end[6];

    uint32_t terminator;
};

_Static_assert(sizeof(struct made_up_frame) <= STUB_FRAME_SIZE, "it must fit in its place");

#define DISTANCE(from, to)                                                                         \
    (offsetof(struct made_up_frame, to) - offsetof(struct made_up_frame, from))

enum { SLOPE_AT = 7 };

static const struct made_up_frame pattern = {
    /* Version 1, an absolute pointer to the records, and no search table. */
    .header = {1, 0x00, 0xff, 0xff},
    .common_size = DISTANCE(common_id, entry_size),
    /* Version 1, "zS" for a signal frame, alignments 1 and -8, the return column, and no more data.
     * Then CFA = rsp + 8 and rsp = CFA - 8: libgcc tells frames apart by their CFA, so this one's
     * must differ from the real signal frame's. */
    .common = {1, 'z', 'S', 0, 1, 0x78, 16, 0, 0x0c, 7, 8, 0x14, 7, 1},
    .entry_size = DISTANCE(back_to_common, terminator),
    .back_to_common = DISTANCE(common_size, back_to_common),
    /* No data; then val_expression for rip, 15 bytes: breg16 0, const1u slope, mul, const8u. */
    .return_rule = {0, 0x16, 16, 15, 0x80, 0, 0x08, 0, 0x1e, 0x0e},
    .return_rule_end = {0x22}, /* plus */
};

/* A hop lies in padding, or in bytes that another function no longer uses, so the module's own
 * tables would be wrong for it. */
static bool find_place(uintptr_t pc, struct stub_place *place)
{
    if (stub_memory_find(pc, place))
        return true;
    const uintptr_t stand_in = entry_list_find_hop(pc);
    if (stand_in == 0 || !stub_memory_find(stand_in, place))
        return false;
    place->start = pc;
    place->end = pc + 1;
    return true;
}

bool patch_describe_frame(uintptr_t pc, struct patch_frame *frame)
{
    struct stub_place place;
    if (!find_place(pc, &place))
        return false;
    struct made_up_frame made = pattern;
    made.records = (uintptr_t)place.frame + offsetof(struct made_up_frame, common_size);
    made.start = place.start;
    made.size = place.end - place.start;
    made.return_rule[SLOPE_AT] = !place.span->counting;
    made.offset = place.span->origin - (place.span->counting ? 0 : place.start);
    /* Another thread may be reading the same frame, or writing the same bytes to it. */
    memcpy(place.frame, &made, sizeof made);
    *frame = (struct patch_frame){place.start, place.end, place.frame};
    return true;
}

bool patch_is_counting(uintptr_t pc)
{
    struct stub_place place;
    return find_place(pc, &place) && place.span->counting;
}

uintptr_t patch_skip_library_stub(uintptr_t pc)
{
    struct stub_place place;
    const struct entry *const entry = find_place(pc, &place) ? place.span->entry : NULL;
    if (entry == NULL || entry->plan.slot == 0)
        return pc;
    return LOAD(*(const uintptr_t *)entry->plan.slot) ?: pc;
}

uintptr_t patch_redirect(uintptr_t pc)
{
    struct stub_place place;
    if (!find_place(pc, &place))
        return pc;
    return place.span->origin + (place.span->counting ? 0 : pc - place.start);
}
