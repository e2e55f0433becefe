/* An optimised build with no profiling flag: direct, indirect and recursive calls in four threads.
 * build: cc -O2 -g -pthread plain_build.c -o plain_build
 * launch: --count
 * calls: main 1
 * calls: worker 4
 * arc: worker tiny 4000000
 * arc: worker even 200000
 * arc: worker odd 200000
 * arc: worker descend 4
 * arc: descend descend 400
 */
#include "spin.h"
#include <pthread.h>

static _Thread_local volatile long sum;
KEEP void tiny(void)
{
    NO_TAIL_CALL();
}
static KEEP void even(long n)
{
    sum += n;
}
static KEEP void odd(long n)
{
    sum -= n;
}
static void (*volatile steps[])(long) = {even, odd};

static KEEP void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    NO_TAIL_CALL();
}

static KEEP void *worker(void *unused)
{
    for (int i = 0; i < 1000000; i++)
        tiny();
    for (int i = 0; i < 100000; i++)
        steps[i & 1](i);
    descend(100);
    return sum == -50000 ? unused : "wrong";
}

int main(void)
{
    pthread_t threads[4];
    void *wrong = 0;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], 0, worker, 0);
    for (int i = 0; i < 4 && !wrong; i++)
        pthread_join(threads[i], &wrong);
    puts(wrong ? wrong : "ok");
}
