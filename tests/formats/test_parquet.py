"""Other people's readers judge the Parquet that we write, and their writers test our reader."""

import itertools
import math
import random
import struct

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pqe
import pytest

from testbed.parquet import (
    ELEMENT_ID_OFFSET,
    ParquetTool,
    RefusedError,
    assert_same,
    field,
    field_id,
    held,
    nested_table,
    sample_table,
    table_of,
)
from testbed.spark import hadoop_catalog
from testbed.variants import variant

SMALL_MEMORY = 400_000  # gives the sample several row groups of several pages
NOT_IN_SPARK = ("time", "uuid")
NUMBERS = {"INT32", "INT64"}
CODECS = ("none", "snappy", "gzip", "zstd", "lz4", "brotli")
ENCODINGS = {
    "PLAIN": set(),
    "RLE": {"BOOLEAN"},
    "DELTA_BINARY_PACKED": NUMBERS,
    "DELTA_LENGTH_BYTE_ARRAY": {"BYTE_ARRAY"},
    "DELTA_BYTE_ARRAY": {"BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"},
    "BYTE_STREAM_SPLIT": {*NUMBERS, "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"},
    "RLE_DICTIONARY": set(),
}


@pytest.fixture
def tool(build_dir):
    return ParquetTool(build_dir)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.parquet"


@pytest.fixture
def duck():
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("set TimeZone = 'UTC'")
        yield connection


@pytest.fixture(scope="module")
def sample():
    return sample_table(3000)


def chunks(path):
    metadata = pq.read_metadata(path)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [group.column(i) for group in groups for i in range(group.num_columns)]


def encodings(path):
    return {encoding for chunk in chunks(path) for encoding in chunk.encodings}


@pytest.mark.sanitize
@pytest.mark.parametrize("memory", [0, SMALL_MEMORY, 64 << 20])
def test_pyarrow_and_duckdb_read_what_we_write(tool, path, duck, sample, memory):
    tool.write(path, sample, memory)

    table = pq.read_table(path, page_checksum_verification=True)
    assert table.schema.equals(sample.schema)
    assert_same(held(table), held(sample))
    table = duck.read_parquet(str(path)).to_arrow_table()
    pq.write_table(sample, path)
    assert table.equals(duck.read_parquet(str(path)).to_arrow_table())


@pytest.mark.parametrize("count", [0, 1, 17])
def test_others_read_our_smallest_files(tool, path, duck, count):
    table = sample_table(count)
    tool.write(path, table)

    assert_same(held(pq.read_table(path)), held(table))
    assert duck.read_parquet(str(path)).to_arrow_table().num_rows == count


def test_columns_have_iceberg_ids_and_storage(tool, path, sample):
    tool.write(path, sample, SMALL_MEMORY)

    for number, column in enumerate(pq.read_schema(path), 1):
        assert field_id(column) == number
        if pa.types.is_list(column.type):
            assert field_id(column.type.value_field) == number + ELEMENT_ID_OFFSET
    storage = {each.path: (each.physical_type, each.length) for each in pq.ParquetFile(path).schema}
    assert storage["a_decimal92"] == ("INT32", 0)
    assert storage["a_decimal180"] == ("INT64", 0)
    assert storage["a_decimal194"] == ("FIXED_LEN_BYTE_ARRAY", 9)
    assert storage["many_decimal3810.list.element"] == ("FIXED_LEN_BYTE_ARRAY", 16)
    assert encodings(path) == {"PLAIN", "RLE", "RLE_DICTIONARY"}
    assert all(chunk.compression == "ZSTD" for chunk in chunks(path))
    assert all(chunk.has_offset_index and chunk.has_column_index for chunk in chunks(path))


def test_only_repetitive_columns_get_a_dictionary(tool, path):
    count = 40_000
    words = [f"word {row % 4}" for row in range(count)]
    tool.write(path, table_of({"id": pa.array(range(count)), "word": pa.array(words)}))

    assert [chunk.has_dictionary_page for chunk in chunks(path)] == [False, True]


def test_pages_with_a_dictionary_end_where_duckdbs_batches_do(tool, path):
    """Fewer than three batches of these words fit in a page."""
    tool.write(path, table_of({"word": pa.array(["first", "other"] * 10_000)}))

    # In Thrift: a data page's header opens, and its count of values is 4096.
    assert path.read_bytes().count(b"\x1c\x15\x80\x40") == 20_000 // 4096


