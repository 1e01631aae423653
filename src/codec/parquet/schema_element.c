/* The numbers in the switches are the field ids of parquet.thrift. */
#include "codec/parquet/schema_element.h"

#include "codec/thrift.h"

enum {
    NOT_GIVEN = -1,
    LOGICAL_OTHER = INT16_MAX, /* for the meanings that none of our types has */
    CONVERTED_UINT_8 = 11,
    CONVERTED_INT_8 = 15,
    CONVERTED_INT_64 = 18,
};

static TimeUnit read_unit(ThriftReader choice)
{
    int unit = 0;

    while (thrift_next(&choice)) {
        unit = choice.id;
        thrift_skip(&choice);
    }
    return (TimeUnit)unit;
}

static void read_logical_detail(ThriftReader fields, StoredType *type)
{
    bool has_unit = type->logical == LOGICAL_TIME || type->logical == LOGICAL_TIMESTAMP;

    while (thrift_next(&fields)) {
        if (type->logical == LOGICAL_DECIMAL && fields.id == 1)
            type->scale = thrift_get_i32(&fields);
        else if (type->logical == LOGICAL_DECIMAL && fields.id == 2)
            type->precision = thrift_get_i32(&fields);
        else if (type->logical == LOGICAL_INTEGER && fields.id == 2)
            type->is_unsigned = !thrift_get_bool(&fields);
        else if (has_unit && fields.id == 2)
            type->unit = read_unit(thrift_get_struct(&fields));
        else
            thrift_skip(&fields);
    }
}

static void read_logical(ThriftReader choice, StoredType *type)
{
    while (thrift_next(&choice)) {
        type->logical = (LogicalType)choice.id;
        read_logical_detail(thrift_get_struct(&choice), type);
    }
}

static LogicalType logical_of_converted(int32_t converted)
{
    switch (converted) {
    case NOT_GIVEN:
        return LOGICAL_NONE;
    case CONVERTED_LIST:
        return LOGICAL_LIST;
    case CONVERTED_DECIMAL:
        return LOGICAL_DECIMAL;
    case CONVERTED_DATE:
        return LOGICAL_DATE;
    case CONVERTED_TIME_MILLIS:
    case CONVERTED_TIME_MICROS:
        return LOGICAL_TIME;
    case CONVERTED_TIMESTAMP_MILLIS:
    case CONVERTED_TIMESTAMP_MICROS:
        return LOGICAL_TIMESTAMP;
    default:
        return converted >= CONVERTED_UINT_8 && converted <= CONVERTED_INT_64 ? LOGICAL_INTEGER
                                                                              : LOGICAL_OTHER;
    }
}

static void apply_converted(int32_t converted, StoredType *type)
{
    bool is_millis = converted == CONVERTED_TIME_MILLIS || converted == CONVERTED_TIMESTAMP_MILLIS;

    type->logical = logical_of_converted(converted);
    type->unit = is_millis ? UNIT_MILLIS : UNIT_MICROS;
    type->is_unsigned = converted >= CONVERTED_UINT_8 && converted < CONVERTED_INT_8;
}

SchemaElement schema_element_read(Reader *input)
{
    ThriftReader fields = thrift_fields(input);
    int32_t converted = NOT_GIVEN;
    SchemaElement element = {0};

    while (thrift_next(&fields)) {
        switch (fields.id) {
        case 1:
            element.has_type = true;
            element.type.physical = (PhysicalType)thrift_get_u31(&fields);
            break;
        case 2:
            element.type.length = thrift_get_i32(&fields);
            break;
        case 3:
            element.repetition = (Repetition)thrift_get_u31(&fields);
            break;
        case 4:
            element.name = thrift_get_binary(&fields);
            break;
        case 5:
            element.child_count = thrift_get_u31(&fields);
            break;
        case 6:
            converted = thrift_get_i32(&fields);
            break;
        case 7:
            element.type.scale = thrift_get_i32(&fields);
            break;
        case 8:
            element.type.precision = thrift_get_i32(&fields);
            break;
        case 9:
            element.has_id = true;
            element.id = thrift_get_i32(&fields);
            break;
        case 10:
            read_logical(thrift_get_struct(&fields), &element.type);
            break;
        default:
            thrift_skip(&fields);
        }
    }
    if (element.type.logical == LOGICAL_NONE)
        apply_converted(converted, &element.type);
    return element;
}
