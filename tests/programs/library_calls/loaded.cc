// A function's address is the same wherever it is taken, also by code that calls it as well.
#include "cases/check.h"
#include "cases/spin.h"

using Function = int (*)(int);

extern "C" {
#include "plain.h"

int only_calls(int), calls_a_copy(int);
Function returns_it(int), stores_it(int), indexes_by_it(int), moves_it_to_a_vector(int),
    passes_it_on(int), returns_it_after_a_branch(int), returns_it_after_a_table(int);

KEEP void throw_at_last(int value)
{
    if (value == 10)
        throw value;
}

// The barrier makes the compiler keep the loaded value for the handler.
KEEP Function returns_it_from_a_handler()
{
    Function function = plain_next;
    __asm__("" : "+r"(function));
    try {
        for (int value = 0;;)
            throw_at_last(value = function(value));
    } catch (int) {
        return function;
    }
}

KEEP int compiled_loop(int count)
{
    int value = 0;
    for (int i = 0; i < count; i++)
        value = plain_twice_next(value);
    return value;
}
}

int main(int count, char **)
{
    CHECK(only_calls(0) == 3000 && calls_a_copy(0) == 0 && compiled_loop(count * 3000) == 6000);
    const Function address = plain_address_of_next();
    CHECK(returns_it(0) == address);
    CHECK(stores_it(0) == address);
    CHECK(indexes_by_it(0) == address);
    CHECK(moves_it_to_a_vector(0) == address);
    CHECK(passes_it_on(0) == address);
    CHECK(returns_it_after_a_branch(0) == address);
    CHECK(returns_it_after_a_table(0) == address);
    CHECK(returns_it_from_a_handler() == address);
}
