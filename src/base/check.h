/* Invariants. They stay on in release builds, and are for our own bugs only: never for input. */
#ifndef WALBERG_BASE_CHECK_H
#define WALBERG_BASE_CHECK_H

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For a function that is compiled anew for each caller's constant arguments. */
#define SPECIALISED static inline __attribute__((always_inline))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

#define CHECK(condition) \
    (LIKELY(condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define UNREACHABLE() check_failed("unreachable", __FILE__, __LINE__)

_Noreturn void check_failed(const char *condition, const char *file, int line);

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "walberg needs a little-endian machine");

#endif
