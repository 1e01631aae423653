#include <stdio.h>

#include "base/text.h"

#define REQUIRED "source: postgres://app:${env:P}@db:5432/shop?password=a\nwarehouse: ~/lake\n"

static const char *const seeds[] = {
    REQUIRED "name: eu-1\nslot: eu_1\nonce: yes\ncopy: only\nlog-format: json\n",
    REQUIRED "commit-interval: 1m30s\nmemory: 1.5 GB\ntarget-file-size: 64M\njobs: 2\n",
    REQUIRED "tables: [a.*, 'b.\"C,\"\"d\"']\nexclude-tables: ${file:/list}\n",
    REQUIRED "namespace: \"{schema}\"\ntable-name: x_{table}\nsystem-namespace: !!str own\n",
    REQUIRED "table-property:\n- a=$${b}\n- c: d\n",
    REQUIRED "table-options:\n  a.b: &x\n    target: c.{table}\n    key: [i, j]\n"
             "    types: {k: \"decimal(9,2)\", l: list<int>}\n  '*': *x\n",
    REQUIRED "mode: both\npartition: a.b=days(c);*=d\nsort: {a.*: [e desc, \"`f`\"]}\n"
             "table-options:\n  a.b: {deletes: vector, changes-partition: [bucket(g, 4)]}\n",
    REQUIRED "query-addr: 127.0.0.1:0\nviews:\n  a.b: select 1\n  '\"c.d\".e': table a.b\n",
    "---\n{\"source\": \"host=db password='${file:/p}'\", \"warehouse\": \"lake\"}\n...\n",
};

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    for (size_t at = 0; at < COUNT_OF(seeds); at++) {
        char *path = text_format("%s/seed-%zu", argv[1], at);
        FILE *file = fopen(path, "w");

        CHECK(file != NULL && fputs(seeds[at], file) >= 0 && fclose(file) == 0);
        free(path);
    }
    return 0;
}
