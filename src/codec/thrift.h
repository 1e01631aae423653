/* Thrift's compact protocol, which Parquet's metadata is written in. */
#ifndef WALBERG_CODEC_THRIFT_H
#define WALBERG_CODEC_THRIFT_H

#include "base/buffer.h"
#include "base/reader.h"

typedef enum {
    THRIFT_STOP = 0,
    THRIFT_TRUE = 1, /* also names a list of booleans */
    THRIFT_FALSE = 2,
    THRIFT_I8 = 3,
    THRIFT_I16 = 4,
    THRIFT_I32 = 5,
    THRIFT_I64 = 6,
    THRIFT_DOUBLE = 7,
    THRIFT_BINARY = 8,
    THRIFT_LIST = 9,
    THRIFT_SET = 10,
    THRIFT_MAP = 11,
    THRIFT_STRUCT = 12,
    THRIFT_UUID = 13,
} ThriftType;

/* Writes the fields of one struct. */
typedef struct {
    Buffer *out;
    int last_id;
} ThriftWriter;

/* For an outermost struct, or one in a list. */
static inline ThriftWriter thrift_begin(Buffer *out)
{
    return (ThriftWriter){.out = out};
}

void thrift_end(ThriftWriter *writer);

void thrift_put_bool(ThriftWriter *writer, int id, bool value);
void thrift_put_i32(ThriftWriter *writer, int id, int32_t value);
void thrift_put_i64(ThriftWriter *writer, int id, int64_t value);
void thrift_put_binary(ThriftWriter *writer, int id, Slice value);
void thrift_put_empty_struct(ThriftWriter *writer, int id);

/* End the struct that this returns before putting the next field. */
ThriftWriter thrift_put_struct(ThriftWriter *writer, int id);

/* The caller appends the elements: numbers by buffer_append_zigzag, the others as below. */
void thrift_put_list(ThriftWriter *writer, int id, ThriftType element, size_t count);
void thrift_append_bool(Buffer *out, bool value);
void thrift_append_binary(Buffer *out, Slice value);

/* Reads the fields of one struct. Bytes that are malformed, or not of the type asked for, fail
 * the Reader, which ends every loop; the caller checks it once. */
typedef struct {
    Reader *input;
    int id; /* of the current field */
    ThriftType type;
} ThriftReader;

/* For an outermost struct, or one in a list. */
static inline ThriftReader thrift_fields(Reader *input)
{
    return (ThriftReader){.input = input};
}

/* Moves to the next field, which must then be got or skipped. False at the struct's end. */
bool thrift_next(ThriftReader *reader);

void thrift_skip(ThriftReader *reader);
bool thrift_get_bool(ThriftReader *reader);
int32_t thrift_get_i32(ThriftReader *reader);
Slice thrift_get_binary(ThriftReader *reader);
ThriftReader thrift_get_struct(ThriftReader *reader);

/* An i32 or i64 that may not be negative. */
uint32_t thrift_get_u31(ThriftReader *reader);
uint64_t thrift_get_u63(ThriftReader *reader);

/* The number of structs that follow. It is at most the number of bytes left. */
size_t thrift_get_struct_list(ThriftReader *reader);

/* Gives the writer the current field as it is. */
void thrift_copy(ThriftReader *reader, ThriftWriter *writer);

/* Skips the remaining fields. */
void thrift_skip_struct(ThriftReader reader);

#endif
