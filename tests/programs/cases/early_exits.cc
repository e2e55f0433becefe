/* Leaves hot functions by longjmp, by exception and by cancellation.
 * build: c++ -O2 -g -pg -pthread early_exits.cc -o early_exits
 * arc: jump_middle jump_out 20000
 * arc: throw_middle throw_out 20000
 * calls: cleaned_up 20020
 * calls: cancelled 20
 */
#include <csetjmp>
#include <pthread.h>

#include "check.h"
#include "spin.h"

static std::jmp_buf back;
static volatile int cleanups;

extern "C" {
KEEP void cleaned_up()
{
    cleanups = cleanups + 1;
}

struct Guard {
    ~Guard()
    {
        cleaned_up();
    }
};

KEEP void jump_out()
{
    std::longjmp(back, 1); // NOLINT(cert-err52-cpp)
}

KEEP void jump_middle()
{
    jump_out();
    NO_TAIL_CALL();
}

KEEP void throw_out()
{
    throw 7;
}

KEEP void throw_middle()
{
    Guard guard;
    throw_out();
}

KEEP void *cancelled(void *)
{
    Guard guard;
    for (;;) {
        SPIN_MS(2);
        pthread_testcancel();
    }
}
}

int main()
{
    for (volatile int i = 0; i < 20000; i = i + 1) {
        if (setjmp(back) == 0) // NOLINT(cert-err52-cpp)
            jump_middle();
        try {
            throw_middle();
        } catch (int number) {
            CHECK(number == 7);
        }
    }
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        void *result = nullptr;
        CHECK(pthread_create(&thread, nullptr, cancelled, nullptr) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
    CHECK(cleanups == 20020);
    puts("ok");
}
