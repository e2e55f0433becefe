/* SPDX-License-Identifier: MIT */
/* A survey's memory, and what each way into code says about the function that it leads to.
 * Context: signal, for all. */
#include "plan/x86_64/survey.h"

#include "base/system.h"
#include "plan/list.h"
#include "plan/x86_64/idioms.h"

static void find_span(struct survey *survey)
{
    const struct plan_module *const module = survey->module;
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *const header = &module->headers[i];
        const uintptr_t start = module->bias + header->p_vaddr;
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_X))
            continue;
        low = start < low ? start : low;
        high = start + header->p_memsz > high ? start + header->p_memsz : high;
    }
    survey->start = low;
    survey->size = high > low ? high - low : 0;
}

enum format_reason survey_open(struct survey *survey, size_t function_limit)
{
    find_span(survey);
    if (survey->size == 0)
        return FORMAT_REASON_NO_TABLES;
    if (survey->size > INT32_MAX) /* no place for the stubs would be in reach of all of it */
        return FORMAT_REASON_NO_MEMORY;

    const size_t functions_size = (function_limit + 2) * sizeof(struct function);
    const size_t blocks_size = (survey->size / SURVEY_BLOCK_SIZE + 1) * sizeof(uint32_t);
    const size_t bits_size = survey->size / 8 + 1;
    survey->mapped_size = functions_size + blocks_size + 2 * bits_size;
    uint8_t *const memory = system_map(survey->mapped_size);
    if (memory == NULL)
        return FORMAT_REASON_NO_MEMORY;
    system_populate(memory, survey->mapped_size);
    survey->functions = (struct function *)memory;
    survey->blocks = (uint32_t *)(memory + functions_size);
    survey->instructions = memory + functions_size + blocks_size;
    survey->jump_targets = survey->instructions + bits_size;
    return FORMAT_REASON_NONE;
}

void survey_close(struct survey *survey)
{
    if (survey->functions != NULL)
        system_unmap(survey->functions, survey->mapped_size);
    list_free(survey->references, survey->reference_capacity, sizeof *survey->references);
}

struct function *survey_add_function(struct survey *survey, uintptr_t start, uint32_t size)
{
    struct function *const function = &survey->functions[++survey->function_count];
    function->start = start;
    function->size = size;
    function->kept = idiom_endbr_size(start, start + size);
    function->first_label = function->first_pinned = function->padding = OFFSET_FAR;
    return function;
}

void survey_end_functions(struct survey *survey)
{
    survey->functions[survey->function_count + 1].start = survey->start + survey->size;
    uint32_t last = 0;
    for (size_t offset = 0; offset < survey->size; offset += SURVEY_BLOCK_SIZE) {
        while (survey->functions[last + 1].start < survey->start + offset)
            last++;
        survey->blocks[offset / SURVEY_BLOCK_SIZE] = last;
    }
}

struct function *survey_function_at(const struct survey *survey, uintptr_t address)
{
    if (!survey_spans(survey, address))
        return survey->functions;
    struct function *const function = survey_function_before(survey, address);
    return function_has(function, address) ? function : survey->functions;
}

void survey_add_reference(struct survey *survey, enum reference_kind kind, uintptr_t from,
                          uintptr_t to)
{
    const struct reference reference = {.from = from, .to = to, .kind = kind};
    void *const list = list_append(survey->references, &survey->reference_count,
                                   &survey->reference_capacity, &reference, sizeof reference);
    if (list != NULL)
        survey->references = list;
    survey->out_of_memory |= list == NULL;
}

static void lower(uint8_t *least, uintptr_t offset)
{
    if (offset < *least)
        *least = (uint8_t)offset;
}

