/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks up each distinct address once: its function, its line, and what is inlined there. */
#include <string.h>

#include "builder/state.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/text.h"

enum place_kind { PLACE_EXACT, PLACE_RETURN, PLACE_SYNTHETIC };

static bool is_hook(const char *name)
{
    static const char *const hooks[] = {"mcount", "_mcount", "__fentry__",
                                        "__cyg_profile_func_enter", "__cyg_profile_func_exit"};
    for (size_t i = 0; name != NULL && i < LENGTH_OF(hooks); i++)
        if (strcmp(name, hooks[i]) == 0)
            return true;
    return false;
}

bool is_hook_call(const struct binary *binary, const struct branch *branch)
{
    const uint32_t target = symbol_table_find(&binary->table, branch->target);
    return is_hook(branch->import) ||
           (target != NONE && is_hook(binary_symbol(binary, target)->name));
}

static void add_location(struct builder *builder, const struct location *location)
{
    VECTOR_PUSH(builder->place_locations, profile_location(builder->profile, location));
}

/* glibc calls its own functions by hidden aliases, and those are what its DWARF has. */
static const char *inlined_name(const struct source_frame *frame)
{
    static const char hidden[] = "__GI_";
    if (frame->function == NULL)
        return NAME_UNKNOWN;
    return frame->function + (text_starts_with(frame->function, hidden) ? strlen(hidden) : 0);
}

static uint32_t inlined_function(struct builder *builder, struct code host,
                                 const struct source_frame *frame)
{
    const char *name = inlined_name(frame);
    /* A mangled name is the same function wherever it is; a plain one, only in the same file. */
    const char *unit = frame->at.path != NULL && !text_starts_with(name, "_Z")
                           ? path_base_name(frame->at.path)
                           : NULL;
    const uint32_t index = function_named(builder, host, name, unit, FUNCTION_INLINE_ROW);
    struct function *function = &builder->profile->functions.items[index];
    /* libbfd does not tell where it is defined, so the first line seen has to do. */
    if ((function->flags & FUNCTION_INLINE_ROW) &&
        (function->source == NONE || frame->at.line < function->line)) {
        function->source = source_of_path(builder, frame->at.path);
        function->line = frame->at.line;
    }
    return index;
}

static void set_line(struct builder *builder, struct location *location,
                     const struct source_frame *frame)
{
    location->source = source_of_path(builder, frame->at.path);
    location->line = frame->at.line;
}

/* gcc often splits a function and inlines the halves back together, which is no call. So a function
 * inlined in itself has no row of its own, and gives NONE. */
static uint32_t inlined_row(struct builder *builder, struct code host,
                            const struct source_frame *inner)
{
    return strcmp(inlined_name(inner), inlined_name(inner + 1)) == 0
               ? NONE
               : inlined_function(builder, host, inner);
}

/* A location for each level that has a row. */
static void add_inline_rows(struct builder *builder, struct code host, struct location location,
                            struct source_frames frames)
{
    for (uint32_t level = frames.count - 1; level > 0; level--) {
        const uint32_t row = inlined_row(builder, host, &frames.items[level - 1]);
        const uint32_t function = row != NONE ? row : location.function;
        set_line(builder, &location, &frames.items[level]);
        if (function != location.function)
            add_location(builder, &location);
        location.function = function;
    }
    set_line(builder, &location, &frames.items[0]);
    add_location(builder, &location);
}

/* The host function keeps its bodies apart from those of others, until they get their own rows. */
static uint32_t inline_chain(struct builder *builder, uint32_t host, struct source_frames frames)
{
    uint32_t outer = NONE;
    for (uint32_t level = frames.count - 1; level > 0; level--) {
        const struct inlined_body body = {
            .name = remembered_name(builder, inlined_name(&frames.items[level - 1])),
            .call_source = source_of_path(builder, frames.items[level].at.path),
            .call_line = frames.items[level].at.line,
            .outer = outer,
            .function = builder->profile->detail & DETAIL_INLINE_LATER ? host : NONE};
        outer = profile_inlined_body(builder->profile, &body);
    }
    return outer;
}

static bool calls_part(struct builder *builder, const struct place *place)
{
    if (place->call == NONE)
        return false;
    const struct symbol_table *table = &binary_of(builder, place->code.image)->table;
    const uint32_t callee = symbol_table_find(table, table->branches.items[place->call].target);
    return callee != NONE && code_origin(builder, (struct code){place->code.image, callee}).part;
}

static void give_bodies_rows(struct builder *builder, const struct place *place)
{
    struct profile *profile = builder->profile;
    struct location *location = &profile->locations.items[place_location(builder, place, 1)];
    if (location->inlined == NONE)
        return;
    location->calls_part |= calls_part(builder, place);
    struct debug_info *info = binary_debug_info(binary_of(builder, place->code.image));
    const struct source_frame *frames = debug_info_at(info, location->address, true).items;
    uint32_t body = location->inlined;
    for (const struct source_frame *inner = frames; body != NONE; inner++) {
        const uint32_t row = inlined_row(builder, place->code, inner);
        profile->inlined_bodies.items[body].function = row;
        body = profile->inlined_bodies.items[body].outer;
    }
}

void places_give_bodies_rows(struct builder *builder)
{
    VECTOR_EACH (place, builder->places)
        give_bodies_rows(builder, place);
}

