/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The containers under the model, and the search for a symbol, at the sizes where they change. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "support/index_map.h"
#include "support/memory.h"
#include "symbols/symbol_table.h"

/* Last, as its macro fail() would break the declaration of ours. */
#include <cmocka.h>

static void an_index_may_have_any_number_of_keys(void **state)
{
    (void)state;
    const uint32_t indexes[] = {1000, 0, NONE, 1};
    struct index_map map = {0};
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 400; i++) {
            uint32_t *value = index_map_entry(&map, indexes[i % 4], PAIR(i / 4, 7));
            assert_int_equal(*value, round == 0 ? NONE : i);
            *value = i;
        }
    }
    index_map_free(&map);
}

static void a_pooled_string_of_any_length_stays_in_place(void **state)
{
    (void)state;
    enum { COUNT = 22 };
    struct string_pool pool = {0};
    const char *pooled[COUNT];
    char *text = NEW_ARRAY(char, (size_t)1 << COUNT);
    for (size_t i = 0; i < COUNT; i++)
        pooled[i] = string_pool_add(&pool, memset(text, 'x', ((size_t)1 << i) - 1));
    for (size_t i = COUNT; i-- > 0;) {
        text[((size_t)1 << i) - 1] = '\0';
        assert_ptr_equal(string_pool_add(&pool, text), pooled[i]);
        assert_int_equal(strlen(pooled[i]), strlen(text));
    }
    free(text);
    string_pool_free(&pool);
}

static void symbols_are_found_however_they_are_spread(void **state)
{
    (void)state;
    const uint64_t starts[] = {16, 17, 32, 4096, UINT64_C(1) << 40, UINT64_MAX - 1};
    struct symbol_table table = {0};
    for (uint32_t count = 0; count < LENGTH_OF(starts); count++) {
        VECTOR_PUSH(table.symbols, {.address = starts[count], .size = 1, .name = "f"});
        symbol_table_order(&table);
        for (uint32_t i = 0; i <= count; i++) {
            assert_int_equal(symbol_table_rank(&table, starts[i] - 1), i);
            assert_int_equal(symbol_table_find(&table, starts[i]), i);
        }
        assert_int_equal(symbol_table_rank(&table, UINT64_MAX), count + 1);
    }
    symbol_table_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_may_have_any_number_of_keys),
        cmocka_unit_test(a_pooled_string_of_any_length_stays_in_place),
        cmocka_unit_test(symbols_are_found_however_they_are_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
