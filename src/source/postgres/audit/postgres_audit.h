#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_POSTGRES_AUDIT_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_POSTGRES_AUDIT_H

#include "source/audit.h"

extern const AuditDriver postgres_audit_driver;

#endif