/* Keeps patches off `target`. Returns the function that holds it, or NULL. */
static struct function *pin(struct survey *survey, uintptr_t target)
{
    if (!survey_spans(survey, target))
        return NULL;
    struct function *const function = survey_function_before(survey, target);
    if (!function_has(function, target)) {
        lower(&function->padding, target - function_end(function));
        return NULL;
    }
    if (!function_is_entry(function, target))
        lower(&function->first_pinned, target - function->start);
    return function;
}

void survey_note_call(struct survey *survey, uintptr_t target)
{
    struct function *const function = pin(survey, target);
    if (function == NULL)
        return;
    function->facts |= FACT_CALLED;
    /* Calls of a second entry would be missed. A retpoline calls into itself like this too. */
    if (!function_is_entry(function, target))
        function_leave_alone(function, FORMAT_REASON_NOT_CALLED);
}

static void note_foreign_jump(struct survey *survey, struct function *from, uintptr_t address,
                              uintptr_t target, bool conditional)
{
    struct function *const function = pin(survey, target);
    if (function == NULL)
        return;
    if (from != survey->functions)
        function->visitor = (uint32_t)(from - survey->functions);
    if (!function_is_entry(function, target)) {
        function->facts |= FACT_ENTERED_INSIDE;
        from->visited = (uint32_t)(function - survey->functions);
        return;
    }
    function->facts |= conditional ? 0 : FACT_JUMPED_TO;
    if (idiom_is_retpoline(target, function_end(function)))
        from->facts |= FACT_JUMPS_INDIRECTLY;
    survey_add_reference(survey, REFERENCE_JUMP, address, target);
    if (!survey->out_of_memory) {
        survey->references[survey->reference_count - 1].next = function->jumps;
        function->jumps = (uint32_t)survey->reference_count;
    }
}

void survey_note_jump(struct survey *survey, struct function *from, uintptr_t address,
                      uintptr_t target, bool conditional)
{
    if (!survey_spans(survey, target))
        return;
    survey_set_bit(survey, survey->jump_targets, target);
    if (!function_has(from, target))
        note_foreign_jump(survey, from, address, target, conditional);
    else if (function_is_entry(from, target))
        from->facts |= FACT_LOOPS;
    else
        lower(&from->first_label, target - from->start);
}

void survey_note_table_jump(struct survey *survey, struct function *from, uintptr_t address,
                            uintptr_t target)
{
    if (!function_has(from, target))
        note_foreign_jump(survey, from, address, target, true);
    else if (function_is_entry(from, target))
        function_leave_alone(from, FORMAT_REASON_LOOP);
    else
        lower(&from->first_pinned, target - from->start);
}

void survey_note_landing_pad(struct survey *survey, uintptr_t target)
{
    struct function *const function = pin(survey, target);
    if (function != NULL)
        function->facts |= function_is_entry(function, target) ? FACT_HAS_FRAME : 0;
}

void survey_note_pointer(struct survey *survey, struct function *from, uintptr_t target)
{
    struct function *const function = pin(survey, target);
    if (function == NULL && from != NULL && survey_spans(survey, target)) {
        /* Code that takes the address of another function's end may be about to copy it. */
        struct function *const before = survey_function_before(survey, target);
        if (target == function_end(before) && before != from)
            function_leave_alone(before, FORMAT_REASON_UNMOVABLE);
    }
    if (function == NULL)
        return;
    if (function == from)
        function->facts |= FACT_TAKES_OWN_ADDRESS;
    if (target == function->start) {
        function->facts |= FACT_ADDRESS_TAKEN;
    } else if (function_is_entry(function, target)) {
        /* Behind endbr64 is a label, unless -fpatchable-function-entry has listed its nops. */
        struct x86_instruction first;
        if (!survey_decode(target, function_end(function), &first) || !idiom_is_nop(&first))
            function_leave_alone(function, FORMAT_REASON_LOOP);
    }
}

void survey_note_access(struct survey *survey, uintptr_t target)
{
    struct function *const function = pin(survey, target);
    if (function != NULL)
        function_leave_alone(function, FORMAT_REASON_NOT_DECODED);
}
