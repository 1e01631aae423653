/* Numbers the lake's tables and their types. A number follows from the name, so it is the same in
 * every process, unless another name has taken it first in this one. Any thread may call. */
#ifndef WALBERG_QUERY_TABLES_OID_REGISTRY_H
#define WALBERG_QUERY_TABLES_OID_REGISTRY_H

#include <stdint.h>

typedef struct OidRegistry OidRegistry;

typedef enum {
    OID_OF_TABLE,
    OID_OF_TYPE,
    OID_OF_ARRAY,
} OidKind;

OidRegistry *oid_registry_create(void);
void oid_registry_free(OidRegistry *registry);

/* From OID_FIRST_USER to below 2^30. */
uint32_t oid_registry_get(OidRegistry *registry, OidKind kind, const char *schema,
                          const char *name);

#endif
