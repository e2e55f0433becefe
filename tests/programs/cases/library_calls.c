/* Who calls malloc, and how often? Calls from -pg code into a plain library are counted by site.
 * build: cc -O2 -g -pg -fno-builtin -pthread library_calls.c -o library_calls
 * arc: grow malloc 30000
 * arc: grow free 30000
 * arc: label malloc 14
 * arc: label strlen 14
 * calls: grow 2
 */
#include "spin.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

KEEP void *grow(void *unused)
{
    for (int i = 0; i < 15000; i++)
        free(malloc(i + 1));
    return unused;
}

KEEP char *label(const char *text)
{
    char *room = malloc(strlen(text) + 1);
    NO_TAIL_CALL();
    return room;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, 0, grow, 0);
    grow(0);
    pthread_join(other, 0);
    for (int i = 0; i < 14; i++)
        label("seldom");
    puts("ok");
}
