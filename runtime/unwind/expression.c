/* SPDX-License-Identifier: MIT */
/* Evaluates DWARF expressions, which PLT stubs, realigned frames and hand-written code use.
 * Context: signal. */
#include "unwind/cursor.h"
#include "unwind/rule.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* then 1s, 2u, 2s, 4u, 4s, 8u */
    OP_CONST8S = 0x0f,
    OP_CONSTU,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_ROT,
    OP_ABS = 0x19,
    OP_AND,
    OP_DIV,
    OP_MINUS,
    OP_MOD,
    OP_MUL,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_SHRA,
    OP_XOR,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

enum { VALUES_MAX = 16, STEPS_MAX = 256 };

struct machine {
    struct cursor cursor; /* its `failed` stands for any error */
    uintptr_t start;
    struct memory *stack;
    const struct registers *registers;
    uint64_t values[VALUES_MAX];
    size_t depth;
};

static uint64_t fail(struct machine *machine)
{
    machine->cursor.failed = true;
    return 0;
}

static void push(struct machine *machine, uint64_t value)
{
    if (machine->depth == VALUES_MAX)
        fail(machine);
    else
        machine->values[machine->depth++] = value;
}

static uint64_t pop(struct machine *machine)
{
    return machine->depth > 0 ? machine->values[--machine->depth] : fail(machine);
}

static uint64_t pick(struct machine *machine, size_t index)
{
    return index < machine->depth ? machine->values[machine->depth - 1 - index] : fail(machine);
}

static uint64_t load(struct machine *machine, uintptr_t address, unsigned size)
{
    if (size > sizeof(uint64_t))
        return fail(machine);
    struct cursor cursor = cursor_open(machine->stack, address, size);
    uint64_t value = cursor_unsigned(&cursor, size);
    return cursor.failed ? fail(machine) : value;
}

static uint64_t register_plus_offset(struct machine *machine, uint64_t column)
{
    uintptr_t value;
    if (!registers_get(machine->registers, column, &value))
        return fail(machine);
    return value + cursor_sleb128(&machine->cursor);
}

static uint64_t binary_result(struct machine *machine, uint8_t opcode)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    switch (opcode) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_DIV:
        if (right == UINT64_MAX) /* the lowest number divided by -1 would trap */
            return -left;
        return right != 0 ? (uint64_t)((int64_t)left / (int64_t)right) : fail(machine);
    case OP_MOD:
        return right != 0 ? left % right : fail(machine);
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_SHRA:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    case OP_GT:
        return (int64_t)left > (int64_t)right;
    case OP_LE:
        return (int64_t)left <= (int64_t)right;
    case OP_LT:
        return (int64_t)left < (int64_t)right;
    default:
        return fail(machine);
    }
}

/* What an operation that pushes one value pushes. */
static uint64_t result_of(struct machine *machine, uint8_t opcode)
{
    struct cursor *cursor = &machine->cursor;
    switch (opcode) {
    case OP_LIT0 ... OP_LIT31:
        return opcode - OP_LIT0;
    case OP_CONST1U ... OP_CONST8S: {
        unsigned size = 1U << (opcode - OP_CONST1U) / 2;
        return opcode % 2 ? (uint64_t)cursor_signed(cursor, size) : cursor_unsigned(cursor, size);
    }
    case OP_ADDR:
        return cursor_unsigned(cursor, sizeof(uintptr_t));
    case OP_CONSTU:
    case OP_CONSTS:
        return cursor_leb128(cursor, opcode == OP_CONSTS);
    case OP_BREG0 ... OP_BREG31:
        return register_plus_offset(machine, opcode - OP_BREG0);
    case OP_BREGX:
        return register_plus_offset(machine, cursor_uleb128(cursor));
    case OP_DEREF:
        return load(machine, pop(machine), sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return load(machine, pop(machine), cursor_byte(cursor));
    case OP_DUP:
        return pick(machine, 0);
    case OP_OVER:
        return pick(machine, 1);
    case OP_PICK:
        return pick(machine, cursor_byte(cursor));
    case OP_ABS: {
        uint64_t value = pop(machine);
        return (int64_t)value < 0 ? -value : value;
    }
    case OP_NEG:
        return -pop(machine);
    case OP_NOT:
        return ~pop(machine);
    case OP_PLUS_UCONST:
        return pop(machine) + cursor_uleb128(cursor);
    default:
        return binary_result(machine, opcode);
    }
}

/* Moves the top value down past `count` others. */
static void sink_top(struct machine *machine, size_t count)
{
    if (machine->depth <= count) {
        fail(machine);
        return;
    }
    for (size_t i = machine->depth - 1; count > 0; i--, count--) {
        uint64_t top = machine->values[i];
        machine->values[i] = machine->values[i - 1];
        machine->values[i - 1] = top;
    }
}

static void jump_if(struct machine *machine, bool taken)
{
    int64_t distance = cursor_signed(&machine->cursor, 2);
    if (taken)
        machine->cursor.at += (uintptr_t)distance;
    if (machine->cursor.at < machine->start || machine->cursor.at > machine->cursor.end)
        fail(machine);
}

static void run_operation(struct machine *machine)
{
    uint8_t opcode = cursor_byte(&machine->cursor);
    switch (opcode) {
    case OP_NOP:
        break;
    case OP_DROP:
        pop(machine);
        break;
    case OP_SWAP:
    case OP_ROT:
        sink_top(machine, opcode == OP_SWAP ? 1 : 2);
        break;
    case OP_SKIP:
    case OP_BRA:
        jump_if(machine, opcode == OP_SKIP || pop(machine) != 0);
        break;
    default:
        push(machine, result_of(machine, opcode));
    }
}

bool expression_evaluate(uintptr_t address, const uintptr_t *cfa, struct memory *stack,
                         struct memory *tables, const struct registers *registers,
                         uintptr_t *result)
{
    struct machine machine;
    machine.cursor = cursor_open(tables, address, UINTPTR_MAX - address);
    uint64_t size = cursor_uleb128(&machine.cursor);
    machine.start = machine.cursor.at;
    machine.cursor.end = machine.start + size;
    machine.stack = stack;
    machine.registers = registers;
    machine.depth = 0;
    if (cfa != NULL)
        push(&machine, *cfa);
    for (unsigned steps = 0; cursor_has_more(&machine.cursor); steps++) {
        if (steps == STEPS_MAX)
            return false;
        run_operation(&machine);
    }
    *result = pop(&machine);
    return !machine.cursor.failed;
}