@pytest.mark.sanitize
@pytest.mark.parametrize("writer", ["ours", "snappy", "gzip"])
def test_an_unpacked_copy_has_the_same_rows(tool, path, tmp_path, duck, writer):
    table, copy = sample_table(1500), tmp_path / "copy.parquet"
    if writer == "ours":
        tool.write(path, table, memory=SMALL_MEMORY)
    else:
        pq.write_table(
            table,
            path,
            compression=writer,
            row_group_size=600,
            data_page_size=500,
            data_page_version="1.0",
        )
    tool.run("unpack", path, [], to=str(copy))

    assert {chunk.compression for chunk in chunks(copy)} == {"UNCOMPRESSED"}
    assert pq.ParquetFile(copy).schema == pq.ParquetFile(path).schema
    assert_same(held(pq.read_table(copy)), held(pq.read_table(path)))
    for sql in (
        "select row_group_id, stats_min_value, stats_max_value from parquet_metadata('{}')",
        "select t::text from read_parquet('{}', file_row_number = true) t",
    ):
        assert duck.sql(sql.format(copy)).fetchall() == duck.sql(sql.format(path)).fetchall()


def test_pages_of_version_2_are_not_unpacked(tool, path, tmp_path):
    pq.write_table(sample_table(10), path, data_page_version="2.0")
    with pytest.raises(RefusedError, match="pages of kind 3"):
        tool.run("unpack", path, [], to=str(tmp_path / "copy.parquet"))


def test_pages_have_checksums(tool, path, sample):
    tool.write(path, sample)
    data = bytearray(path.read_bytes())
    data[chunks(path)[0].total_compressed_size] ^= 1
    path.write_bytes(data)

    with pytest.raises(OSError, match="CRC"):
        pq.read_table(path, page_checksum_verification=True)


