/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes the chunks that say which calls were counted by patching code. */
#include "read/recording_parser.h"

static bool read_left_alone(struct parser *parser)
{
    struct format_left_alone function = {.address = cursor_u64(&parser->at)};
    function.size = cursor_u32(&parser->at);
    function.reason = cursor_u32(&parser->at);
    if (function.reason == FORMAT_REASON_NONE)
        return parser_damaged(parser, "a function was left uncounted for no reason");
    VECTOR_PUSH(parser->recording->left_alone, function);
    return true;
}

/* A chunk that was cut is left out whole. With only part of its list, functions that were left
 * alone would seem to have been called 0 times. */
bool parser_read_counted(struct parser *parser)
{
    struct recorded_counting counting = {.module = parser->chunk.id_or_count,
                                         .first_left_alone = parser->recording->left_alone.count};
    struct format_counted *entry = &counting.entry;
    uint32_t *const numbers[] = {
        &entry->flags,     &entry->functions_reason, &entry->library_calls_reason,
        &entry->functions, &entry->left_alone,       &entry->slots_left_alone};
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        *numbers[i] = cursor_u32(&parser->at);
    entry->items = cursor_u64(&parser->at);
    if (parser->at.overrun ||
        entry->left_alone > cursor_left(&parser->at) / sizeof(struct format_left_alone))
        return parser_ran_short(parser, "list of uncounted functions");
    for (uint32_t i = 0; i < entry->left_alone; i++)
        if (!read_left_alone(parser))
            return false;
    VECTOR_PUSH(parser->recording->countings, counting);
    return parser_check_id(parser, FORMAT_MODULE, counting.module);
}

bool parser_read_binding(struct parser *parser, enum pass pass, uint64_t id)
{
    (void)pass, (void)id;
    struct format_binding binding = {.slot = cursor_u64(&parser->at)};
    binding.target = cursor_u64(&parser->at);
    if (binding.slot == 0 || binding.target == 0)
        return true;
    VECTOR_PUSH(parser->recording->bindings, binding);
    return parser_check_place(parser, binding.slot) && parser_check_place(parser, binding.target);
}

bool parser_read_count_request(struct parser *parser)
{
    const char *request = cursor_string(&parser->at);
    if (request == NULL)
        return parser_ran_short(parser, "list of modules to count");
    parser->recording->count_request = request;
    return true;
}
