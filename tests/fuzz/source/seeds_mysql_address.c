#include "support/seed_texts.h"

int main(int argc, char **argv)
{
    static const char *const seeds[][2] = {
        {"hosts", "mysql://app:p%40ss@db1:3307,[::1]:3306,db3/shop?connect-timeout=5"},
        {"tls", "mariadb://app@db?ssl-mode=verify_identity&ssl-ca=/a&ssl-cert=b&ssl-key=c"},
        {"socket", "mysql://app@/shop?socket=/run/mysqld.sock"},
        {"writers", "0-1-57,0-2-9"},
        {"evidence", "1 mariadb:1 1767225600 binlog.000012:4567"},
    };

    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
