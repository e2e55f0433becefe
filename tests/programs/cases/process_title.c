/* Reads past its environment to the auxiliary vector, and overwrites it with a title, as servers
 * and language runtimes do.
 * build: cc -O2 -g -pg process_title.c -o process_title
 * calls: set_title 1
 */
#define _GNU_SOURCE 1
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "check.h"
#include "spin.h"

KEEP void set_title(char *first, char *last)
{
    const size_t room = (size_t)(last + strlen(last) - first);
    CHECK(room < 1 << 24);
    memset(first, 0, room);
    snprintf(first, room, "server: idle");
}

int main(int count, char **arguments, char **environment)
{
    char **end = environment;
    while (*end != NULL)
        end++;
    const ElfW(auxv_t) *entry = (const void *)(end + 1);
    while (entry->a_type != AT_NULL && entry->a_type != AT_ENTRY)
        entry++;
    CHECK(entry->a_type == AT_ENTRY && entry->a_un.a_val == getauxval(AT_ENTRY));

    set_title(arguments[0], end > environment ? end[-1] : arguments[count - 1]);
    puts("ok");
}
