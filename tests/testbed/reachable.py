"""Which files a table's metadata reaches, as PyIceberg's Avro reader finds them."""

import re

from pyiceberg.io import load_file_io
from pyiceberg.manifest import read_manifest_list

from testbed.lake import FolderLake
from tools.cloud.catalogs import s3_properties


def _plain(location):
    return re.sub("^file:/+", "/", str(location))


def reachable_files(table):
    is_local = isinstance(table.lake, FolderLake)
    io = load_file_io({} if is_local else s3_properties(table.lake.minio.url), table.location)
    lists = [snapshot["manifest-list"] for snapshot in table.snapshots]
    manifests = {
        manifest.manifest_path: manifest
        for location in lists
        for manifest in read_manifest_list(io.new_input(location))
    }
    found = {table.metadata_file, *lists, *manifests}
    for manifest in manifests.values():
        found |= {entry.data_file.file_path for entry in manifest.fetch_manifest_entry(io)}
    found |= {entry["metadata-file"] for entry in table.metadata.get("metadata-log", [])}
    found |= {entry["statistics-path"] for entry in table.metadata.get("statistics", [])}
    if table.lake.has_version_hints:
        found.add(f"{table.location}/metadata/version-hint.text")
    return set(map(_plain, found))


def stored_files(table):
    """Without Hadoop's checksums of those that are there."""
    folder = _plain(table.location) + "/"
    files = {file for file in map(_plain, table.lake.files()) if file.startswith(folder)}
    return files - {re.sub(r"/([^/]*)$", r"/.\1.crc", file) for file in files}


def assert_tidy(lake):
    """Each table's folder holds just the files that it reaches."""
    for table in lake.all_tables():
        assert stored_files(table) == reachable_files(table), table.name
