#include "support/seed_file.h"

static const char every_type[] =
    "{\"type\":\"record\",\"name\":\"a.r\",\"fields\":["
    "{\"name\":\"a\",\"type\":[\"null\",\"string\",\"bytes\",\"double\"]},"
    "{\"name\":\"b\",\"type\":{\"type\":\"array\",\"items\":\"long\"}},"
    "{\"name\":\"c\",\"type\":{\"type\":\"map\",\"values\":\"boolean\"}},"
    "{\"name\":\"d\",\"type\":{\"type\":\"fixed\",\"name\":\"f\",\"size\":2}},"
    "{\"name\":\"e\",\"type\":{\"type\":\"enum\",\"name\":\"e\",\"symbols\":[\"x\"]}},"
    "{\"name\":\"f\",\"type\":\"f\"},{\"name\":\"g\",\"type\":\"float\"}]}\n"
    "\2\4hi\4\2\4\1\2\6\0\4\2k\1\2k\0\0xy\0xyfour";

int main(int argc, char **argv)
{
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append(&bytes, every_type, sizeof every_type - 1);
    seed_file_write(argv[1], "every_type", &bytes);
    return 0;
}
