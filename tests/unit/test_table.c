/* SPDX-License-Identifier: MIT */
/* The runtime's hash table. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <unistd.h>

#include "base/table.h"

enum { CAPACITY = 64, ROOM = CAPACITY / 2, BASE = 0x401000 };

static _Alignas(
    64) char memory[2][sizeof(struct table) + sizeof(struct table_entry) * 2 * CAPACITY];

static struct table *fresh_table(size_t slot, size_t capacity)
{
    for (size_t i = 0; i < sizeof memory[slot]; i++)
        memory[slot][i] = 0;
    return table_create(memory[slot], capacity);
}

/* Neighbours differ in one word only, each word in turn. */
#define KEY(i) (&(struct table_key){BASE + ((i) + 2) / 3, 2 * BASE + ((i) + 1) / 3, (i) / 3})

static struct table *full_table(void)
{
    struct table *const table = fresh_table(0, CAPACITY);
    for (uint64_t i = 0; i < ROOM; i++) {
        assert_int_equal(table_find(table, KEY(i)), 0);
        assert_true(table_insert(table, KEY(i), i + 1));
    }
    return table;
}

static void holds_half_its_capacity(void **state)
{
    (void)state;
    struct table *const table = full_table();
    assert_false(table_insert(table, KEY(ROOM), 1));
    assert_int_equal(table_find(table, KEY(ROOM)), 0);
    for (uint64_t i = 0; i < ROOM; i++)
        assert_int_equal(table_find(table, KEY(i)), i + 1);
    assert_null(table_create(NULL, CAPACITY));
}

static void a_search_wraps_round_and_passes_removed_keys(void **state)
{
    (void)state;
    struct table *const table = fresh_table(0, CAPACITY);
    struct table_key keys[3], key = {BASE, 0, 0};
    for (size_t i = 0; i < LENGTH_OF(keys); key.first++)
        if ((table_hash(&key) & table->mask) == table->mask)
            keys[i++] = key;
    for (size_t i = 0; i < LENGTH_OF(keys); i++)
        assert_true(table_insert(table, &keys[i], i + 1));
    table_remove_range(table, keys[0].first, keys[2].first);
    assert_int_equal(table_find(table, &keys[0]), 0);
    assert_int_equal(table_find(table, &keys[1]), 0);
    assert_int_equal(table_find(table, &keys[2]), 3);
}

static void a_range_removes_by_any_word(void **state)
{
    (void)state;
    struct table *const table = fresh_table(0, CAPACITY);
    const struct table_key inside[] = {{100, 7, 7}, {7, 199, 7}, {7, 7, 150}};
    const struct table_key outside = {99, 200, 7};
    table_insert(table, &outside, 1);
    for (size_t i = 0; i < LENGTH_OF(inside); i++)
        table_insert(table, &inside[i], 1);
    table_remove_range(table, 100, 200);
    for (size_t i = 0; i < LENGTH_OF(inside); i++)
        assert_int_equal(table_find(table, &inside[i]), 0);
    assert_int_equal(table_find(table, &outside), 1);
}

static void a_key_that_comes_and_goes_never_fills_it(void **state)
{
    (void)state;
    struct table *const table = fresh_table(0, CAPACITY);
    for (uintptr_t value = 1; value < 1000; value++) {
        assert_true(table_insert(table, KEY(0), value));
        assert_int_equal(table_find(table, KEY(0)), value);
        table_remove_range(table, BASE, BASE + 1);
    }
}

static void a_copy_leaves_out_removed_keys(void **state)
{
    (void)state;
    struct table *const table = full_table(), *const larger = fresh_table(1, (size_t)2 * CAPACITY);
    table_remove_range(table, BASE, BASE + 1);
    table_copy(larger, table);
    assert_int_equal(larger->used, ROOM - 1);
    for (uint64_t i = 1; i < ROOM; i++)
        assert_int_equal(table_find(larger, KEY(i)), i + 1);
}

int main(void)
{
    system_page_size = (size_t)getpagesize();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_half_its_capacity),
        cmocka_unit_test(a_search_wraps_round_and_passes_removed_keys),
        cmocka_unit_test(a_range_removes_by_any_word),
        cmocka_unit_test(a_key_that_comes_and_goes_never_fills_it),
        cmocka_unit_test(a_copy_leaves_out_removed_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
