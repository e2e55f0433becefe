/* A library that has no hooks, unless a test builds it with -pg. */
typedef double pair __attribute__((vector_size(16)));
typedef double quad __attribute__((vector_size(32)));

int plain_next(int value);
int plain_twice_next(int value); /* calls plain_next, through the library's own PLT */
int plain_chosen(int value);     /* an IFUNC */
double plain_sum(int count, ...);
double plain_mixed(long a, long b, long c, long d, long e, long f, long on_stack, double x, pair y);
__attribute__((target("avx"))) quad plain_double(quad lanes);
void *plain_caller(void);
int (*plain_address_of_next(void))(int);
