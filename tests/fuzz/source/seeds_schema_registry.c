#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"confluent", "{\"schema\":\"\\\"long\\\"\",\"schemaType\":\"AVRO\","
                      "\"references\":[{\"subject\":\"s\",\"version\":1}]}"},
        {"apicurio", "[{\"groupId\":\"g\",\"artifactId\":\"a\",\"version\":\"1\"}]"},
        {"denial", "{\"error_code\":40403,\"name\":\"ContentNotFoundException\"}"},
        {"url", "https://me:a%40b@host:8081/apis/ccompat/v7/"},
        {"number", "8 bytes."},
        {"guid", "\1sixteen bytes..."},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
