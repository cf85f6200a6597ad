"""The rows of a Parquet file, as values that JSON can hold."""

import base64
import datetime
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

from indexer.files.kinds import Kind, explaining_damage
from indexer.files.limits import MEGABYTE, too_large, unpacked_limit

_MOST_ROWS_AT_ONCE = 1000
_LARGEST_BATCH = 32 * MEGABYTE
_BYTES_PER_VALUE = 8


def read_parquet(path: str, content: IO[bytes]) -> Iterator[dict[str, Any]]:
    limit = room = unpacked_limit(path)
    with explaining_damage(path, Kind.PARQUET.value):
        from pyarrow.parquet import ParquetFile  # type: ignore[import-untyped]

        file = ParquetFile(content, pre_buffer=False)
        for group in range(file.num_row_groups):
            size = _unpacked_size(file.metadata.row_group(group))
            if size > room:
                raise too_large(path, limit)
            # At worst, every row repeats one value that fills the group.
            rows = max(1, min(_LARGEST_BATCH // (size + 1), _MOST_ROWS_AT_ONCE))
            for batch in file.iter_batches(rows, row_groups=[group], use_threads=False):
                columns = list(map(_decoded, batch.columns))
                if (room := room - sum(column.nbytes for column in columns)) < 0:
                    raise too_large(path, limit)
                values = (column.to_pylist(maps_as_pydicts="lossy") for column in columns)
                for row in zip(*values, strict=True):
                    yield dict(zip(batch.schema.names, map(_plain, row), strict=True))


def _unpacked_size(group: Any) -> int:
    """A run of equal values is stored once, but takes room for each."""
    columns = map(group.column, range(group.num_columns))
    return sum(max(c.total_uncompressed_size, c.num_values * _BYTES_PER_VALUE) for c in columns)


def _decoded(column: Any) -> Any:
    import pyarrow  # type: ignore[import-untyped]

    if pyarrow.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if pyarrow.types.is_timestamp(column.type):  # Python's times have no nanoseconds
        return column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return column


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | Decimal):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, bytes):
        try:
            return value.decode()  # older writers do not mark their strings as such
        except UnicodeDecodeError:
            return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
