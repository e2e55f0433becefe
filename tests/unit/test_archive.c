/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Properties of archives, on seeded random profiles. */
#include <stdio.h>
#include <zlib.h>

#include "archive/schema.h"
#include "made_up.h"
#include "model/summary.h"
#include "read/archive.h"
#include "support/memory.h"

enum { SEEDS = 50, ROWS = 30 };

static const struct merge_options nothing_costly = {0};
static const struct merge_options everything = {.read = {.inline_rows = true,
                                                         .source_text = true,
                                                         .events = true,
                                                         .unused_functions = true,
                                                         .static_calls = true,
                                                         .inlined_marks = true}};

static const char *const words[] = {"",         "main", "a b\n", "</script>",
                                    "\xff\xfe", "f",    "größe", "g"};

static const char *random_word(struct profile *profile, uint64_t *seed)
{
    return profile_string(profile, words[random_below(seed, LENGTH_OF(words))]);
}

static uint32_t random_index_or_none(uint64_t *seed, uint32_t count)
{
    return random_below(seed, count + 1) - 1;
}

/* Of any width, but small enough that sums do not saturate. */
static uint64_t random_count(uint64_t *seed)
{
    const uint64_t bits = random_bits(seed);
    return (bits >> (12 + bits % 52)) + 1;
}

/* Exact in binary, so that sums do not depend on the order of their terms. */
static double random_amount(uint64_t *seed)
{
    return random_below(seed, 1 << 20) / 1024.0;
}

#define WORD random_word(profile, seed)
#define BITS random_bits(seed)
#define FLIP (random_below(seed, 2) == 1)
#define ANY(vector) random_below(seed, profile->vector.count)
#define ANY_OR_NONE(vector) random_index_or_none(seed, profile->vector.count)

static void add_random_code(struct profile *profile, uint64_t *seed)
{
    code_add_module(profile_edit_code(profile),
                    &(struct module){WORD, WORD, FLIP ? WORD : NULL, NULL, (uint16_t)BITS, 8, FLIP,
                                     FLIP, FLIP, FLIP, FLIP, (int64_t)BITS,
                                     1 + random_below(seed, 15), (uint32_t)BITS});
    profile_add_omission(profile, &(struct omission){ANY(code->modules), OMITTED_FUNCTIONS,
                                                     (uint32_t)BITS, (uint32_t)BITS});
    profile_add_count_request(profile, WORD, FLIP);
    const uint32_t index = code_add_source(profile_edit_code(profile), WORD);
    struct source *source = &profile->code->sources.items[index];
    source->text = FLIP ? WORD : NULL;
    source->text_size = source->text != NULL ? strlen(source->text) : 0;
    code_add_function(profile_edit_code(profile),
                      &(struct function){WORD, WORD, FLIP ? WORD : NULL, FLIP ? WORD : NULL,
                                         ANY(code->modules), ANY_OR_NONE(code->sources),
                                         (uint32_t)BITS, random_below(seed, 4), (uint32_t)BITS,
                                         BITS, BITS});
    code_add_inlined_body(profile_edit_code(profile),
                          &(struct inlined_body){WORD, ANY_OR_NONE(code->sources), (uint32_t)BITS,
                                                 ANY_OR_NONE(code->inlined_bodies),
                                                 ANY_OR_NONE(code->functions)});
    code_add_location(profile_edit_code(profile),
                      &(struct location){ANY(code->functions), ANY_OR_NONE(code->sources),
                                         (uint32_t)BITS, ANY_OR_NONE(code->inlined_bodies), BITS,
                                         FLIP});
    profile_node(profile, ANY_OR_NONE(nodes), ANY(code->locations));
}

