/* SPDX-License-Identifier: MIT */
/* Decodes all of a module's code once, in order, and notes where each instruction can lead.
 * Context: signal, for all. */
#include "base/system.h"
#include "plan/x86_64/idioms.h"
#include "plan/x86_64/survey.h"
#include "x86/skim.h"

enum { R10 = 10, MOVABS_LENGTH = 10, OPCODE_INT3 = 0xcc };
enum { PREFETCH_DISTANCE = 512 }; /* the processor's own prefetching stops at each page */

/* Two threads that prepare it at once write the same values. */
static struct x86_skimmer skimmer LARGE;
static bool skimmer_is_prepared;

/* How a stretch of code ends, if nops are ignored. */
enum ending {
    ENDING_NONE,    /* it has only nops */
    ENDING_CLOSED,  /* nothing behind it is reached from it */
    ENDING_UNKNOWN, /* in a call or a trap that presumably does not return, or in data */
    ENDING_OPEN,    /* it runs on into what follows */
};

/* Whether the instruction from `address` to `end` adds two registers. */
static bool is_addition(uintptr_t address, uintptr_t end)
{
    struct x86_instruction sum;
    return survey_decode(address, end, &sum) &&
           (idiom_has_opcode(&sum, 0x01) || idiom_has_opcode(&sum, 0x03) ||
            (idiom_is_lea(&sum) && sum.base == X86_NO_BASE));
}

static bool is_hook(const struct survey *survey, uintptr_t address)
{
    for (size_t i = 0; i < survey->hook_count; i++)
        if (survey->hooks[i] == address)
            return true;
    return false;
}

static bool calls_hook(const struct survey *survey, const struct x86_instruction *call,
                       uintptr_t address, uintptr_t previous)
{
    /* The large code model works out the hook's address in r10, by an addition or a movabs. */
    if (call->flow == X86_FLOW_CALL_INDIRECT && call->base != X86_RIP)
        return !call->is_memory && call->base == R10 &&
               (is_addition(previous, address) || address - previous == MOVABS_LENGTH);
    const uintptr_t target = x86_target(call, address);
    if (is_hook(survey, target))
        return true;
    const size_t size = segment_bytes_at(survey->module, target, PF_X);
    uintptr_t next;
    return call->flow == X86_FLOW_CALL && size > 0 &&
           is_hook(survey, idiom_slot_jumped_through(target, target + size, &next));
}

static void note_address(struct survey *survey, struct function *function, uintptr_t address,
                         uintptr_t target)
{
    survey_note_pointer(survey, function, target);
    if (target % 4 == 0 && segment_bytes_at(survey->module, target, 0) >= 4 &&
        survey_spans(survey, target + (uintptr_t)(intptr_t) * (const int32_t *)target))
        survey_add_reference(survey, REFERENCE_TABLE, address, target);
}

static void note_operands(struct survey *survey, struct function *function,
                          const struct x86_instruction *instruction, uintptr_t address)
{
    if (instruction->base == X86_RIP) {
        if (idiom_is_lea(instruction))
            note_address(survey, function, address, x86_target(instruction, address));
        else
            survey_note_access(survey, x86_target(instruction, address));
    } else if (instruction->displacement < 0 && instruction->base == X86_RSP &&
               !(function->facts & FACT_USES_RED_ZONE)) {
        function->facts |=
            FACT_USES_RED_ZONE | (idiom_is_store(instruction) ? 0 : FACT_INHERITS_RED_ZONE);
    }
    /* Only code that is linked at a fixed address can hold addresses as plain numbers. */
    if (survey->module->bias != 0)
        return;
    if (survey_spans(survey, (uintptr_t)instruction->immediate) &&
        instruction->flow == X86_FLOW_NEXT)
        survey_add_reference(survey, REFERENCE_NUMBER, address, (uintptr_t)instruction->immediate);
    if (survey_spans(survey, (uintptr_t)instruction->displacement) && instruction->base != X86_RIP)
        survey_add_reference(survey, REFERENCE_NUMBER, address,
                             (uintptr_t)instruction->displacement);
}

static enum ending note_transfer(struct survey *survey, struct function *function,
                                 const struct x86_instruction *instruction, uintptr_t address,
                                 uintptr_t previous)
{
    if (idiom_is_jump(instruction)) {
        const bool conditional = instruction->flow == X86_FLOW_BRANCH;
        survey_note_jump(survey, function, address, x86_target(instruction, address), conditional);
        return conditional ? ENDING_OPEN : ENDING_CLOSED;
    }
    if (instruction->flow == X86_FLOW_CALL)
        survey_note_call(survey, x86_target(instruction, address));
    if (survey->hook_count > 0 && idiom_is_call(instruction) &&
        calls_hook(survey, instruction, address, previous))
        function->facts |= FACT_CALLS_HOOK;
    if (instruction->flow == X86_FLOW_JUMP_INDIRECT && !instruction->is_memory)
        function->facts |=
            FACT_JUMPS_INDIRECTLY | (is_addition(previous, address) ? FACT_JUMPS_TO_SUM : 0);
    return idiom_ends_flow(instruction) ? ENDING_CLOSED : ENDING_UNKNOWN;
}

/* Returns the instruction's length, or 0 if there is none. */
static unsigned decode_one(struct survey *survey, struct function *function, uintptr_t address,
                           uintptr_t end, uintptr_t previous, enum ending *ending)
{
    struct x86_instruction instruction;
    if (!survey_decode(address, end, &instruction))
        return 0;
    note_operands(survey, function, &instruction, address);
    if (instruction.flow != X86_FLOW_NEXT)
        *ending = note_transfer(survey, function, &instruction, address, previous);
    else if (idiom_is_xbegin(&instruction))
        survey_note_landing_pad(survey, x86_target(&instruction, address));
    else if (!idiom_is_nop(&instruction))
        *ending = ENDING_OPEN;
    return instruction.length;
}