def test_statistics_bound_each_row_group(tool, path):
    tool.write(path, sample_table(3000, lists=False), SMALL_MEMORY // 4)
    file = pq.ParquetFile(path)

    assert file.num_row_groups > 1
    for group in range(file.num_row_groups):
        for number, column in enumerate(file.read_row_group(group).columns):
            statistics = file.metadata.row_group(group).column(number).statistics
            assert statistics.null_count == column.null_count
            if column.type == pa.uuid() or column.null_count == len(column):
                assert not statistics.has_min_max
                continue
            least, greatest = (bound.as_py() for bound in pc.min_max(column).values())
            if column.type in (pa.string(), pa.binary()):
                assert least.startswith(statistics.min)
                assert statistics.max >= greatest
                assert max(len(statistics.min_raw), len(statistics.max_raw)) <= 65
            else:
                assert (statistics.min, statistics.max) == (least, greatest)


def test_awkward_bounds_hide_no_rows(tool, path, duck):
    columns = {
        "zero": pa.array([0.0, 0.0]),
        "negative_zero": pa.array([-0.0, -0.0], pa.float32()),
        "nan": pa.array([1.0, math.nan]),
        "highest_bytes": pa.array([b"", b"\xff" * 100]),
        "highest_text": pa.array(["", "\U0010ffff" * 100]),
    }
    tool.write(path, table_of(columns))

    for chunk in chunks(path)[:2]:
        assert (str(chunk.statistics.min), str(chunk.statistics.max)) == ("-0.0", "0.0")
    for chunk in chunks(path)[2:]:
        assert not chunk.statistics.has_min_max
        assert not chunk.has_column_index
    assert len(duck.read_parquet(str(path)).filter("nan > 2")) == 1


def test_parquet_java_agrees_with_our_page_indexes(tool, path, spark):
    count = 4000
    rng = random.Random(1)
    columns = {
        "id": range(count),
        "falling": [None if 1000 < row < 3000 else -row for row in range(count)],
        "shuffled": [rng.choice([None, rng.randrange(-(10**9), 10**9)]) for _ in range(count)],
    }
    tool.write(path, table_of({name: pa.array(each) for name, each in columns.items()}), 120_000)
    java = spark._jvm.org.apache
    file = java.parquet.hadoop.util.HadoopInputFile.fromPath(
        java.hadoop.fs.Path(str(path)), java.hadoop.conf.Configuration()
    )
    reader = java.parquet.hadoop.ParquetFileReader.open(file)
    [group] = reader.getRowGroups()

    orders = []
    for chunk, values in zip(group.getColumns(), columns.values(), strict=True):
        offsets, index = reader.readOffsetIndex(chunk), reader.readColumnIndex(chunk)
        starts = [offsets.getFirstRowIndex(page) for page in range(offsets.getPageCount())]
        assert len(starts) > 3
        for page, (start, end) in enumerate(itertools.pairwise([*starts, count])):
            present = [value for value in values[start:end] if value is not None]
            assert index.getNullCounts()[page] == end - start - len(present)
            assert index.getNullPages()[page] == (not present)
            for bounds, choose in (index.getMinValues(), min), (index.getMaxValues(), max):
                stored = java.parquet.io.api.Binary.fromConstantByteBuffer(bounds[page]).getBytes()
                assert stored == (struct.pack("<q", choose(present)) if present else b"")
        orders.append(index.getBoundaryOrder().name())
    reader.close()
    assert orders == ["ASCENDING", "DESCENDING", "UNORDERED"]


def test_spark_finds_rows_through_our_page_indexes(tool, path, spark):
    table = sample_table(3000, without=NOT_IN_SPARK)
    tool.write(path, table, SMALL_MEMORY)
    frame = spark.read.parquet(str(path))

    assert_same(held(frame.toArrow().sort_by("id")), held(table))
    for name in "id", "a_int", "a_float", "a_decimal194", "a_date", "a_string", "a_binary":
        for wanted in pc.min_max(table[name]).values():
            found = frame.filter(frame[name] == wanted.as_py()).toArrow().sort_by("id")
            assert_same(held(found), held(table.filter(pc.field(name) == wanted)))


def test_iceberg_java_reads_dictionaries_that_give_way_to_plain_pages(tool, tmp_path, spark):
    table = sample_table(6000, without=NOT_IN_SPARK, lists=False)
    (tmp_path / "files").mkdir()
    tool.write(tmp_path / "files" / "file.parquet", table, 1 << 20)
    catalog = hadoop_catalog(spark, tmp_path / "warehouse")
    spark.read.parquet(str(tmp_path / "files")).limit(0).writeTo(f"{catalog}.db.t").create()
    spark.sql(f"call {catalog}.system.add_files('db.t', '`parquet`.`{tmp_path}/files`')")

    assert_same(held(spark.table(f"{catalog}.db.t").toArrow().sort_by("id")), held(table))


def ways_to_write():
    """Every combination. The quick ones have each encoding and each codec in both versions."""
    for (i, encoding), version, (j, codec) in itertools.product(
        enumerate(ENCODINGS), ["1.0", "2.0"], enumerate(CODECS)
    ):
        yield (pytest.param if i % 3 == j % 3 else variant)(encoding, version, codec)


@pytest.mark.sanitize
@pytest.mark.parametrize(("encoding", "version", "codec"), list(ways_to_write()))
def test_we_read_what_pyarrow_writes(tool, path, encoding, version, codec):
    table = sample_table(400)
    options = {"store_decimal_as_integer": codec in ("none", "gzip", "lz4")}
    pq.write_table(table, path, **options)
    if encoding != "RLE_DICTIONARY":
        options["use_dictionary"] = False
        options["column_encoding"] = {
            column.path: encoding if column.physical_type in ENCODINGS[encoding] else "PLAIN"
            for column in pq.ParquetFile(path).schema
        }
    pq.write_table(
        table,
        path,
        compression=codec,
        data_page_version=version,
        row_group_size=350,
        max_rows_per_page=140,
        write_batch_size=70,
        dictionary_pagesize_limit=200,
        write_page_checksum=True,
        write_page_index=codec in ("none", "snappy", "zstd"),
        **options,
    )

    assert encoding in encodings(path)
    tool.assert_reads(path, table)


def test_we_read_the_first_format_version_and_required_columns(tool, path):
    element = pa.field("element", pa.int32(), nullable=False)
    table = table_of({"id": pa.array([[1, 2], [], [3]] * 20, pa.list_(pa.int32()))})
    strict = pa.schema([table.schema[0].with_type(pa.list_(element))])
    pq.write_table(table.cast(strict), path, version="1.0", use_compliant_nested_type=False)

    assert "PLAIN_DICTIONARY" in encodings(path)
    tool.assert_reads(path, table)


def test_we_promote_narrower_types_and_convert_units(tool, path):
    micros, time = pa.timestamp("us"), pa.time64("us")
    pairs = [
        (pa.array([-128, 127], pa.int8()), pa.array([-128, 127], pa.int32())),
        (pa.array([-(2**31), None], pa.int32()), pa.array([-(2**31), None])),
        (pa.array([2**32 - 1, 0], pa.uint32()), pa.array([2**32 - 1, 0])),
        (pa.array([0.5, -math.inf], pa.float32()), pa.array([0.5, -math.inf])),
        (pa.array([-3, 4], pa.decimal128(4, 2)), pa.array([-3, 4], pa.decimal128(9, 2))),
        (pa.array([-3, 4], pa.decimal128(9, 4)), pa.array([-3, 4], pa.decimal128(19, 4))),
        (pa.array([-1, 2], pa.timestamp("ms")), pa.array([-1000, 2000], micros)),
        (pa.array([-1, 2999], pa.timestamp("ns")), pa.array([-1, 2], micros)),
        (pa.array([1, 86_399_999], pa.time32("ms")), pa.array([1000, 86_399_999_000], time)),
        (pa.array([999, 1000], pa.time64("ns")), pa.array([0, 1], time)),
    ]
    stored, wanted = (table_of({f"c{i}": p[side] for i, p in enumerate(pairs)}) for side in (0, 1))

    for options in {}, {"store_decimal_as_integer": True, "use_deprecated_int96_timestamps": True}:
        pq.write_table(stored, path, **options)
        tool.assert_reads(path, wanted)


def test_we_skip_nested_columns_that_are_not_asked_for(tool, path):
    columns = {
        "record": pa.array([{"a": 1, "b": [{"c": "x", "d": 2}]}, None]),
        "id": pa.array([1, 2]),
        "pairs": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int32())),
        "grid": pa.array([[[1], [2]], None]),
        "text": pa.array(["a", None]),
    }
    table = table_of(columns)
    pq.write_table(table, path)

    tool.assert_reads(path, table.select(["text", "id"]))
    for name in "record", "pairs", "grid":
        with pytest.raises(RefusedError, match="cannot be read as list<long>"):
            tool.read(path, [table.schema.field(name).with_type(pa.list_(pa.int64()))])


