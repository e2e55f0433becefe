/* Pauses and changes phase around calls that are already hot, in two threads. C or C++. */
#include <arcprof.h>
#include <pthread.h>

#include "cases/check.h"
#include "cases/spin.h"

#ifdef __cplusplus
extern "C" {
#endif
void moncontrol(int mode);

static pthread_barrier_t turn;

KEEP void step(void)
{
    NO_TAIL_CALL();
}

KEEP void unseen(void)
{
    SPIN_MS(150);
}

KEEP void seen(void)
{
    SPIN_MS(150);
}

KEEP void take_turn(void)
{
    pthread_barrier_wait(&turn);
    for (int i = 0; i < 20000; i++)
        step();
    pthread_barrier_wait(&turn);
}
#ifdef __cplusplus
}
#endif

enum { ROUNDS = 5, TURNS = 3 + 4 * ROUNDS };

static void *follow(void *unused)
{
    for (int i = 0; i < TURNS; i++)
        take_turn();
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    CHECK(pthread_create(&thread, NULL, follow, NULL) == 0);
    take_turn();
    for (int i = 0; i < ROUNDS; i++) {
        arcprof_pause();
        arcprof_phase("load");
        take_turn();
        arcprof_resume();
        take_turn();
        arcprof_phase("solve");
        take_turn();
        take_turn();
    }
    seen();
    arcprof_phase(NULL);
    moncontrol(0);
    take_turn();
    unseen();
    moncontrol(1);
    take_turn();
    pthread_join(thread, NULL);
    puts("ok");
}
