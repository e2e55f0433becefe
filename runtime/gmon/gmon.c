/* SPDX-License-Identifier: MIT */
/* Writes gmon.out. Context: signal, for all. */
#include "gmon/gmon.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/warning.h"
#include "gmon/gmon_data.h"
#include "record/run.h"
#include "record/state.h"
#include "state/settings.h"

enum { TAG_HISTOGRAM, TAG_ARC };
enum { UNIT_SIZE = 15 };

struct output {
    int fd;
    long error;
    size_t used;
    char buffer[8 * KB];
};

static void flush(struct output *output)
{
    if (output->error == 0)
        output->error = system_write(output->fd, output->buffer, output->used);
    output->used = 0;
}

static void put(struct output *output, const void *bytes, size_t size)
{
    if (output->used + size > sizeof output->buffer)
        flush(output);
    memcpy(output->buffer + output->used, bytes, size);
    output->used += size;
}

static void put_number(struct output *output, uint64_t number, size_t size)
{
    put(output, &number, size);
}

/* What a histogram calls one sample. The rate must be whole. */
struct scale {
    uint64_t weight;
    uint32_t per_unit;
    char unit[UNIT_SIZE + 1]; /* and its abbreviation */
};

/* The rate is of samples for each unit, so events come in thousands, millions or billions. */
static struct scale scale_of_events(const struct format_header *header,
                                    const struct gmon_data *data)
{
    static const char *const clock_names[] = {FORMAT_CLOCK_NAMES};
    static const char *const prefixes[] = {"k", "M", "G"};
    const uint64_t usual = data->weight > data->signals && data->signals != 0
                               ? data->weight / data->signals
                               : header->period;
    uint64_t unit = 1000;
    size_t prefix = 0;
    for (; prefix + 1 < sizeof prefixes / sizeof *prefixes && unit / 1000 < usual; prefix++)
        unit *= 1000;
    struct scale scale = {.per_unit = usual < unit ? (uint32_t)(unit / usual) : 1};
    scale.weight = unit / scale.per_unit;
    text_format(scale.unit, UNIT_SIZE, "%s%s", prefixes[prefix], clock_names[header->clock]);
    return scale;
}

static struct scale choose_scale(const struct format_header *header, const struct gmon_data *data)
{
    struct scale scale = {.unit = "seconds"};
    if (header->clock <= FORMAT_CLOCK_WALL) {
        scale.per_unit = (uint32_t)((NS_PER_SECOND + header->period / 2) / header->period);
        scale.weight = NS_PER_SECOND / scale.per_unit;
    } else {
        scale = scale_of_events(header, data);
    }
    scale.unit[UNIT_SIZE] = scale.unit[0];
    return scale;
}

/* Writes one record, with what is left of each bin after `written` went into earlier ones. */
static void put_histogram(struct output *output, const struct gmon_data *data, uint64_t first,
                          uint64_t count, uint64_t written, const struct scale *scale)
{
    put_number(output, TAG_HISTOGRAM, 1);
    put_number(output, data->low + first * GMON_BIN_SIZE, 8);
    put_number(output, data->low + (first + count) * GMON_BIN_SIZE, 8);
    put_number(output, count, 4);
    put_number(output, scale->per_unit, 4);
    put(output, scale->unit, sizeof scale->unit);
    const bool is_empty = data->heaviest[first / GMON_PIECE_BINS] == 0;
    for (uint64_t i = first; i < first + count; i++) {
        const uint64_t weight = is_empty ? 0 : data->weights[i];
        const uint64_t samples = weight != 0 ? (weight + scale->weight / 2) / scale->weight : 0;
        const uint64_t left = samples > written ? samples - written : 0;
        put_number(output, left < UINT16_MAX ? left : UINT16_MAX, 2);
    }
}