static void add_random_work(struct profile *profile, uint64_t *seed)
{
    const uint32_t process =
        VECTOR_PUSH(profile->processes, {WORD, WORD, ANY_OR_NONE(code->modules), (int32_t)BITS,
                                         (int32_t)random_index_or_none(seed, 4), (int32_t)BITS,
                                         random_below(seed, ENDED_ABRUPTLY + 1), BITS, BITS, BITS});
    const uint32_t thread = VECTOR_PUSH(profile->threads, {WORD, process, (int32_t)BITS, BITS});
    profile_owner(profile, &(struct owner){process, FLIP ? thread : NONE, FLIP ? WORD : NULL});
    const double amount = random_amount(seed);
    profile_add_sample(profile, &(struct sample){ANY(nodes), ANY(owners), amount, amount / 4,
                                                 amount / 8, random_count(seed)});
    profile_add_call(profile,
                     &(struct call){ANY_OR_NONE(code->locations), ANY(code->functions), ANY(owners),
                                    FLIP, random_count(seed), BITS, BITS, (uint32_t)BITS});
    VECTOR_PUSH(profile->blocks, {ANY(code->locations), BITS});
    struct timing timing = {ANY_OR_NONE(code->functions),
                            ANY(code->functions),
                            ANY(owners),
                            random_count(seed),
                            random_amount(seed),
                            random_amount(seed),
                            random_amount(seed),
                            random_amount(seed),
                            random_amount(seed),
                            {0}};
    timing.buckets[random_below(seed, TIMING_BUCKETS)] = timing.calls;
    timing.buckets[TIMING_BUCKETS - 1] = 1;
    profile_add_timing(profile, &timing);
    VECTOR_PUSH(profile->events,
                {BITS, ANY(code->functions), ANY(owners), random_below(seed, 99), FLIP});
}

static void random_profile(struct profile *profile, uint64_t first_seed)
{
    uint64_t stream = random_bits(&first_seed), *seed = &stream;
    profile_init(profile);
    profile->clock = FORMAT_CLOCK_WALL;
    profile->mode = random_below(seed, FORMAT_MODE_TRACE + 1);
    profile->period = random_amount(seed);
    profile->window = random_amount(seed);
    profile->bin_size = random_below(seed, 8);
    profile->flags = random_below(seed, 512);
    profile->lost = (struct losses){BITS, BITS, BITS, BITS};
    profile_add_note(profile, "%s", WORD);
    for (int i = 0; i < ROWS; i++) {
        add_random_code(profile, seed);
        add_random_work(profile, seed);
    }
}

static struct file encoded(const struct profile *profile)
{
    struct file file = {.path = "made-up"};
    struct error error;
    FILE *stream = open_memstream((char **)&file.data, &file.size);
    assert_true(archive_encode(profile, stream, &error));
    assert_int_equal(fclose(stream), 0);
    return file;
}

static struct file random_archive(uint64_t seed)
{
    struct profile profile;
    random_profile(&profile, seed);
    const struct file file = encoded(&profile);
    profile_free(&profile);
    return file;
}

static void read_into(struct profile *profile, const struct file *file,
                      const struct merge_options *options)
{
    struct error error = {0};
    archive_read(file, options, profile, &error);
    assert_string_equal(error.message, "");
}

