/* Serves requests, each batch in a new thread so that the recording keeps growing, until its input
 * ends. Prints a line once it has started, and the number of requests last. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

static volatile long requests;

__attribute__((noinline)) static void start_up(void)
{
    puts("ready");
    fflush(stdout);
}

__attribute__((noinline)) static void request(void)
{
    requests++;
}

static void *serve(void *unused)
{
    for (int i = 0; i < 50000; i++)
        request();
    return unused;
}

int main(void)
{
    start_up();
    for (struct pollfd input = {.fd = 0, .events = POLLIN}; poll(&input, 1, 1) <= 0;) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, NULL) != 0)
            return 1;
        pthread_join(thread, NULL);
    }
    printf("%ld\n", requests);
    return 0;
}
