/* SPDX-License-Identifier: MIT */
/* Gives out the bytes near an entry that never run, each once. Context: signal, for all. */
#include "plan/x86_64/room.h"

#include "plan/x86_64/idioms.h"

static bool is_in_reach(uintptr_t from, uintptr_t place)
{
    const intptr_t distance = (intptr_t)(place - from);
    return distance >= INT8_MIN && distance <= INT8_MAX;
}

static uintptr_t take_padding(struct function *function, uintptr_t from)
{
    const uintptr_t place = function_end(function) + function->padding_used;
    if (function->padding - function->padding_used < LONG_JUMP_SIZE || !is_in_reach(from, place))
        return 0;
    function->padding_used += LONG_JUMP_SIZE;
    return place;
}

/* Code built for size has no padding. But the bytes that an entry moves, beyond those of its jump,
 * never run where they are; and it can move more of them, as far as the first label. */
static uintptr_t take_moved_bytes(struct function *function, uintptr_t from)
{
    const uintptr_t first = function->start + function->kept, place = first + function->moved_used;
    if (!function->has_way || function->way != ENTRY_BY_JUMP || function->facts & FACT_LOOPS ||
        !is_in_reach(from, place))
        return 0;

    uintptr_t end = first;
    struct x86_instruction instruction;
    for (bool runs_on = true; end < place + LONG_JUMP_SIZE; end += instruction.length) {
        if (!runs_on || !survey_decode(end, function_end(function), &instruction) ||
            !idiom_is_movable(&instruction))
            return 0;
        runs_on = !idiom_ends_flow(&instruction);
    }
    if (end > first + function->moved) {
        const uintptr_t offset = end - function->start;
        if (offset > function->first_label || offset > function->first_pinned ||
            end - first > ENTRY_MOVED_LIMIT)
            return 0;
        function->moved = (uint8_t)(end - first);
    }
    function->moved_used += LONG_JUMP_SIZE;
    return place;
}

uintptr_t room_take(struct survey *survey, uintptr_t from)
{
    /* Entries are planned in order of address, so the lowest place is the least use to later ones.
     */
    const uintptr_t lowest = from - survey->start > -INT8_MIN ? from + INT8_MIN : survey->start;
    struct function *const first = survey_function_before(survey, lowest);
    const struct function *const last = &survey->functions[survey->function_count];
    uintptr_t place = 0;
    for (struct function *near = first;
         place == 0 && near <= last && near->start <= from + INT8_MAX; near++)
        place = take_padding(near, from);
    for (struct function *near = first;
         place == 0 && near <= last && near->start <= from + INT8_MAX; near++)
        place = take_moved_bytes(near, from);
    return place;
}