/* The same for the instructions that need no decoding, which are nine in ten. */
static inline unsigned skim_one(struct survey *survey, struct function *function, uintptr_t address,
                                uintptr_t end, enum ending *ending)
{
    const uint8_t *const code = (const uint8_t *)address;
    unsigned length;
    const enum x86_skimmed kind = x86_skim(&skimmer, code, &length);
    if (kind == X86_SKIMMED_NOTHING || length > end - address)
        return 0;
    if (kind == X86_SKIMMED_PLAIN) {
        *ending = ENDING_OPEN;
        /* An address would be its last four bytes. */
        return survey_spans(survey, x86_skimmed_tail(code, length)) ? 0 : length;
    }
    const uintptr_t target = address + length + (uintptr_t)x86_skimmed_distance(code, length);
    if (kind == X86_SKIMMED_CALL) {
        survey_note_call(survey, target);
        *ending = ENDING_UNKNOWN;
        return survey->hook_count > 0 ? 0 : length;
    }
    survey_note_jump(survey, function, address, target, kind == X86_SKIMMED_BRANCH);
    *ending = kind == X86_SKIMMED_BRANCH ? ENDING_OPEN : ENDING_CLOSED;
    return length;
}

static enum ending sweep(struct survey *survey, struct function *function, uintptr_t address,
                         uintptr_t end)
{
    const uintptr_t readable_end = address + segment_bytes_at(survey->module, address, PF_X);
    enum ending ending = ENDING_NONE;
    bool has_data = false;
    for (uintptr_t previous = address; address < end;) {
        /* Linkers fill the room between two sections with zeros. */
        if (function == survey->functions && ending != ENDING_OPEN &&
            *(const uint8_t *)address == 0) {
            ending = ENDING_UNKNOWN;
            address++;
            continue;
        }
        __builtin_prefetch((const char *)address + PREFETCH_DISTANCE);
        unsigned length = 0;
        if (address + X86_LENGTH_MAX <= readable_end)
            length = skim_one(survey, function, address, end, &ending);
        if (length == 0)
            length = decode_one(survey, function, address, end, previous, &ending);
        if (length == 0) {
            has_data = true;
            address++;
            continue;
        }
        survey_set_bit(survey, survey->instructions, address);
        previous = address;
        address += length;
    }
    if (has_data)
        function_leave_alone(function, FORMAT_REASON_NOT_DECODED);
    return has_data ? ENDING_UNKNOWN : ending;
}

/* Whether the bytes are what assemblers and linkers put between functions. */
static bool is_padding(struct survey *survey, uintptr_t address, uintptr_t end)
{
    struct x86_instruction instruction;
    for (; address < end; address += instruction.length) {
        if (!survey_decode(address, end, &instruction) ||
            !(idiom_is_nop(&instruction) || idiom_has_opcode(&instruction, OPCODE_INT3)))
            return false;
        survey_set_bit(survey, survey->instructions, address);
    }
    return true;
}

static void sweep_function(struct survey *survey, struct function *function, uintptr_t gap_end)
{
    const uintptr_t end = function_end(function);
    enum ending ending = sweep(survey, function, function->start, end);
    const bool padded = is_padding(survey, end, gap_end);
    if (!padded || ending != ENDING_CLOSED || gap_end != function[1].start)
        function->padding = 0;
    else if (gap_end - end < function->padding)
        function->padding = (uint8_t)(gap_end - end);

    if (!padded) /* data, or code that has no unwind entry */
        ending = sweep(survey, survey->functions, end, gap_end);
    else if (end < gap_end && *(const uint8_t *)end == OPCODE_INT3)
        ending = ENDING_CLOSED;
    if ((ending == ENDING_OPEN || ending == ENDING_NONE) && gap_end == function[1].start)
        function_leave_alone(&function[1], FORMAT_REASON_NOT_CALLED);
    /* clang points the unreachable cases of a jump table at the function's end. */
    if (survey_spans(survey, end))
        survey_set_bit(survey, survey->instructions, end);
}

/* Some linkers put tables and constants in the segment of the code. The code then reaches from
 * .init to .fini at most, or else is taken to be what has unwind entries. */
static void sweep_segment(struct survey *survey, const Elf64_Phdr *segment)
{
    const struct plan_module *const module = survey->module;
    uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
    struct function *function = survey_function_before(survey, start);
    if (function->start < start)
        function++;
    if (function->start >= end)
        return;
    const uintptr_t index = module->bias + segment_of_type(module, PT_GNU_EH_FRAME)->p_vaddr;
    const bool has_data = segment_at(module, index) == segment;
    const uintptr_t init = dynamic_address(&survey->dynamic, DT_INIT);
    const uintptr_t fini = dynamic_address(&survey->dynamic, DT_FINI);
    if (has_data)
        start = init >= start && init < function->start ? init : function->start;
    if (sweep(survey, survey->functions, start, function->start) == ENDING_OPEN)
        function_leave_alone(function, FORMAT_REASON_NOT_CALLED);

    for (; function[1].start < end; function++)
        sweep_function(survey, function, function[1].start);
    if (has_data)
        end = fini > function_end(function) && fini < end ? fini : function_end(function);
    sweep_function(survey, function, end);
}

void survey_sweep_code(struct survey *survey)
{
    if (!LOAD(skimmer_is_prepared))
        x86_skimmer_prepare(&skimmer);
    STORE(skimmer_is_prepared, true);
    const struct plan_module *const module = survey->module;
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *const header = &module->headers[i];
        if (header->p_flags & PF_X && segment_at(module, module->bias + header->p_vaddr) == header)
            sweep_segment(survey, header);
    }
}
