#include "support/seed_texts.h"

#define ONE "3e11fa47-71ca-11e1-9e33-c80aa9429562"
#define OTHER "00000000-0000-0000-0000-00000000000A"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"gtids", ONE ":1-57:60:Blue:4,\n" OTHER ":9;" ONE ":58-59:blue:1-3:7"},
        {"domains", "0-1-57,2-7-9;2-8-10,1-1-1"},
        {"offsets", "binlog.999999:4567;binlog.1000000:4"},
        {"timestamps", "463267587686400003;none"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
