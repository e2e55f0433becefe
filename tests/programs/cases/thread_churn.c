/* Runs 5000 short threads, 50 at a time; each also makes calls from a key destructor in all four
 * destructor rounds. Late calls must be counted, and per-thread timers and memory must be given
 * back or reused.
 * build: cc -O2 -g -pg -pthread thread_churn.c -o thread_churn
 * calls: thread_main 5000
 * calls: destructor 20000
 * calls: step 1020000
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

enum { WAVES = 100, WIDTH = 50, STEPS = 200, ROUNDS = 4 };
static pthread_key_t key;
static __thread long steps;
static _Atomic long total;

__attribute__((noinline)) void step(void)
{
    steps++;
    __asm__ volatile("" ::: "memory");
}

__attribute__((noinline)) void destructor(void *value)
{
    step();
    if ((long)value < ROUNDS)
        pthread_setspecific(key, (void *)((long)value + 1));
    else
        total += steps;
}

__attribute__((noinline)) void *thread_main(void *leave_early)
{
    pthread_setspecific(key, (void *)1L);
    for (int i = 0; i < STEPS; i++)
        step();
    if (leave_early)
        pthread_exit(NULL);
    return NULL;
}

static long peak_kb(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : 0;
}

int main(void)
{
    pthread_t threads[WIDTH];
    long warm = 0;
    if (pthread_key_create(&key, destructor))
        return puts("FAIL: pthread_key_create"), 1;
    for (int wave = 0; wave < WAVES; wave++) {
        for (long t = 0; t < WIDTH; t++)
            if (pthread_create(&threads[t], NULL, thread_main, (void *)(t % 2)))
                return printf("FAIL: pthread_create in wave %d\n", wave), 1;
        for (int t = 0; t < WIDTH; t++)
            pthread_join(threads[t], NULL);
        if (wave == 9)
            warm = peak_kb();
    }
    if (total != WAVES * WIDTH * (STEPS + ROUNDS))
        return printf("FAIL: %ld steps\n", (long)total), 1;
    if (peak_kb() - warm > 32768)
        return printf("FAIL: grew by %ld KB\n", peak_kb() - warm), 1;
    puts("ok");
    return 0;
}
