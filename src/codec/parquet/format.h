/* The numbers that the Parquet format assigns (parquet.thrift), and how our types are stored. */
#ifndef WALBERG_CODEC_PARQUET_FORMAT_H
#define WALBERG_CODEC_PARQUET_FORMAT_H

#include "row/schema.h"

#define PARQUET_MAGIC "PAR1"
#define PARQUET_MAGIC_ENCRYPTED "PARE"

enum {
    PARQUET_MAGIC_SIZE = 4,
    PARQUET_LENGTH_SIZE = 4, /* of the number before a plain string, levels, or the last magic */
};

typedef enum {
    PHYSICAL_BOOLEAN = 0,
    PHYSICAL_INT32 = 1,
    PHYSICAL_INT64 = 2,
    PHYSICAL_INT96 = 3,
    PHYSICAL_FLOAT = 4,
    PHYSICAL_DOUBLE = 5,
    PHYSICAL_BYTE_ARRAY = 6,
    PHYSICAL_FIXED = 7,
} PhysicalType;

typedef enum {
    REPETITION_REQUIRED = 0,
    REPETITION_OPTIONAL = 1,
    REPETITION_REPEATED = 2,
} Repetition;

typedef enum {
    PAGE_DATA = 0,
    PAGE_INDEX = 1,
    PAGE_DICTIONARY = 2,
    PAGE_DATA_V2 = 3,
} PageType;

typedef enum {
    ENCODING_PLAIN = 0,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE = 3,
    ENCODING_BIT_PACKED = 4,
    ENCODING_DELTA_BINARY_PACKED = 5,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY = 6,
    ENCODING_DELTA_BYTE_ARRAY = 7,
    ENCODING_RLE_DICTIONARY = 8,
    ENCODING_BYTE_STREAM_SPLIT = 9,
} PageEncoding;

typedef enum {
    CODEC_NONE = 0,
    CODEC_SNAPPY = 1,
    CODEC_GZIP = 2,
    CODEC_LZO = 3,
    CODEC_BROTLI = 4,
    CODEC_LZ4_HADOOP = 5,
    CODEC_ZSTD = 6,
    CODEC_LZ4_RAW = 7,
} PageCodec;

/* The older of the two ways to say what a physical type means. */
typedef enum {
    CONVERTED_UTF8 = 0,
    CONVERTED_MAP = 1,
    CONVERTED_MAP_KEY_VALUE = 2,
    CONVERTED_LIST = 3,
    CONVERTED_DECIMAL = 5,
    CONVERTED_DATE = 6,
    CONVERTED_TIME_MILLIS = 7,
    CONVERTED_TIME_MICROS = 8,
    CONVERTED_TIMESTAMP_MILLIS = 9,
    CONVERTED_TIMESTAMP_MICROS = 10,
    CONVERTED_UINT_32 = 13,
    CONVERTED_UINT_64 = 14,
} ConvertedType;

/* The newer way: the members of a union. */
typedef enum {
    LOGICAL_NONE = 0,
    LOGICAL_STRING = 1,
    LOGICAL_MAP = 2,
    LOGICAL_LIST = 3,
    LOGICAL_DECIMAL = 5,
    LOGICAL_DATE = 6,
    LOGICAL_TIME = 7,
    LOGICAL_TIMESTAMP = 8,
    LOGICAL_INTEGER = 10,
    LOGICAL_UUID = 14,
} LogicalType;

typedef enum {
    UNIT_MILLIS = 1,
    UNIT_MICROS = 2,
    UNIT_NANOS = 3,
} TimeUnit;

typedef enum {
    BOUNDARY_UNORDERED = 0,
    BOUNDARY_ASCENDING = 1,
    BOUNDARY_DESCENDING = 2,
} BoundaryOrder;

/* How we store a primitive. */
PhysicalType parquet_physical_type(Type type);

/* The length of a type that we store as PHYSICAL_FIXED. */
size_t parquet_fixed_length(Type type);

static inline unsigned parquet_bit_width(uint32_t greatest)
{
    return greatest == 0 ? 0 : 32 - (unsigned)__builtin_clz(greatest);
}

/* Turns `count` values as a Column holds them into the plain encoding, in place, and returns their
 * new size. Only booleans and wide decimals differ. Not for strings. */
size_t parquet_make_plain(Type type, uint8_t *values, size_t count);

#endif
