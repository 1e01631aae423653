#include "base/check.h"
#include "fuzz/source/seed_file.h"

#define WRITE(folder, bytes) seed_file_write(folder, slice_make(bytes, sizeof(bytes) - 1))

#define TWO_COLUMNS \
    "\1\0\0\1\2"    \
    "\4\0\0\2\3def" \
    "\4\0\0\3\3def" \
    "\5\0\0\4\376\0\0\2\0"

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    WRITE(argv[1], "\7\0\0\1\0\0\0\2\0\0\0");
    WRITE(argv[1], "\13\0\0\1\377\45\5#70100no");
    WRITE(argv[1], TWO_COLUMNS "\4\0\0\5\2ab\373"
                               "\5\0\0\6\0\374\1\0x"
                               "\5\0\0\7\376\0\0\2\0");
    WRITE(argv[1], TWO_COLUMNS "\16\0\0\5\376\1\0\0\0\0\0\0\0x\375\0\0\0"
                               "\3\0\0\0\377\277\17");
    return 0;
}
