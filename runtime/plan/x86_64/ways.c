/* SPDX-License-Identifier: MIT */
/* Chooses how a function's entry leads to its stub, and leads its loops past the count.
 * Context: signal, for all. */
#include "plan/x86_64/idioms.h"
#include "plan/x86_64/room.h"
#include "plan/x86_64/survey.h"

enum { JUMPS_MAX = 32, PART_DEPTH_MAX = 4 };

/* A direct jump to a function's first bytes, from the function or from a part of it. */
struct jump {
    uintptr_t address, end, target;
    bool is_short;
};

struct choice {
    struct survey *survey;
    struct plan *plan;
    struct function *function;
    uintptr_t first; /* the first byte that can move */
    /* Its loops, and those jumps to labels that could be moved with them. */
    struct jump jumps[JUMPS_MAX];
    size_t jump_count;
    uintptr_t limit; /* moved bytes end here at the latest */
    bool has_loops;
};

static bool is_loop(const struct choice *choice, const struct jump *jump)
{
    return jump->target <= choice->first;
}

/* False if the jump is a loop that cannot be led past the count. */
static bool add_jump(struct choice *choice, const struct x86_instruction *instruction,
                     uintptr_t address)
{
    const struct jump jump = {address, address + instruction->length,
                              x86_target(instruction, address), instruction->immediate_size == 1};
    if (jump.target < choice->function->start || jump.target >= choice->limit)
        return true;
    const bool is_full = choice->jump_count == JUMPS_MAX;
    if (is_loop(choice, &jump)) {
        choice->has_loops = true;
        if (is_full || !function_is_entry(choice->function, jump.target))
            return false;
    } else if (is_full || jump.end > choice->limit) {
        choice->limit = jump.target;
        return true;
    }
    choice->jumps[choice->jump_count++] = jump;
    return true;
}

static bool add_own_jumps(struct choice *choice)
{
    const struct function *const function = choice->function;
    struct x86_instruction instruction;
    for (uintptr_t address = function->start;
         survey_decode(address, function_end(function), &instruction);
         address += instruction.length)
        if (idiom_is_jump(&instruction) && !add_jump(choice, &instruction, address))
            return false;
    return true;
}

static bool belongs_to(const struct survey *survey, const struct function *part,
                       const struct function *whole)
{
    if (!(part->facts & FACT_MAY_BE_PART))
        return false;
    if (function_is_listed_behind(part, whole) || part == &survey->functions[whole->visited])
        return true;
    for (int i = 0; i < PART_DEPTH_MAX && part->facts & FACT_MAY_BE_PART; i++) {
        part = &survey->functions[part->visitor];
        if (part == whole)
            return true;
    }
    return false;
}

/* A jump from another function is a tail call, and is counted. One from the function's own cold
 * part is a loop. False if it could be either, or is not a direct jump. */
static bool add_loops_from_parts(struct choice *choice)
{
    const struct survey *const survey = choice->survey;
    for (uint32_t i = choice->function->jumps; i != 0; i = survey->references[i - 1].next) {
        const uintptr_t address = survey->references[i - 1].from;
        const struct function *const part = survey_function_at(survey, address);
        if (!belongs_to(survey, part, choice->function))
            continue;
        struct x86_instruction instruction;
        if (!(part->facts & FACT_IS_PART) ||
            !survey_decode(address, function_end(part), &instruction) ||
            !idiom_is_jump(&instruction) || !add_jump(choice, &instruction, address))
            return false;
    }
    return true;
}

/* Whether any label could be under the moved bytes of a plain jump. */
static bool has_early_label(const struct function *function)
{
    return function->first_label < function->kept + LONG_JUMP_SIZE + X86_LENGTH_MAX;
}

static bool open_choice(struct choice *choice, struct survey *survey, struct function *function,
                        struct plan *plan)
{
    choice->survey = survey;
    choice->plan = plan;
    choice->function = function;
    choice->first = function->start + function->kept;
    choice->jump_count = 0;
    choice->has_loops = false;
    choice->limit = choice->first + ENTRY_MOVED_LIMIT;
    if (function->start + function->first_pinned < choice->limit)
        choice->limit = function->start + function->first_pinned;
    if (!add_loops_from_parts(choice))
        return false;
    function->facts |= choice->has_loops ? FACT_LOOPS : 0;
    if (function->facts & FACT_LOOPS || has_early_label(function))
        return add_own_jumps(choice);
    if (function->start + function->first_label < choice->limit)
        choice->limit = function->start + function->first_label;
    return true;
}

/* How far the moved bytes must reach, if they reach to `end`: each jump to a label among them has
 * to move too. */
static uintptr_t take_in_jumps(const struct choice *choice, uintptr_t end, bool with_loops)
{
    uintptr_t needed = end;
    for (const struct jump *jump = choice->jumps; jump < choice->jumps + choice->jump_count;
         jump++) {
        const bool must_move = is_loop(choice, jump) ? with_loops : jump->target < end;
        /* A copy of a jump to the endbr64 would pass through the count again. */
        if ((must_move && jump->address < choice->first) ||
            (jump->target < choice->first && function_has(choice->function, jump->address) &&
             jump->address < end))
            return UINTPTR_MAX;
        if (must_move && jump->end > needed)
            needed = jump->end;
    }
    return needed;
}

static bool is_label(const struct choice *choice, uintptr_t address)
{
    for (size_t i = 0; i < choice->jump_count; i++)
        if (choice->jumps[i].target == address)
            return true;
    return false;
}

