#include "base/check.h"
#include "fuzz/source/seed_file.h"

int main(int count, char **arguments)
{
    static const char *const histories[] = {
        "1\t0/3000158\tno recovery target specified\n",
        "# a note\n1\t0/5000000\tbefore 2026-01-01 00:00:00+00\n\n7\tA/FF000028\tat restore "
        "point\n",
    };

    CHECK(count == 2);
    for (size_t i = 0; i < COUNT_OF(histories); i++)
        seed_file_write(arguments[1], slice_of_text(histories[i]));
    return 0;
}
