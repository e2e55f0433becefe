/* SPDX-License-Identifier: MIT */
/* Interprets DWARF call frame instructions. Context: signal. */
#include "unwind/eh_frame.h"
#include "unwind/rule.h"

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_AARCH64_NEGATE_RA_STATE,
    CFA_GNU_ARGS_SIZE,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED,
    /* These three hold an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

enum { REMEMBERED_MAX = 8 };

struct row {
    struct recovery cfa;
    int32_t cfa_offset; /* apart, because it outlives a spell in which the CFA is an expression */
    struct recovery columns[REGISTER_COUNT];
};

struct interpreter {
    const struct eh_entry *entry;
    struct cursor cursor;
    uintptr_t location;
    struct row row;
    struct row initial;
    struct row remembered[REMEMBERED_MAX];
    size_t depth;
};

/* The volatile keeps the compiler from calling memcpy. */
static void copy_row(volatile struct row *to, const struct row *from)
{
    to->cfa = from->cfa;
    to->cfa_offset = from->cfa_offset;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        to->columns[i] = from->columns[i];
}

static int32_t narrow(struct interpreter *state, uint64_t value)
{
    state->cursor.failed |= (int64_t)value != (int32_t)value;
    return (int32_t)value;
}

static uint8_t read_source(struct interpreter *state)
{
    uint64_t column = cursor_uleb128(&state->cursor);
    return column < REGISTER_COUNT ? (uint8_t)column : REGISTER_COUNT;
}

static int32_t read_factored(struct interpreter *state, bool is_signed)
{
    return narrow(state, cursor_leb128(&state->cursor, is_signed) * state->entry->data_alignment);
}

static int32_t read_expression(struct interpreter *state)
{
    int32_t offset = narrow(state, state->cursor.at - state->entry->program.start);
    cursor_skip(&state->cursor, cursor_uleb128(&state->cursor));
    return offset;
}

/* Vector registers and the like are of no use for finding callers, and are dropped. */
static void set_column(struct interpreter *state, uint64_t column, enum recovery_kind kind,
                       int32_t offset, uint8_t source)
{
    if (column < REGISTER_COUNT)
        state->row.columns[column] =
            (struct recovery){offset, (uint8_t)kind, (uint8_t)column, source};
}

static void restore_column(struct interpreter *state, uint64_t column)
{
    if (column < REGISTER_COUNT)
        state->row.columns[column] = state->initial.columns[column];
}

/* The instructions whose first operand is a column. */
static void run_column_instruction(struct interpreter *state, uint8_t opcode)
{
    uint64_t column = cursor_uleb128(&state->cursor);
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_column(state, column, RECOVER_AT_CFA,
                   read_factored(state, opcode == CFA_OFFSET_EXTENDED_SF), 0);
        break;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        set_column(state, column, RECOVER_AT_CFA,
                   narrow(state, -(uint64_t)read_factored(state, false)), 0);
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        set_column(state, column, RECOVER_CFA, read_factored(state, opcode == CFA_VAL_OFFSET_SF),
                   0);
        break;
    case CFA_RESTORE_EXTENDED:
        restore_column(state, column);
        break;
    case CFA_UNDEFINED:
        set_column(state, column, RECOVER_UNDEFINED, 0, 0);
        break;
    case CFA_SAME_VALUE:
        set_column(state, column, RECOVER_SAME, 0, 0);
        break;
    case CFA_REGISTER:
        set_column(state, column, RECOVER_REGISTER, 0, read_source(state));
        break;
    case CFA_EXPRESSION:
        set_column(state, column, RECOVER_AT_EXPRESSION, read_expression(state), 0);
        break;
    case CFA_VAL_EXPRESSION:
        set_column(state, column, RECOVER_EXPRESSION, read_expression(state), 0);
        break;
    default:
        state->cursor.failed = true;
    }
}

static bool run_cfa_instruction(struct interpreter *state, uint8_t opcode)
{
    struct row *row = &state->row;
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_SF || opcode == CFA_DEF_CFA_REGISTER)
        row->cfa = (struct recovery){0, RECOVER_REGISTER, 0, read_source(state)};
    switch (opcode) {
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_OFFSET:
        row->cfa_offset = narrow(state, cursor_uleb128(&state->cursor));
        return true;
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_OFFSET_SF:
        row->cfa_offset = read_factored(state, true);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        row->cfa = (struct recovery){read_expression(state), RECOVER_EXPRESSION, 0, 0};
        return true;
    default:
        return opcode == CFA_DEF_CFA_REGISTER;
    }
}

