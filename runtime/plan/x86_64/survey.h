/* SPDX-License-Identifier: MIT */
/* What is learnt about a module's functions before any is planned: above all, every way in which
 * control can arrive in one. functions.c runs the steps. Context: signal, for all. */
#ifndef ARCPROF_PLAN_X86_64_SURVEY_H
#define ARCPROF_PLAN_X86_64_SURVEY_H

#include "plan/dynamic.h"
#include "x86/decoder.h"

enum function_fact {
    /* From its unwind entry. */
    FACT_HAS_FRAME = 1 << 0,      /* at its start, no return address is on top of the stack */
    FACT_RESTATES_FRAME = 1 << 1, /* as clang's does for a section of basic blocks */

    /* What leads to it. */
    FACT_CALLED = 1 << 2,         /* a direct call, or a dynamic symbol */
    FACT_ADDRESS_TAKEN = 1 << 3,  /* a pointer in data or in an instruction */
    FACT_JUMPED_TO = 1 << 4,      /* an unconditional jump from other code */
    FACT_ENTERED_INSIDE = 1 << 5, /* a jump from another function, or an exception */
    FACT_LOOPS = 1 << 6,          /* a direct jump of its own to its entry */

    /* What it holds. */
    FACT_CALLS_HOOK = 1 << 7,
    FACT_USES_RED_ZONE = 1 << 8,
    FACT_INHERITS_RED_ZONE = 1 << 9, /* it reads there before it has written there */
    FACT_JUMPS_INDIRECTLY = 1 << 10, /* to an address in a register */
    FACT_JUMPS_TO_SUM = 1 << 11,     /* the same, straight after an addition */
    FACT_HAS_JUMP_TABLE = 1 << 12,
    FACT_TAKES_OWN_ADDRESS = 1 << 13, /* that of its entry, or of a label */

    /* What it is. */
    FACT_MAY_BE_PART = 1 << 14,
    FACT_IS_PLACED_AS_PART = 1 << 15,
    FACT_IS_PART = 1 << 16,
};

enum { OFFSET_FAR = UINT8_MAX }; /* further from a function's start than any patch reaches */

/* The code of one unwind entry. */
struct function {
    uintptr_t start;
    uint32_t size;
    uint32_t record, record_end; /* the low bits of its unwind entry's bounds */
    uint32_t jumps;            /* the last jump to its entry from other code: see reference.next */
    uint32_t visitor, visited; /* the last function that jumped into it, and the reverse */
    uint32_t entry;            /* its index in plan.entries, once it is there */
    uint32_t facts;            /* enum function_fact */
    uint8_t reason;            /* enum format_reason: why it is left alone */
    uint8_t kept;              /* the size of an endbr64 at its start */
    /* The least offsets, apart from its entry, that its own direct jumps lead to, and that anything
     * else does. A target of the first kind can be moved along with its jumps. */
    uint8_t first_label, first_pinned;
    uint8_t padding;      /* how many bytes behind it never run */
    uint8_t padding_used; /* how many of those have been given out */

    /* How it is to be patched: see struct plan_entry. */
    bool has_way;
    uint8_t way, moved, depth;
    uint8_t patch_offset; /* plan_entry.kept */
    uint8_t moved_used;   /* how many of the moved bytes have been given out */
    int16_t hop_offset;
};

enum reference_kind {
    REFERENCE_JUMP,   /* a direct jump to the entry of another function */
    REFERENCE_TABLE,  /* an address that may be that of a table of distances from itself */
    REFERENCE_NUMBER, /* a number that may be an address of code */
};

/* An operand that can be judged only when all the code has been decoded. */
struct reference {
    uintptr_t from, to;
    uint32_t next; /* the previous jump to the same entry, as an index plus one, or 0 */
    uint32_t kind; /* enum reference_kind */
};

enum { SURVEY_BLOCK_SIZE = 256, SURVEY_HOOKS_MAX = 8 };

struct survey {
    const struct plan_module *module;
    struct dynamic dynamic;
    uintptr_t start; /* of the span of the executable segments */
    size_t size;

    /* In order of address, from index 1. Number 0 stands for all code that has no unwind entry, and
     * one more at the end starts where the span ends. */
    struct function *functions;
    uint32_t function_count;
    uint32_t *blocks;      /* for each block, the last function that starts before it */
    uint8_t *instructions; /* a bit for each byte: an instruction starts here */
    uint8_t *jump_targets; /* likewise: a direct jump leads here */
    size_t mapped_size;

