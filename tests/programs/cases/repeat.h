/* Applies a macro to the numbers that follow a prefix: TEN(M, 4) gives M(40) to M(49). */

#define TEN(M, p) M(p##0) M(p##1) M(p##2) M(p##3) M(p##4) M(p##5) M(p##6) M(p##7) M(p##8) M(p##9)

#define LOW_FIFTY(M, p) TEN(M, p##0) TEN(M, p##1) TEN(M, p##2) TEN(M, p##3) TEN(M, p##4)
#define HIGH_FIFTY(M, p) TEN(M, p##5) TEN(M, p##6) TEN(M, p##7) TEN(M, p##8) TEN(M, p##9)
#define HUNDRED(M, p) LOW_FIFTY(M, p) HIGH_FIFTY(M, p)