static bool same_text(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

/* Spelled out apart from the schema, so that a column missing there is noticed. */
#define SAME(field) (x->field == y->field)
#define TEXT(field) same_text(x->field, y->field)
#define ASSERT_EACH(vector, condition)                                                             \
    assert_int_equal(a->vector.count, b->vector.count);                                            \
    for (uint32_t i = 0; i < a->vector.count; i++) {                                               \
        const __typeof__(*a->vector.items) *x = &a->vector.items[i], *y = &b->vector.items[i];     \
        assert_true(condition);                                                                    \
    }

static void assert_same_profile(const struct profile *a, const struct profile *b)
{
    assert_true(a->clock == b->clock && a->mode == b->mode && a->period == b->period &&
                a->window == b->window && a->bin_size == b->bin_size &&
                a->estimated == b->estimated && a->flags == b->flags);
    assert_memory_equal(&a->lost, &b->lost, sizeof a->lost);
    ASSERT_EACH(notes, same_text(*x, *y))
    ASSERT_EACH(code->modules, TEXT(path) && TEXT(name) && TEXT(build_id) && SAME(machine) &&
                                   SAME(pointer_size) && SAME(big_endian) && SAME(executable) &&
                                   SAME(stripped) && SAME(unavailable) && SAME(mixed_builds) &&
                                   SAME(mtime))
    ASSERT_EACH(code->sources, TEXT(path) && TEXT(text) && SAME(text_size))
    ASSERT_EACH(code->functions, TEXT(name) && TEXT(source_name) && TEXT(symbol) && TEXT(unit) &&
                                     SAME(module) && SAME(source) && SAME(line) && SAME(flags) &&
                                     SAME(address) && SAME(size))
    ASSERT_EACH(code->inlined_bodies,
                TEXT(name) && SAME(call_source) && SAME(call_line) && SAME(outer) && SAME(function))
    ASSERT_EACH(code->locations, SAME(function) && SAME(source) && SAME(line) && SAME(inlined) &&
                                     SAME(calls_remainder) && SAME(address))
    ASSERT_EACH(nodes, SAME(parent) && SAME(location))
    ASSERT_EACH(processes, TEXT(command) && TEXT(host) && SAME(executable) && SAME(pid) &&
                               SAME(rank) && SAME(exit_status) && SAME(ended) && SAME(id) &&
                               SAME(run_id) && SAME(start_ns))
    ASSERT_EACH(threads, TEXT(name) && SAME(process) && SAME(tid) && SAME(trace_from_ns))
    ASSERT_EACH(owners, SAME(process) && SAME(thread) && TEXT(phase))
    ASSERT_EACH(samples,
                SAME(node) && SAME(owner) && SAME(amount) && SAME(waiting) && SAME(signals))
    ASSERT_EACH(calls, SAME(site) && SAME(callee) && SAME(owner) && SAME(uncounted) &&
                           SAME(count) && SAME(untraced) && SAME(process_start_ns) && SAME(order))
    ASSERT_EACH(blocks, SAME(location) && SAME(count))
    ASSERT_EACH(timings, SAME(caller) && SAME(callee) && SAME(owner) && SAME(calls) &&
                             SAME(total) && SAME(outermost) && SAME(self) && SAME(min) &&
                             SAME(max) && memcmp(x->buckets, y->buckets, sizeof x->buckets) == 0)
    ASSERT_EACH(events,
                SAME(time_ns) && SAME(function) && SAME(owner) && SAME(depth) && SAME(entry))
}

static void write_then_read_gives_the_same(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct profile original, copy;
        random_profile(&original, seed);
        original.estimated = seed % 2;
        struct file file = encoded(&original);
        profile_init(&copy);
        struct error error;
        assert_true(archive_decode(&file, &copy, &error));
        assert_same_profile(&original, &copy);
        file_free(&file);
        profile_free(&original);
        profile_free(&copy);
    }
}

/* A number that depends on each function's identity and figures, but not on their order. */
static uint64_t fingerprint(const struct profile *profile)
{
    struct summary summary;
    summary_compute(&summary, profile);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < profile->code->functions.count; i++) {
        const struct function *function = &profile->code->functions.items[i];
        const struct function_total *total = &summary.functions[i];
        char *text = string_format("%s|%s|%s|%a|%a|%llu", function->symbol,
                                   function->unit != NULL ? function->unit : "none",
                                   profile->code->modules.items[function->module].path, total->self,
                                   total->total, (unsigned long long)total->calls);
        sum += total->present ? crc32(0, (const Bytef *)text, (uInt)strlen(text)) : 0;
        free(text);
    }
    summary_free(&summary);
    return sum;
}

static uint64_t fingerprint_of_sum(const struct file *files, const char *order,
                                   const struct merge_options *options)
{
    struct profile sum;
    profile_init(&sum);
    for (; *order != '\0'; order++)
        read_into(&sum, &files[*order - 'a'], options);
    struct error error;
    assert_true(profile_check(&sum, &error));
    const uint64_t result = fingerprint(&sum);
    profile_free(&sum);
    return result;
}

