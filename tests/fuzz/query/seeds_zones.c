#include "base/file.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    Buffer seed = {0};
    Error err;

    CHECK(argc == 2);
    CHECK(file_read_all("/usr/share/zoneinfo/Asia/Tokyo", MIB, &seed, &err));
    seed_file_write(argv[1], "file", &seed);
    buffer_append_text(&seed, "<-03>3<-02>,M3.5.0/-2,J300/26:30");
    seed_file_write(argv[1], "rule", &seed);
    buffer_append_text(&seed, "america/argentina/salta");
    seed_file_write(argv[1], "name", &seed);
    return 0;
}
