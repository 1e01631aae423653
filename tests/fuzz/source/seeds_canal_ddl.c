#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"create", "CREATE TABLE `a``b` (k SERIAL, v INT AS (k) STORED, c CHAR(2) CHARSET binary, "
                   "PRIMARY KEY (k) /*T![clustered_index] CLUSTERED */) -- end"},
        {"numbers",
         "ALTER TABLE pet ADD a DECIMAL(50,2) DEFAULT -1.5, ADD b BIT(3) DEFAULT b'101', "
         "ADD (c YEAR NOT NULL, d FLOAT(5,2) DEFAULT (1e1))"},
        {"texts", "ALTER TABLE pet ADD a SET('x','y\\n') DEFAULT _utf8mb4'x', ADD b BINARY(3) "
                  "DEFAULT 0x1F, ADD c ENUM('a') NOT NULL, ADD d CHAR(3) DEFAULT \"a \""},
        {"times", "ALTER TABLE pet ADD a TIME(2) DEFAULT '-10:00:00.5', ADD b TIMESTAMP(3) DEFAULT "
                  "'2026-01-01 00:00:00.25'"},
        {"changes",
         "ALTER TABLE zoo.pet CHANGE a b JSON, MODIFY c BLOB, DROP d, RENAME COLUMN e TO "
         "f, DROP INDEX i, RENAME TO g;"},
        {"exchange", "ALTER TABLE pet EXCHANGE PARTITION p WITH TABLE t"},
        {"rename", "RENAME TABLE a TO b, c.d TO e.f"},
        {"drop", "DROP DATABASE IF EXISTS zoo"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
