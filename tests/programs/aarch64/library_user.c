/* Calls library.c and libc a known number of times, and checks that no call was harmed. */
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define NO_HOOK __attribute__((no_instrument_function))

struct registers {
    uint64_t general[18];
    _Alignas(16) uint64_t vectors[32][2];
};

void pass_registers(const struct registers *sent, struct registers *received);
long twice(long n);
void *return_address(void);
__attribute__((aarch64_vector_pcs)) long with_vector_convention(long n);
extern __thread long per_thread;

static struct registers sent;
static volatile int two = 2, hundred = 100, started, stop;

/* The lazy resolver itself keeps only the argument registers. */
NO_HOOK static void *check_registers(void *arguments_only)
{
    struct registers received = sent;
    pass_registers(&sent, &received);
    for (int i = 0; i < (arguments_only ? 9 : 17); i++)
        assert(received.general[i] == sent.general[i]);
    for (int i = 0; i < (arguments_only ? 8 : 32); i++)
        assert(received.vectors[i][0] == sent.vectors[i][0] &&
               received.vectors[i][1] == sent.vectors[i][1]);
    return NULL;
}

KEEP void *worker(void *unused)
{
    for (int i = 0; i < 10 * hundred; i++) {
        assert(twice(i) == 2 * i);
        per_thread++;
    }
    assert(per_thread == 1000);
    return unused;
}

KEEP void allocate(void)
{
    for (int i = 0; i < 3 * hundred; i++) {
        void *volatile block = malloc(i + 1);
        free(block);
    }
}

KEEP void jump_back(void)
{
    static jmp_buf place;
    static volatile int times;
    _setjmp(place);
    if (times++ < hundred)
        _longjmp(place, 1);
}

KEEP void look_at_caller(void)
{
    assert((uintptr_t)return_address() - (uintptr_t)look_at_caller < 256);
}

KEEP void counted_work(void)
{
    pthread_t threads[2];
    check_registers("arguments only");
    check_registers(NULL);
    /* A new thread's first call takes the longest way through the runtime. */
    pthread_create(threads, NULL, check_registers, NULL);
    pthread_join(threads[0], NULL);
    for (int i = 0; i < two; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    allocate();
    jump_back();
    look_at_caller();
    assert(with_vector_convention(1) == 2);
    for (int i = 0; i < two; i++)
        pthread_join(threads[i], NULL);
}

NO_HOOK static void *run_in_the_plt(void *unused)
{
    for (started = 1; !stop;)
        assert(strtol("7", NULL, 10) == 7);
    return unused;
}

/* With an argument, another thread is using the PLT when the first hook call patches it. */
NO_HOOK int main(int argc, char **argv)
{
    (void)argv;
    for (size_t i = 0; i < sizeof sent; i++)
        ((unsigned char *)&sent)[i] = (unsigned char)(i % 251 + 1);
    pthread_t other;
    if (argc > 1)
        for (pthread_create(&other, NULL, run_in_the_plt, NULL); !started;)
            continue;
    counted_work();
    stop = 1;
    if (argc > 1)
        pthread_join(other, NULL);
    puts("ok");
}
