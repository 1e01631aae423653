#include "support/seed_file.h"

static const char *const seeds[][2] = {
    {"fault", " \n<Error><Code>SlowDown</Code><Message>m</Message><Region>r</Region></Error>"},
    {"page", "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
             "<NextContinuationToken>t</NextContinuationToken>"
             "<Contents><Key>a+b/%C3%A9</Key></Contents></ListBucketResult>"},
    {"last-page",
     "<ListBucketResult><IsTruncated>false</IsTruncated>"
     "<Contents><Key>a&amp;b</Key><Size>12</Size>"
     "<LastModified>2030-01-31T12:00:00.000Z</LastModified></Contents></ListBucketResult>"},
    {"upload", "<InitiateMultipartUploadResult><UploadId>1</UploadId>"
               "</InitiateMultipartUploadResult>"},
    {"completion", "<CompleteMultipartUploadResult/>"},
    {"deletion", "<DeleteResult><Error><Key>k</Key><Code>NoSuchKey</Code></Error>"
                 "<Error><Key>k</Key><Code>AccessDenied</Code></Error></DeleteResult>"},
    {"range", "bytes 3-5/6"},
    {"location", "s3a://bucket/a b/%41/"},
};

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        Buffer bytes = {0};

        buffer_append_text(&bytes, seeds[i][1]);
        seed_file_write(argv[1], seeds[i][0], &bytes);
    }
    return 0;
}