static void sums_depend_on_neither_order_nor_detail(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed += 3) {
        struct file files[] = {random_archive(seed), random_archive(seed + 1),
                               random_archive(seed + 2)};
        const uint64_t expected = fingerprint_of_sum(files, "abc", &everything);
        assert_int_equal(fingerprint_of_sum(files, "cab", &everything), expected);
        assert_int_equal(fingerprint_of_sum(files, "bca", &nothing_costly), expected);
        assert_int_not_equal(fingerprint_of_sum(files, "ab", &nothing_costly), expected);
        for (size_t i = 0; i < LENGTH_OF(files); i++)
            file_free(&files[i]);
    }
}

static void assert_refused(const struct file *file, const char *cause)
{
    struct profile profile;
    struct error error = {0};
    profile_init(&profile);
    assert_false(archive_read(file, &everything, &profile, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_non_null(strstr(error.message, file->path));
    assert_non_null(strstr(error.message, cause));
    assert_int_equal(profile.code->functions.count + profile.processes.count, 0);
    profile_free(&profile);
}

static void every_cut_and_every_changed_byte_is_refused(void **state)
{
    (void)state;
    struct file file = random_archive(1);
    for (size_t i = 0; i < file.size; i += i < 64 || i + 64 > file.size ? 1 : 13) {
        assert_refused(&(struct file){.path = "cut", .data = file.data, .size = i},
                       i < ARCHIVE_MAGIC_SIZE ? "not an archive" : "cut short");
        file.data[i] ^= 0xff;
        assert_refused(&file, "archive");
        file.data[i] ^= 0xff;
    }
    file.size++; /* takes in the NUL that follows */
    assert_refused(&file, "more data follow");
    file_free(&file);
}

/* `tables` follow a preamble of zeros. */
static void assert_tables_refused(const char *tables, size_t size, const char *cause)
{
    enum { PREAMBLE_SIZE = 25, ROOM = 256 };
    uint8_t payload[ROOM] = {0}, bytes[ROOM] = ARCHIVE_MAGIC "\1";
    memcpy(payload + PREAMBLE_SIZE, tables, size);
    uLongf packed = ROOM - ARCHIVE_HEADER_SIZE;
    assert_int_equal(compress(bytes + ARCHIVE_HEADER_SIZE, &packed, payload, PREAMBLE_SIZE + size),
                     Z_OK);
    assert_refused(
        &(struct file){.path = "crafted", .data = bytes, .size = ARCHIVE_HEADER_SIZE + packed},
        cause);
}
#define ASSERT_TABLES_REFUSED(tables, cause)                                                       \
    assert_tables_refused(tables, sizeof(tables) - 1, cause)

static void false_claims_are_refused(void **state)
{
    (void)state;
    ASSERT_TABLES_REFUSED("\xff\xff\xff\xff\x7f", "(notes, row 0, count): it claims more");
    ASSERT_TABLES_REFUSED("\1\1\xff\xff\xff\xff\x0f", "it claims more");
    ASSERT_TABLES_REFUSED("\1\1\xff\xff\xff\x7f", "the data end too soon");
    ASSERT_TABLES_REFUSED("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", "more than 64 bits");
    ASSERT_TABLES_REFUSED("\1\2", "out of range");
    ASSERT_TABLES_REFUSED("\1\0", "missing");
    ASSERT_TABLES_REFUSED("\1\1\1\0", "NUL");
    ASSERT_TABLES_REFUSED("\0\0\0\0\0\0\1\1\1\0\0\0\0\0\0\0\0", "entry 0 of its nodes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(write_then_read_gives_the_same),
        cmocka_unit_test(sums_depend_on_neither_order_nor_detail),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_refused),
        cmocka_unit_test(false_claims_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
