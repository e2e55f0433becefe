/* SPDX-License-Identifier: MIT */
/* Decides which unwind entries are functions that can be counted. The others are parts of
 * functions, PLTs, and code that expects more of whoever enters it than a call gives.
 * Context: signal, for all. */
#include "plan/x86_64/idioms.h"
#include "plan/x86_64/survey.h"

enum { INSTRUCTIONS_MAX = 32, PREFIX_LOCK = 0xf0 };

/* A stub changes the flags, which hand-written code may pass on. */
static bool reads_flags_first(const struct survey *survey, const struct function *function)
{
    uintptr_t address = function->start;
    struct x86_instruction instruction;
    for (int i = 0; i < INSTRUCTIONS_MAX; i++) {
        if (!survey_decode(address, function_end(function), &instruction))
            return false;
        const enum flags_use use = idiom_flags_use(&instruction);
        if (use != FLAGS_UNTOUCHED)
            return use == FLAGS_READ;
        if (instruction.flow == X86_FLOW_JUMP) {
            address = x86_target(&instruction, address);
            function = survey_function_at(survey, address);
        } else {
            address += instruction.length;
        }
    }
    return false;
}

/* A function that is only a jump through a slot ends there. A PLT goes on. */
static bool is_plt(const struct function *function)
{
    uintptr_t next;
    return idiom_slot_jumped_through(function->start, function_end(function), &next) != 0 &&
           next < function_end(function);
}

/* Such a jump shows that data was decoded as code. Old code jumps over a lock prefix, though. */
static bool has_jump_into_instruction(const struct survey *survey, const struct function *function)
{
    const size_t first = function->start - survey->start, last = first + function->size - 1;
    for (size_t i = first / 8; i <= last / 8; i++) {
        for (unsigned bits = survey->jump_targets[i] & ~survey->instructions[i]; bits != 0;
             bits &= bits - 1) {
            const uintptr_t target = survey->start + 8 * i + (unsigned)__builtin_ctz(bits);
            if (function_has(function, target) &&
                (target == function->start || *(const uint8_t *)(target - 1) != PREFIX_LOCK))
                return true;
        }
    }
    return false;
}

/* Any instruction may be the target of a jump to a label plus a distance. But the frame is whole at
 * each label, so none comes before the end of the prologue. */
static void pin_all_but_prologue(struct function *function)
{
    uintptr_t prologue_end = 0;
    struct x86_instruction instruction;
    for (uintptr_t address = function->start;
         address - function->start < function->first_pinned &&
         survey_decode(address, function_end(function), &instruction) &&
         instruction.flow == X86_FLOW_NEXT;
         address += instruction.length)
        if (idiom_builds_frame(&instruction))
            prologue_end = address + instruction.length;
    if (prologue_end == 0)
        function_leave_alone(function, FORMAT_REASON_NOT_DECODED);
    else if (prologue_end - function->start < function->first_pinned)
        function->first_pinned = (uint8_t)(prologue_end - function->start);
    function->padding = 0;
}

static bool has_computed_jump(const struct function *function)
{
    const unsigned facts = function->facts;
    return (facts & FACT_JUMPS_INDIRECTLY && facts & FACT_TAKES_OWN_ADDRESS) ||
           (facts & FACT_JUMPS_TO_SUM && !(facts & FACT_HAS_JUMP_TABLE));
}

/* A part that starts with no frame looks like a function that is only ever tail-called. */
static unsigned part_facts(const struct survey *survey, const struct function *function)
{
    const unsigned facts = function->facts, sure = FACT_MAY_BE_PART | FACT_IS_PART;
    if (facts & FACT_CALLED)
        return 0;
    if (facts & (FACT_HAS_FRAME | FACT_RESTATES_FRAME))
        return sure;
    if (function->jumps == 0)
        return facts & FACT_ENTERED_INSIDE && !(facts & FACT_ADDRESS_TAKEN) ? sure : 0;

    const struct function *only_jumper = NULL;
    bool has_several_jumpers = false, is_placed_as_part = false;
    bool is_suspect = !(facts & FACT_JUMPED_TO);
    for (uint32_t i = function->jumps; i != 0; i = survey->references[i - 1].next) {
        const struct function *const jumper =
            survey_function_at(survey, survey->references[i - 1].from);
        if (jumper == survey->functions)
            continue;
        if (jumper == &survey->functions[function->visited] && !(jumper->facts & FACT_HAS_FRAME) &&
            !function_is_placed_as_part_of(jumper, function))
            return sure; /* it jumps back into the middle of what jumps to it */
        is_placed_as_part |= function_is_placed_as_part_of(function, jumper);
        is_suspect |= jumper->facts & FACT_USES_RED_ZONE;
        has_several_jumpers |= only_jumper != NULL && only_jumper != jumper;
        only_jumper = jumper;
    }
    if (facts & FACT_ADDRESS_TAKEN)
        return 0;
    if (is_placed_as_part)
        return FACT_MAY_BE_PART | FACT_IS_PLACED_AS_PART;
    return is_suspect && !has_several_jumpers ? FACT_MAY_BE_PART : 0;
}

static enum format_reason reason_for(const struct survey *survey, const struct function *function)
{
    if (function->facts & (FACT_IS_PART | FACT_IS_PLACED_AS_PART))
        return FORMAT_REASON_PART;
    if (function->facts & FACT_MAY_BE_PART)
        return FORMAT_REASON_PERHAPS_PART;
    const bool may_be_jumped_to = function->jumps != 0 || !(function->facts & FACT_CALLED);
    if (function->facts & FACT_HAS_FRAME || is_plt(function) ||
        (may_be_jumped_to && function->facts & FACT_INHERITS_RED_ZONE) ||
        reads_flags_first(survey, function))
        return FORMAT_REASON_NOT_CALLED;
    return has_jump_into_instruction(survey, function) ? FORMAT_REASON_NOT_DECODED
                                                       : FORMAT_REASON_NONE;
}

void survey_judge_functions(struct survey *survey)
{
    for (uint32_t i = 1; i <= survey->function_count; i++) {
        struct function *const function = &survey->functions[i];
        function->facts |= part_facts(survey, function);
        const enum format_reason reason = reason_for(survey, function);
        if (function->facts & FACT_MAY_BE_PART)
            function->reason = reason; /* which says more than any reason that it had */
        function_leave_alone(function, reason);
        if (has_computed_jump(function))
            pin_all_but_prologue(function);
        if (function->reason != FORMAT_REASON_NONE && !(function->facts & FACT_MAY_BE_PART))
            function->padding = 0;
    }
}
