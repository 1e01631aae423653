"""Under random kills and constant compaction, every table stays a true state of its source."""

import pytest

from testbed.arranging import KINDS, UNPARTITIONED, Arranging, partitionings
from testbed.cloud_lakes import every_catalog
from testbed.model import SEED, run_model

EVERY_SHAPE = [(kind, spec) for kind in KINDS for spec in (UNPARTITIONED, *partitionings(kind))]


@pytest.mark.sanitize
@pytest.mark.threads(soak=True)
def test_a_short_run_from_shape_to_shape(mirror, duckdb, pyiceberg):
    run_model(mirror, SEED, 5, Arranging(mirror, [duckdb, pyiceberg], EVERY_SHAPE, maintains=True))


@pytest.mark.soak
@pytest.mark.parametrize("is_partitioned", [False, True], ids=["whole", "partitioned"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_delete(mirror, all_readers, kind, is_partitioned):
    shape = (kind, partitionings(kind)[0] if is_partitioned else UNPARTITIONED)

    run_model(mirror, SEED + 2, 15, Arranging(mirror, all_readers, [shape]))


@pytest.mark.soak
@pytest.mark.parametrize("run", range(1, 4))
def test_from_shape_to_shape_beside_maintain(mirror, all_readers, run):
    # A table never leaves format 3, so one run keeps it in format 2.
    shapes = [shape for shape in EVERY_SHAPE if run > 1 or shape[0] != "vector"]

    run_model(mirror, SEED + 10 * run, 40, Arranging(mirror, all_readers, shapes, maintains=True))


@pytest.mark.soak
@every_catalog
def test_from_shape_to_shape_in_each_catalog(mirror, all_readers):
    run_model(mirror, SEED + 4, 10, Arranging(mirror, all_readers, EVERY_SHAPE, maintains=True))