@pytest.mark.sanitize
def test_nested_columns_go_to_pyarrow_and_duckdb_and_come_back(tool, path, tmp_path, duck):
    table, copy = nested_table(600), tmp_path / "copy.parquet"
    tool.write(path, table, 150_000)

    numbered = pq.read_table(path, page_checksum_verification=True)
    assert numbered.equals(table)
    assert pq.read_metadata(path).num_row_groups > 1
    assert_same(held(duck.read_parquet(str(path)).to_arrow_table()), held(table))
    for version, has_index in ("1.0", False), ("2.0", True):
        options = {"data_page_version": version, "write_page_index": has_index}
        pq.write_table(numbered, copy, 250, data_page_size=200, write_batch_size=30, **options)
        tool.assert_reads(copy, table)


def test_we_read_members_and_elements_that_are_required(tool, path):
    def parts(nullable):
        numbers = pa.list_(field("element", pa.int32(), 1003, nullable))
        return pa.list_(field("element", pa.struct([field("a", numbers, 1002, nullable)]), 1001))

    rows = [None, [], [None], [{"a": []}, None, {"a": [1, 2]}]]
    pq.write_table(pa.table([rows], pa.schema([field("parts", parts(False), 1)])), path)

    tool.assert_reads(path, pa.table([rows], pa.schema([field("parts", parts(True), 1)])))


def test_we_read_empty_files_and_row_groups(tool, path):
    table = sample_table(10)
    pq.write_table(table.slice(0, 0), path)
    tool.assert_reads(path, table.slice(0, 0))

    with pq.ParquetWriter(path, table.schema) as writer:
        for part in table.slice(0, 0), table.slice(0, 4), table.slice(0, 0), table.slice(4):
            writer.write_table(part)
    assert pq.read_metadata(path).num_row_groups == 4
    tool.assert_reads(path, table)


