"""Has PyIceberg write rows to a mirror, as no one should."""

import pyarrow as pa
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.table import CommitTableResponse, Table
from pyiceberg.table.update import update_table_metadata


class _FolderCatalog(NoopCatalog):
    """Commits to one table of a FolderLake. PyIceberg has no Hadoop catalog."""

    def __init__(self, table):
        super().__init__("folder")
        self._folder = table.metadata_file.parent
        self._version = table.version

    def commit_table(self, table, requirements, updates):
        metadata = update_table_metadata(table.metadata, updates)
        self._version += 1
        file = self._folder / f"v{self._version}.metadata.json"
        file.write_text(metadata.model_dump_json())
        (self._folder / "version-hint.text").write_text(str(self._version))
        return CommitTableResponse(metadata=metadata, metadata_location=str(file))


def open_for_writing(mirror, name):
    found = mirror.lake.table(name)
    read = mirror.lake.open_in_pyiceberg(found)
    return Table(read.name(), read.metadata, read.metadata_location, read.io, _FolderCatalog(found))


def lose(mirror, name, condition):
    open_for_writing(mirror, name).delete(condition)


def double(mirror, name, condition):
    table = open_for_writing(mirror, name)
    table.append(table.scan(condition).to_arrow())


def with_values(rows, **values):
    for column, value in values.items():
        field = rows.schema.field(column)
        filled = pa.array([value] * len(rows), field.type)
        rows = rows.set_column(rows.schema.get_field_index(column), field, filled)
    return rows


def alter(mirror, name, condition, **values):
    table = open_for_writing(mirror, name)
    table.overwrite(with_values(table.scan(condition).to_arrow(), **values), condition)


def invent(mirror, name, **values):
    """Add a row that is like the first, but for these values."""
    table = open_for_writing(mirror, name)
    table.append(with_values(table.scan(limit=1).to_arrow(), **values))
