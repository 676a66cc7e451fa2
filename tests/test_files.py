import gzip
import tracemalloc

import pytest

from sameshelf.errors import InputError, SameshelfError
from sameshelf.files import MEGABYTE, read_unpacked, written_whole


def test_gzip_is_told_by_content_not_by_name(tmp_path):
    (tmp_path / "feed.csv").write_bytes(gzip.compress(b"id,title"))
    assert read_unpacked(tmp_path / "feed.csv", MEGABYTE) == b"id,title"


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big.gz").write_bytes(gzip.compress(bytes(3 * MEGABYTE)))
    with pytest.raises(InputError, match="limit of 2 MB"):
        read_unpacked(tmp_path / "big.gz", 2 * MEGABYTE)


def test_a_cut_gzip_file_is_refused_not_read_in_part(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"id,title\n" * 1000)[:-6])
    with pytest.raises(InputError, match="cut short"):
        read_unpacked(tmp_path / "cut.gz", MEGABYTE)


def test_damage_anywhere_after_a_gzip_files_header_is_named(tmp_path):
    packed = gzip.compress(b"".join(b"%d,Mug\n" % number for number in range(40)))
    for place in range(10, len(packed)):
        (tmp_path / "damaged.gz").write_bytes(packed[:place] + bytes([packed[place] ^ 0xFF]) + packed[place + 1 :])
        with pytest.raises(InputError, match="damaged or cut short"):
            read_unpacked(tmp_path / "damaged.gz", MEGABYTE)


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("old")
    with pytest.raises(SameshelfError, match="No space left"), written_whole(out) as scratch:
        scratch.write_text("half of the new")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_file_past_the_limit_is_refused_by_its_size_alone(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(300 * MEGABYTE)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_unpacked(tmp_path / "huge.csv", 200 * MEGABYTE)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < MEGABYTE
