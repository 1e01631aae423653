#ifndef WALBERG_TESTS_SUPPORT_HEAP_H
#define WALBERG_TESTS_SUPPORT_HEAP_H

#include <malloc.h>

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

/* The bytes that the process has allocated and not freed. */
static inline size_t heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes != NULL)
        return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

#endif
