/* inner is inlined in middle, and that in outer; `both` is also called through a pointer. */
#define INLINE static inline __attribute__((always_inline))

static volatile int sink;

__attribute__((noinline)) void leaf(void)
{
    sink++;
}

INLINE void inner(void)
{
    leaf(); /* the call of leaf */
    sink += 2;
}

INLINE void middle(void)
{
    inner();
    sink += 3;
}

INLINE void both(void)
{
    sink += 4;
}

static void (*volatile both_pointer)(void) = both;

__attribute__((noinline)) void outer(void)
{
    middle();
    both();
}

int main(void)
{
    outer();
    both_pointer();
    return 0;
}
