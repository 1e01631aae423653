/* Columns of MySQL's types, with their values as TiCDC writes them: all are strings. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_FIELD_H
#define WALBERG_SOURCE_KAFKA_CANAL_FIELD_H

#include "row/zone/zone.h"
#include "source/kafka/shape.h"
#include "source/mysql_type.h"

/* It borrows the name, the labels and the zone. A reader of bytes takes DATUM_BYTES too. */
ShapeField canal_field(const char *name, const MysqlType *type, const Zone *zone);

#endif
