/* The audit seam, for MySQL and MariaDB. */
#ifndef WALBERG_SOURCE_MYSQL_AUDIT_MYSQL_AUDIT_H
#define WALBERG_SOURCE_MYSQL_AUDIT_MYSQL_AUDIT_H

#include "source/audit.h"

extern const AuditDriver my_audit_driver;

#endif