static void add_locations(struct builder *builder, const struct place *place, uint64_t address)
{
    const uint32_t detail = builder->profile->detail;
    struct location location = {.function = place->function,
                                .source = NONE,
                                .inlined = NONE,
                                .address = detail & DETAIL_ADDRESSES ? address : 0};
    struct debug_info *info =
        detail & DETAIL_LINES ? binary_debug_info(binary_of(builder, place->code.image)) : NULL;
    const bool inlines = detail & (DETAIL_INLINE_ROWS | DETAIL_INLINE_CHAINS);
    const struct source_frames found =
        info != NULL ? debug_info_at(info, address, inlines) : (struct source_frames){0};
    if (found.count > 1 && (detail & DETAIL_INLINE_ROWS)) {
        add_inline_rows(builder, place->code, location, found);
        return;
    }
    if (found.count > 0)
        set_line(builder, &location, &found.items[0]);
    if (found.count > 1)
        location.inlined = inline_chain(builder, place->function, found);
    add_location(builder, &location);
}

static uint32_t add_place(struct builder *builder, struct code code, uint64_t address,
                          uint32_t call)
{
    struct place place = {.code = code,
                          .function = function_of(builder, code),
                          .call = call,
                          .parallel_body = is_parallel_body(symbol_of(builder, code)),
                          .first_location = builder->place_locations.count};
    add_locations(builder, &place, address);
    place.location_count = builder->place_locations.count - place.first_location;
    return VECTOR_PUSH(builder->places, place);
}

uint32_t place_in(struct builder *builder, struct code code, uint64_t address)
{
    if (!(builder->profile->detail & DETAIL_ADDRESSES)) {
        uint32_t place = symbol_use(builder, code)->place;
        if (place == NONE)
            place = add_place(builder, code, address, NONE);
        return symbol_use(builder, code)->place = place;
    }
    uint32_t *place = map_entry(&builder->place_index, PAIR(code.image, PLACE_EXACT), address);
    if (*place == NONE)
        *place = add_place(builder, code, address, NONE);
    return *place;
}

uint32_t place_at(struct builder *builder, struct code_address at)
{
    if (at.image == NONE)
        return place_synthetic(builder, NAME_UNKNOWN);
    const struct code code = {at.image, binary_symbol_at(binary_of(builder, at.image), at.address)};
    if ((symbol_of(builder, code)->flags & SYMBOL_PLT) && is_hook(symbol_of(builder, code)->name))
        return place_synthetic(builder, NAME_PROFILER);
    return place_in(builder, code, at.address);
}

/* A call may be its function's last instruction, so the address before is the one to look up.
 * But makecontext plants the start of a function as a return address, with no call before it. */
static uint32_t add_return_place(struct builder *builder, struct code_address at)
{
    struct binary *binary = binary_of(builder, at.image);
    const struct code before = {at.image, binary_symbol_at(binary, at.address - 1)};
    const uint32_t call = binary_call_before(binary, before.symbol, at.address);
    const struct symbol symbol = *symbol_of(builder, before);
    const uint32_t starting = call == NONE && (symbol.size == 0 || (symbol.flags & SYMBOL_SCANNED))
                                  ? binary_symbol_starting(binary, at.address)
                                  : NONE;
    if (starting != NONE)
        return add_place(builder, (struct code){at.image, starting}, at.address, NONE);
    const uint64_t length = call != NONE ? binary->table.branches.items[call].length : 1;
    return add_place(builder, before, at.address - length, call);
}

uint32_t place_before(struct builder *builder, struct code_address return_address)
{
    if (return_address.image == NONE || return_address.address == 0)
        return place_synthetic(builder, NAME_UNKNOWN);
    uint32_t *place = map_entry(&builder->place_index, PAIR(return_address.image, PLACE_RETURN),
                                return_address.address);
    if (*place == NONE)
        *place = add_return_place(builder, return_address);
    return *place;
}

uint32_t function_location(struct builder *builder, uint32_t index)
{
    struct location location = profile_entry_location(builder->profile, index);
    if (!(builder->profile->detail & DETAIL_ADDRESSES))
        location.address = 0;
    return profile_location(builder->profile, &location);
}

uint32_t place_synthetic(struct builder *builder, const char *name)
{
    name = string_pool_add(&builder->profile->strings, name);
    uint32_t *index =
        map_entry(&builder->place_index, PAIR(NONE, PLACE_SYNTHETIC), (uintptr_t)name);
    if (*index != NONE)
        return *index;
    const struct function function = {
        .name = name, .module = NONE, .source = NONE, .flags = FUNCTION_SYNTHETIC};
    struct place place = {.code = {NONE, NONE},
                          .function = profile_function(builder->profile, &function),
                          .call = NONE,
                          .location_count = 1,
                          .profiler = strcmp(name, NAME_PROFILER) == 0};
    place.first_location =
        VECTOR_PUSH(builder->place_locations, function_location(builder, place.function));
    return *index = VECTOR_PUSH(builder->places, place);
}

uint32_t place_location(const struct builder *builder, const struct place *place, uint32_t depth)
{
    return builder->place_locations.items[place->first_location + depth - 1];
}

uint32_t builder_location(struct builder *builder, struct code_address at)
{
    const uint32_t index = place_at(builder, at);
    const struct place *place = &builder->places.items[index];
    return place_location(builder, place, place->location_count);
}