    struct reference *references;
    size_t reference_count, reference_capacity;

    uintptr_t hooks[SURVEY_HOOKS_MAX]; /* the -pg hooks that it defines, and their slots */
    size_t hook_count;
    bool out_of_memory;
};

/* Makes room for `function_limit` functions. The survey is zeros, but for its module and dynamic.
 */
enum format_reason survey_open(struct survey *survey, size_t function_limit);
void survey_close(struct survey *survey);

/* Functions are added in order of address, and then the list is ended. */
struct function *survey_add_function(struct survey *survey, uintptr_t start, uint32_t size);
void survey_end_functions(struct survey *survey);

static inline bool survey_spans(const struct survey *survey, uintptr_t address)
{
    return address - survey->start < survey->size;
}

static inline uintptr_t function_end(const struct function *function)
{
    return function->start + function->size;
}

static inline bool function_has(const struct function *function, uintptr_t address)
{
    return address - function->start < function->size;
}

static inline bool function_is_entry(const struct function *function, uintptr_t address)
{
    return address == function->start || address == function->start + function->kept;
}

/* gcc writes the unwind entry of a cold part right after its function's. */
static inline bool function_is_listed_behind(const struct function *part,
                                             const struct function *whole)
{
    return part->record == whole->record_end;
}

/* It puts the code in another section. lld and mold may lay that straight behind the function,
 * though, and it then looks like any next function. */
static inline bool function_is_placed_as_part_of(const struct function *part,
                                                 const struct function *whole)
{
    return function_is_listed_behind(part, whole) && part != whole + 1;
}

/* The first reason that is given stays. */
static inline void function_leave_alone(struct function *function, enum format_reason reason)
{
    if (function->reason == FORMAT_REASON_NONE)
        function->reason = (uint8_t)reason;
}

/* The last function that starts at or before `address`, which must be in the span. */
static inline struct function *survey_function_before(const struct survey *survey,
                                                      uintptr_t address)
{
    struct function *function =
        &survey->functions[survey->blocks[(address - survey->start) / SURVEY_BLOCK_SIZE]];
    while (function[1].start <= address)
        function++;
    return function;
}

/* The function that holds any `address`, or number 0. */
struct function *survey_function_at(const struct survey *survey, uintptr_t address);

static inline void survey_set_bit(const struct survey *survey, uint8_t *bits, uintptr_t address)
{
    const size_t offset = address - survey->start;
    bits[offset / 8] |= (uint8_t)(1 << offset % 8);
}

static inline bool survey_is_instruction(const struct survey *survey, uintptr_t address)
{
    const size_t offset = address - survey->start;
    return offset < survey->size && survey->instructions[offset / 8] >> offset % 8 & 1;
}

/* Decodes the instruction at `address`, which must end by `end`. */
static inline bool survey_decode(uintptr_t address, uintptr_t end,
                                 struct x86_instruction *instruction)
{
    return address < end &&
           x86_decode(X86_MODE_64, (const uint8_t *)address, end - address, instruction);
}

/* Each of these takes note of one way to `target`, which may be anywhere. A pointer in data is
 * `from` NULL. */
void survey_note_call(struct survey *survey, uintptr_t target);
void survey_note_jump(struct survey *survey, struct function *from, uintptr_t address,
                      uintptr_t target, bool conditional);
void survey_note_table_jump(struct survey *survey, struct function *from, uintptr_t address,
                            uintptr_t target);
void survey_note_landing_pad(struct survey *survey, uintptr_t target);
void survey_note_pointer(struct survey *survey, struct function *from, uintptr_t target);
void survey_note_access(struct survey *survey, uintptr_t target); /* as data */

void survey_add_reference(struct survey *survey, enum reference_kind kind, uintptr_t from,
                          uintptr_t to);

/* The steps, in order. The first two return why the whole module is left alone. */
enum format_reason survey_read_unwind_entries(struct survey *survey);
enum format_reason survey_read_symbols(struct survey *survey);
void survey_sweep_code(struct survey *survey);
void survey_follow_pointers(struct survey *survey);
void survey_judge_functions(struct survey *survey);

/* The first gives a function a jump at its entry, if that needs no room elsewhere. The second gives
 * it some other way or a reason, and adds its detours, with the function's number as their entry.
 */
void survey_try_jump(struct survey *survey, struct function *function, struct plan *plan);
void survey_try_other_ways(struct survey *survey, struct function *function, struct plan *plan);

#endif