static void put_histograms(struct output *output, const struct gmon_data *data)
{
    const struct scale scale = choose_scale(record_process()->recording.header, data);
    const uint64_t bins = (data->high - data->low) / GMON_BIN_SIZE;
    for (uint64_t first = 0; first < bins; first += GMON_PIECE_BINS) {
        const uint64_t count = bins - first < GMON_PIECE_BINS ? bins - first : GMON_PIECE_BINS;
        uint64_t most = (data->heaviest[first / GMON_PIECE_BINS] + scale.weight / 2) / scale.weight;
        /* GNU gprof needs one histogram, and the two ends tell a reader the range. */
        if (most == 0 && (first == 0 || first + count == bins))
            most = 1;
        for (uint64_t written = 0; written < most; written += UINT16_MAX)
            put_histogram(output, data, first, count, written, &scale);
    }
}

static void put_arcs(struct output *output, const struct table *arcs)
{
    for (size_t i = 0; i < table_capacity(arcs); i++) {
        const struct table_entry *const arc = &arcs->entries[i];
        for (uint64_t left = arc->value, part; left != 0; left -= part) {
            part = left < UINT32_MAX ? left : UINT32_MAX;
            put_number(output, TAG_ARC, 1);
            put_number(output, arc->key.second, 8);
            put_number(output, arc->key.first - TABLE_LOWEST_KEY, 8);
            put_number(output, part, 4);
        }
    }
}

static long write_contents(int fd, bool for_family)
{
    struct gmon_data data = {0};
    struct output output;
    output.fd = fd;
    output.used = 0;
    output.error = gmon_data_gather(&data) ? 0 : -ENOMEM;
    if (output.error == 0) {
        put(&output, "gmon\1\0\0", 8);
        put(&output, for_family ? FORMAT_GMON_FAMILY : FORMAT_GMON_SINGLE, 4);
        put_number(&output, for_family ? run.family_id : process->id, 8);
        put_histograms(&output, &data);
        put_arcs(&output, data.arcs);
        flush(&output);
    }
    gmon_data_free(&data);
    return output.error;
}

/* Returns whether the file stands for the descendants too. */
static bool choose_path(char path[PATH_MAX])
{
    const char *const prefix = settings_variable("GMON_OUT_PREFIX");
    const char *const name = prefix != NULL ? prefix : "gmon.out";
    text_format(path, PATH_MAX, "%s%s%s", name[0] == '/' ? "" : run.start_directory,
                name[0] == '/' ? "" : "/", name);
    const size_t length = strlen(path);
    if (prefix != NULL || process->pid != run.family_pid) {
        text_format(path + length, PATH_MAX - length, ".%d", process->pid);
        return false;
    }
    if (run.rank != FORMAT_NO_RANK)
        text_format(path + length, PATH_MAX - length, ".%d", run.rank);
    return true;
}

/* ext4 starts writing a file to the disk as soon as it is renamed over another, which takes longer
 * than a short program runs. An exchange is as atomic, and does not. */
static long put_in_place(const char *temporary, const char *path)
{
    struct stat old = {0};
    if (SYSTEM(newfstatat, AT_FDCWD, path, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(old.st_mode) &&
        SYSTEM(renameat2, AT_FDCWD, temporary, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return SYSTEM(unlinkat, AT_FDCWD, temporary, 0);
    return SYSTEM(renameat, AT_FDCWD, temporary, AT_FDCWD, path);
}

void gmon_write(void)
{
    if (!settings.gmon)
        return;
    char path[PATH_MAX], temporary[PATH_MAX + 32];
    const bool for_family = choose_path(path);
    text_format(temporary, sizeof temporary, "%s.%lx", path, process->id);
    long result =
        SYSTEM(openat, AT_FDCWD, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (result >= 0) {
        const int fd = (int)result;
        result = write_contents(fd, for_family);
        const long closed = SYSTEM(close, fd);
        if (result == 0)
            result = closed < 0 ? closed : put_in_place(temporary, path);
        if (result < 0)
            SYSTEM(unlinkat, AT_FDCWD, temporary, 0);
    }
    if (result < 0)
        warning_about_storage(path, result, "it is not written");
}
