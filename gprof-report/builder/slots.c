/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A library call is recorded by the slot of the GOT that it went through. This finds the function
 * behind each slot, and whether that function counted the same calls itself. */
#include <string.h>

#include "builder/patched.h"
#include "support/memory.h"

/* The farthest into a function that its call of a -pg hook returns to. */
enum { HOOK_DISTANCE_MAX = 64 };

/* Where the file is gone, nothing shows a function's bounds. Each address that was counted is then
 * a symbol of its own, and that of a hook lies a little past the function's start. */
static bool has_hook_near(struct builder *builder, const struct slots *slots,
                          struct code_address start)
{
    const struct build *build = build_of(builder, start.build);
    for (uint64_t i = 1; i <= HOOK_DISTANCE_MAX && !build->patched; i++) {
        const uint32_t symbol = map_find(&build->binary.table.unnamed, start.address + i, 0);
        if (symbol != NONE && map_find(&slots->self_counted, start.build, symbol) != NONE)
            return true;
    }
    return false;
}

static bool counts_itself(struct builder *builder, const struct slots *slots, struct symbol_id code,
                          uint64_t target)
{
    if (symbol_of(builder, code)->address != target)
        return false;
    return map_find(&slots->self_counted, code.build, code.symbol) != NONE ||
           (symbol_of(builder, code)->size == 0 &&
            has_hook_near(builder, slots, (struct code_address){code.build, target}));
}

static void lead_to(struct builder *builder, const struct slots *slots, struct slot *slot,
                    struct code_address target)
{
    const struct symbol_id code = {
        target.build, binary_symbol_at(binary_of(builder, target.build), target.address)};
    if (symbol_of(builder, code)->flags & SYMBOL_PLT)
        return;
    slot->code = code;
    slot->repeats = counts_itself(builder, slots, code, target.address);
}

/* The only module of the recording that exports the name; else NONE. */
static uint32_t only_exporter(const struct builder *builder, const char *name)
{
    uint32_t found = NONE, count;
    for (uint32_t i = 0; name != NULL && i < builder->builds.count; i++) {
        if (build_of(builder, i)->counting_now == 0 ||
            symbol_table_exports(&binary_of(builder, i)->table, name, &count) == NULL)
            continue;
        if (found != NONE)
            return NONE;
        found = i;
    }
    return found;
}

/* A name settles the code only if it has one definition, and no IFUNC chooses for it. */
static void lead_by_name(struct builder *builder, const struct slots *slots, struct slot *slot)
{
    const uint32_t build = only_exporter(builder, slot->name);
    if (build == NONE)
        return;
    struct binary *binary = binary_of(builder, build);
    uint32_t count;
    const struct export *versions = symbol_table_exports(&binary->table, slot->name, &count);
    const uint64_t address = versions[0].address;
    for (uint32_t i = 1; i < count; i++)
        if (versions[i].address != address)
            return;
    if (!(binary_symbol(binary, binary_symbol_at(binary, address))->flags & SYMBOL_IFUNC))
        lead_to(builder, slots, slot, (struct code_address){build, address});
}

static uint32_t slot_at(struct builder *builder, struct slots *slots, struct code_address at)
{
    uint32_t *index = map_entry(&slots->by_address, at.build, at.address);
    if (*index != NONE)
        return *index;
    const char *name = imports_find(&binary_of(builder, at.build)->imports, at.address);
    *index = VECTOR_PUSH(slots->all, {at, name, .code = {NONE, NONE}, .function = NONE});
    return *map_entry(&slots->by_name, at.build, (uintptr_t)name) = *index;
}

void slots_bind(struct builder *builder, struct slots *slots, const struct binding *binding)
{
    const uint32_t index = slot_at(builder, slots, binding->slot);
    struct slot *slot = &slots->all.items[index];
    const struct slot before = *slot;
    slot->bound = true;
    slot->code = (struct symbol_id){NONE, NONE};
    slot->repeats = binding->repeats;
    if (binding->target.build != NONE)
        lead_to(builder, slots, slot, binding->target);
    /* A module that was loaded again may have been bound elsewhere, and its arcs hold both. */
    if (before.bound && !same_code(before.code, slot->code)) {
        slot->code = (struct symbol_id){NONE, NONE};
        slot->repeats &= before.repeats;
    }
}

uint32_t slots_find(struct builder *builder, struct slots *slots, struct code_address at)
{
    const uint32_t index = slot_at(builder, slots, at);
    struct slot *slot = &slots->all.items[index];
    if (slot->code.build == NONE && !slot->repeats)
        lead_by_name(builder, slots, slot);
    return index;
}

/* The row for a slot whose target is unknown. */
static uint32_t function_by_name(struct builder *builder, const struct slot *slot)
{
    const uint32_t exporter = only_exporter(builder, slot->name);
    const struct module unknown = {
        .path = NAME_UNKNOWN, .pointer_size = sizeof(uint64_t), .unavailable = true};
    struct function function = {.source = NONE};
    function.module = exporter != NONE ? builder_module(builder, exporter)
                                       : code_add_module(builder->code, &unknown);
    if (slot->name != NULL) {
        function.symbol = slot->name;
        function.name = remembered_name(builder, slot->name);
        return code_add_function(builder->code, &function);
    }
    const uint32_t user = builder_module(builder, slot->at.build);
    char *name = string_format("%s+0x%jx@got", builder->code->modules.items[user].name,
                               (uintmax_t)slot->at.address);
    function.name = name;
    function.flags = FUNCTION_UNNAMED;
    const uint32_t index = code_add_function(builder->code, &function);
    free(name);
    return index;
}

void slot_add_call(struct builder *builder, struct slot *slot, uint32_t place,
                   const struct call *call)
{
    if (slot->function == NONE)
        slot->function = slot->code.build != NONE ? function_of(builder, slot->code)
                                                  : function_by_name(builder, slot);
    struct call counted = *call;
    counted.site = place != NONE ? builder->places.items[place].location : NONE;
    counted.callee = slot->function;
    builder->code->functions.items[counted.callee].flags |= FUNCTION_PARTLY_COUNTED;
    profile_add_call(builder->profile, &counted);
}

void slots_free(struct slots *slots)
{
    VECTOR_FREE(slots->all);
    map_free(&slots->by_address);
    map_free(&slots->by_name);
    map_free(&slots->self_counted);
}