@pytest.mark.parametrize("has_index", [True, False])
def test_taking_a_row_reads_a_small_part_of_the_file(tool, path, has_index):
    rng = random.Random(1)
    table = table_of({"noise": pa.array([rng.randbytes(2000) for _ in range(2000)])})
    options = {"data_page_size": 100_000, "write_batch_size": 10, "use_dictionary": False}
    pq.write_table(table, path, write_page_index=has_index, **options)

    assert tool.read(path, table.schema, take=[1990]) == held(table.slice(1990, 1))
    assert tool.bytes_read < path.stat().st_size / 10


def test_we_refuse_a_file_without_field_ids(tool, path):
    pq.write_table(pa.table({"text": ["a"]}), path)

    with pytest.raises(RefusedError, match="no field ids\nrewrite it"):
        tool.read(path, table_of({"text": pa.array(["a"])}).schema)


@pytest.mark.parametrize("plaintext_footer", [True, False])
def test_we_refuse_encrypted_files(tool, path, plaintext_footer):
    table = table_of({"text": pa.array(["a"])})
    keys = pqe.create_encryption_properties(b"k" * 16, plaintext_footer=plaintext_footer)
    pq.write_table(table, path, encryption_properties=keys)

    with pytest.raises(RefusedError, match=r"is encrypted.*\nrewrite"):
        tool.read(path, table.schema)


@pytest.mark.sanitize
@pytest.mark.parametrize("codec", ["snappy", "zstd", "lz4"])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_we_read_what_duckdb_writes(tool, path, duck, sample, version, codec):
    ids = ", ".join(f"{field.name}: {field_id(field)}" for field in sample.schema)
    options = f"field_ids {{{ids}}}, parquet_version {version}, compression {codec}"
    duck.register("source", sample)
    duck.execute(f"copy source to '{path}' ({options}, dictionary_size_limit 500)")

    assert ("DELTA_BINARY_PACKED" in encodings(path)) == (version == "v2")
    # DuckDB's dictionaries keep only one of the two zeroes, so PyArrow says what the doubles are.
    doubles = ["a_double", "many_double"]
    tool.assert_reads(path, pq.read_table(path, columns=doubles))
    tool.assert_reads(path, sample.drop_columns(doubles))


@pytest.mark.parametrize(
    ("version", "codec", "is_legacy"),
    [("v1", "snappy", False), ("v2", "zstd", False), ("v1", "lz4", True), ("v2", "gzip", True)],
)
def test_we_read_what_spark_writes(tool, path, tmp_path, spark, version, codec, is_legacy):
    table = sample_table(3000, without=NOT_IN_SPARK)
    pq.write_table(table, path)
    frame = spark.read.parquet(str(path))
    columns = [
        frame[field.name].alias(field.name, metadata={"parquet.field.id": field_id(field)})
        for field in table.schema
    ]
    options = {"parquet.writer.version": version, "parquet.page.row.count.limit": 400}
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", is_legacy)
    try:
        writer = frame.select(columns).coalesce(1).write.options(**options)
        writer.parquet(str(tmp_path / "out"), compression=codec)
    finally:
        spark.conf.unset("spark.sql.parquet.writeLegacyFormat")
    [written] = (tmp_path / "out").glob("*.parquet")

    assert "INT96" in {chunk.physical_type for chunk in chunks(written)}
    assert ("DELTA_BINARY_PACKED" in encodings(written)) == (version == "v2")
    tool.assert_reads(written, table)


@pytest.mark.variant
def test_spark_finds_nested_rows_through_our_page_indexes(tool, path, spark):
    table = nested_table(600)
    tool.write(path, table, 400_000)
    frame = spark.read.parquet(str(path))

    assert_same(held(frame.toArrow().sort_by("id")), held(table))
    assert_same(held(frame.filter("id = 333").toArrow()), held(table.slice(333, 1)))
    small = table.filter(pc.field("record", "inner", "int") < 0)
    assert_same(held(frame.filter("record.inner.int < 0").toArrow().sort_by("id")), held(small))