/* Finds where the moved bytes end, if a jump of `size` bytes is to take their place. */
static enum format_reason measure(const struct choice *choice, unsigned size, bool with_loops,
                                  uintptr_t *moved_end)
{
    const struct function *const function = choice->function;
    const uintptr_t code_end = function_end(function);
    if (choice->first + size > code_end + function->padding - function->padding_used ||
        (choice->first + size > code_end && function->padding_used > 0))
        return FORMAT_REASON_NO_ROOM;
    uintptr_t end = choice->first, needed = end + size < code_end ? end + size : code_end;
    for (bool runs_on = true; end < needed;) {
        struct x86_instruction instruction;
        if (needed > choice->limit || !survey_decode(end, code_end, &instruction))
            return FORMAT_REASON_NO_ROOM;
        if (!idiom_is_movable(&instruction))
            return FORMAT_REASON_UNMOVABLE;
        /* Code that nothing is known to lead to must be reached in some way that was not found. */
        runs_on |= is_label(choice, end);
        if (!runs_on && !idiom_is_nop(&instruction))
            return FORMAT_REASON_NO_ROOM;
        runs_on &= !idiom_ends_flow(&instruction);
        end += instruction.length;
        if (end >= needed)
            needed = take_in_jumps(choice, end, with_loops);
    }
    *moved_end = end;
    return end > choice->limit || end == choice->first ? FORMAT_REASON_NO_ROOM : FORMAT_REASON_NONE;
}

static bool add_detours(const struct choice *choice, uintptr_t moved_end)
{
    struct plan *const plan = choice->plan;
    size_t added = 0;
    for (const struct jump *jump = choice->jumps; jump < choice->jumps + choice->jump_count;
         jump++) {
        if (!is_loop(choice, jump) || (jump->address >= choice->first && jump->address < moved_end))
            continue;
        const struct plan_detour detour = {
            .address = jump->address,
            .hop = jump->is_short ? room_take(choice->survey, jump->end) : 0,
            .entry = (uint32_t)(choice->function - choice->survey->functions),
            .kind = DETOUR_LOOP,
        };
        if (jump->is_short && detour.hop == 0) {
            plan->detour_count -= added;
            return false;
        }
        if (plan_add_detour(plan, &detour))
            added++;
        else
            choice->survey->out_of_memory = true;
    }
    return true;
}

static enum format_reason try_moving(const struct choice *choice, enum entry_way way,
                                     bool with_loops)
{
    struct function *const function = choice->function;
    const unsigned size = way == ENTRY_BY_JUMP ? LONG_JUMP_SIZE : SHORT_JUMP_SIZE;
    uintptr_t end;
    const enum format_reason reason = measure(choice, size, with_loops, &end);
    if (reason != FORMAT_REASON_NONE)
        return reason;
    if (choice->first + size > end)
        function->padding_used = (uint8_t)(choice->first + size - end);
    if (way == ENTRY_BY_HOP) {
        const uintptr_t hop = room_take(choice->survey, choice->first + size);
        if (hop == 0)
            return FORMAT_REASON_NO_ROOM;
        function->hop_offset = (int16_t)(hop - function->start);
    }
    if (!add_detours(choice, end))
        return FORMAT_REASON_LOOP;
    function->has_way = true;
    function->way = way;
    function->patch_offset = function->kept;
    function->moved = (uint8_t)(end - choice->first);
    function->moved_used = (uint8_t)size;
    return FORMAT_REASON_NONE;
}

/* A function that makes room on the stack and calls at once is counted at that call. */
static bool try_first_call(const struct choice *choice)
{
    struct function *const function = choice->function;
    uintptr_t address = choice->first;
    int64_t depth = 0;
    struct x86_instruction instruction;
    for (;; address += instruction.length) {
        if (address >= choice->limit ||
            !survey_decode(address, function_end(function), &instruction))
            return false;
        if (instruction.flow == X86_FLOW_CALL)
            break;
        if (idiom_stack_growth(&instruction) == 0 && !idiom_keeps_stack(&instruction))
            return false;
        depth += idiom_stack_growth(&instruction);
    }
    const uintptr_t end = address + instruction.length;
    if (choice->has_loops || depth > UINT8_MAX || instruction.length != LONG_JUMP_SIZE ||
        end > choice->limit || end > function->start + function->first_label)
        return false;
    function->has_way = true;
    function->way = ENTRY_BY_CALL;
    function->patch_offset = (uint8_t)(address - function->start);
    function->depth = (uint8_t)depth;
    return true;
}

void survey_try_jump(struct survey *survey, struct function *function, struct plan *plan)
{
    struct choice choice;
    if (!open_choice(&choice, survey, function, plan))
        function_leave_alone(function, FORMAT_REASON_LOOP);
    else /* A loop that has moved whole needs no room, and runs at full speed. */
        try_moving(&choice, ENTRY_BY_JUMP, choice.has_loops);
}

void survey_try_other_ways(struct survey *survey, struct function *function, struct plan *plan)
{
    struct choice choice;
    open_choice(&choice, survey, function, plan);
    if (try_moving(&choice, ENTRY_BY_JUMP, false) == FORMAT_REASON_NONE || try_first_call(&choice))
        return;
    if (choice.has_loops && try_moving(&choice, ENTRY_BY_HOP, true) == FORMAT_REASON_NONE)
        return;
    function_leave_alone(function, try_moving(&choice, ENTRY_BY_HOP, false));
}
