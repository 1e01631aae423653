#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"instance", "{\"Code\": \"Success\", \"AccessKeyId\": \"a\", \"SecretAccessKey\": \"b\", "
                 "\"Token\": \"c\", \"Expiration\": \"2030-01-31T12:00:00Z\"}"},
    {"process", "{\"Version\": 1, \"AccessKeyId\": \"a\", \"SecretAccessKey\": \"b\", "
                "\"SessionToken\": null, \"Expiration\": \"2030-01-31T12:00:00.5+01:00\"}"},
    {"role", "<R><AssumeRoleResult><Credentials><AccessKeyId>a</AccessKeyId>"
             "<SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken>"
             "<Expiration>2030-01-31T12:00:00Z</Expiration></Credentials></AssumeRoleResult></R>"},
    {"fault", "<R><Error><Code>a</Code><Message>b</Message></Error></R>"},
};

int main(int argc, char **argv)
{
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
