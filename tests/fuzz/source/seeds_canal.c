#include "support/seed_texts.h"

#define HEAD "{\"id\":0,\"database\":\"zoo\",\"table\":\"pet\",\"ts\":1767225600420,"
#define TAIL ",\"_tidb\":{\"commitTs\":463267587686400003}}"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"insert",
         HEAD "\"isDdl\":false,\"type\":\"INSERT\",\"pkNames\":null,\"mysqlType\":{"
              "\"a\":\"bigint(20) unsigned\",\"b\":\"decimal(9,2)\",\"c\":\"enum('x','y''z')\","
              "\"d\":\"set('p','q')\",\"e\":\"blob\",\"f\":\"timestamp(3)\",\"g\":\"float\"},"
              "\"data\":[{\"a\":\"1\",\"b\":\"2.50\",\"c\":\"2\",\"d\":\"3\",\"e\":\"\\u00ff\","
              "\"f\":\"2026-01-01 00:00:00.250\",\"g\":\"0.5\"}]" TAIL},
        {"update", HEAD "\"isDdl\":false,\"type\":\"UPDATE\",\"pkNames\":[\"k\"],\"mysqlType\":{"
                        "\"k\":\"int\",\"v\":\"date\"},\"old\":[{\"k\":\"1\"}],"
                        "\"data\":[{\"k\":\"2\",\"v\":\"0000-00-00\"}]" TAIL},
        {"delete", HEAD "\"isDdl\":false,\"type\":\"DELETE\",\"pkNames\":[\"k\"],\"mysqlType\":{"
                        "\"k\":\"int\"},\"data\":[{\"k\":\"2\"}],\"_tidb\":{\"commitTs\":5,"
                        "\"onlyHandleKey\":true,\"rowkey\":\"AQ==\"}}"},
        {"ddl", HEAD "\"isDdl\":true,\"sql\":\"ALTER TABLE pet ADD c INT DEFAULT 1\"" TAIL},
        {"watermark", HEAD "\"isDdl\":false,\"type\":\"TIDB_WATERMARK\",\"_tidb\":{"
                           "\"watermarkTs\":463267587686400003}}"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
