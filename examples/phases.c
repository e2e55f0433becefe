/* A hash table is filled in two equal halves, from one loop.
 *
 * Lesson: phases tell apart what stacks cannot. Both halves make the same number of insertions from
 * the same line, yet the second probes fourteen times as often, because the table is crowded.
 * Making the keys is not under study, so it is paused and appears nowhere.
 *
 * $ ./phases
 * $ gprof-report --phases --brief --flat-profile --top=3
 */
#include <arcprof.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 1 << 22, HALF = 2000000 };

static unsigned table[SLOTS];
static unsigned keys[2][HALF];

static void make_keys(void)
{
    for (int half = 0; half < 2; half++)
        for (int i = 0; i < HALF; i++)
            keys[half][i] = (unsigned)random() + 1;
}

/* Takes the slot if it is free. */
static int probe(unsigned slot, unsigned key)
{
    if (table[slot] != 0)
        return 0;
    table[slot] = key;
    return 1;
}

static void insert(unsigned key)
{
    unsigned slot = key % SLOTS;
    while (!probe(slot, key))
        slot = (slot + 1) % SLOTS;
}

int main(void)
{
    arcprof_pause();
    make_keys();
    arcprof_resume();

    for (int half = 0; half < 2; half++) {
        arcprof_phase(half == 0 ? "roomy" : "crowded");
        for (int i = 0; i < HALF; i++)
            insert(keys[half][i]);
    }
    arcprof_phase(NULL);
    printf("%d keys in %d slots\n", 2 * HALF, SLOTS);
    return 0;
}