static void run_extended_instruction(struct interpreter *state, uint8_t opcode)
{
    struct cursor *cursor = &state->cursor;
    switch (opcode) {
    case CFA_NOP:
    case CFA_AARCH64_NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
        break;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb128(cursor);
        break;
    case CFA_SET_LOC:
        state->location = eh_read_pointer(cursor, state->entry->pointer_encoding);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        state->location += cursor_unsigned(cursor, 1U << (opcode - CFA_ADVANCE_LOC1)) *
                           state->entry->code_alignment;
        break;
    case CFA_REMEMBER_STATE:
        if (state->depth == REMEMBERED_MAX)
            cursor->failed = true;
        else
            copy_row(&state->remembered[state->depth++], &state->row);
        break;
    case CFA_RESTORE_STATE:
        if (state->depth == 0)
            cursor->failed = true;
        else
            copy_row(&state->row, &state->remembered[--state->depth]);
        break;
    default:
        if (!run_cfa_instruction(state, opcode))
            run_column_instruction(state, opcode);
    }
}

static bool run_program(struct interpreter *state, struct memory *tables,
                        struct address_range program, uintptr_t pc)
{
    state->cursor = cursor_open(tables, program.start, program.size);
    while (cursor_has_more(&state->cursor) && state->location <= pc) {
        uint8_t opcode = cursor_byte(&state->cursor);
        unsigned operand = opcode & CFA_OPERAND_MASK;
        switch (opcode & ~CFA_OPERAND_MASK) {
        case CFA_ADVANCE_LOC:
            state->location += operand * state->entry->code_alignment;
            break;
        case CFA_OFFSET:
            set_column(state, operand, RECOVER_AT_CFA, read_factored(state, false), 0);
            break;
        case CFA_RESTORE:
            restore_column(state, operand);
            break;
        default:
            run_extended_instruction(state, opcode);
        }
    }
    return !state->cursor.failed;
}

/* glibc's lazy resolver for aarch64 says that its return address is in the two words that the PLT
 * pushed, and yet leaves them out of its frame. */
static void take_in_plt_words(struct row *row)
{
    const struct recovery *link = &row->columns[REGISTER_RETURN];
    if (row->cfa.kind == RECOVER_REGISTER && row->cfa.source == REGISTER_SP &&
        link->kind == RECOVER_AT_CFA && link->offset == 8 &&
        row->columns[REGISTER_SP].kind == RECOVER_SAME)
        row->columns[REGISTER_SP] = (struct recovery){16, RECOVER_CFA, REGISTER_SP, 0};
}

static void rule_from_row(const struct eh_entry *entry, const struct row *row, struct rule *rule)
{
    rule->kind = entry->is_signal_frame ? RULE_SIGNAL : RULE_CALL;
    if (row->columns[entry->return_column].kind == RECOVER_UNDEFINED)
        rule->kind = RULE_FIRST;
    rule->origin = entry->program.start;
    rule->return_column = (uint8_t)entry->return_column;
    rule->cfa = row->cfa;
    if (row->cfa.kind == RECOVER_REGISTER)
        rule->cfa.offset = row->cfa_offset;
    rule->count = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        if (row->columns[i].kind != RECOVER_SAME)
            rule->saved[rule->count++] = row->columns[i];
}

bool rule_from_entry(struct memory *tables, const struct eh_entry *entry, uintptr_t pc,
                     struct rule *rule)
{
    static const struct row blank = {.cfa.kind = RECOVER_UNDEFINED};
    struct interpreter state;
    state.entry = entry;
    state.location = entry->code.start;
    state.depth = 0;
    copy_row(&state.row, &blank);
    copy_row(&state.initial, &blank);
    if (entry->return_column >= REGISTER_COUNT ||
        !run_program(&state, tables, entry->common_program, pc))
        return false;
    copy_row(&state.initial, &state.row);
    if (!run_program(&state, tables, entry->program, pc))
        return false;
    take_in_plt_words(&state.row);
    rule_from_row(entry, &state.row, rule);
    return true;
}
