"""Each format of table, read into numbered lines of cells or numbered records."""

import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from dayshift.errors import InputError, Problem, suggest
from dayshift.inputs.files import MAX_DEPTH, too_deep

MAX_ROWS = 2_000_000
MAX_VALUES = 50_000_000
MAX_UNPACKED_BYTES = 1_000_000_000

Record = tuple[int, dict[str, Any]]
SplitError = csv.Error

_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")


class Line(NamedTuple):
    number: int
    cells: list[str]


def limit_size(rows: int, columns: int, file: str) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_VALUES:
        message = f"larger than the limit of {MAX_ROWS:,} rows or {MAX_VALUES:,} values."
        raise InputError(Problem(message, "Split it.", file))


def split_lines(text: str, separator: str, strict: bool = False, quotes: bool = True) -> Iterator[Line]:
    """The rows that hold something. A `SplitError` has the number of the line as its last argument."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
    )
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Line(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise SplitError(str(error), start) from None


def separated(text: str, separator: str, file: str) -> list[Line]:
    if "\0" in text:
        raise InputError(Problem("not a text file.", "Save it as CSV in UTF-8.", file))
    lines = []
    try:
        for line in split_lines(text, separator, strict=True):
            lines.append(line)
            limit_size(len(lines), 1, file)
    except SplitError as error:
        if separator == "\t":  # many programs write tabs between values and never quote them
            return list(split_lines(text, separator, quotes=False))
        fix = 'Close the quote, and double any quote inside a value: "a ""quoted"" word".'
        raise InputError(
            Problem("a quoted value does not end properly.", fix, file, error.args[-1])
        ) from None
    return lines


def sheets(data: bytes, file: str, name: str | None) -> list[list[Line]]:
    """The named sheet, or else every visible one."""
    import fastexcel

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _limit_unpacked(sum(member.file_size for member in archive.infolist()), file)
        book = fastexcel.read_excel(data)
        names = [known for known in book.sheet_names if name is None or known.casefold() == name.casefold()]
        if not names:
            raise InputError(Problem(f"there is no sheet '{name}'.", suggest(name, book.sheet_names), file))
        visible = [known for known in names if name or book.load_sheet(known, n_rows=0).visible == "visible"]
        return [_sheet_lines(book, known, file) for known in visible]
    except (zipfile.BadZipFile, fastexcel.FastExcelError):
        fix = "Save it again as .xlsx, without a password."
        raise InputError(Problem("not a workbook that can be read.", fix, file)) from None


def _sheet_lines(book: Any, name: str, file: str) -> list[Line]:
    def rows(dtype: str) -> Iterator[tuple[Any, ...]]:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)
        limit_size(sheet.height, sheet.width, file)
        return zip(*(column.to_pylist() for column in sheet.to_arrow().columns), strict=True)

    cells = (list(map(_sheet_text, *row)) for row in zip(rows("string"), rows("float"), strict=True))
    return [Line(number, row) for number, row in enumerate(cells, 1) if "".join(row).strip()]


def _sheet_text(text: str | None, number: float | None) -> str:
    text = text or ""
    # The library's text for a number stops at nine decimals. A spreadsheet shows fifteen digits.
    if number is not None and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) and float(text) != number:
        return f"{number:.15g}"
    return re.sub(r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1", text)  # a date is stored as its midnight


def parquet_records(data: bytes, file: str) -> list[Record]:
    import pyarrow
    import pyarrow.parquet

    try:
        source = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        about = source.metadata
        limit_size(about.num_rows, about.num_columns, file)
        _limit_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)), file)
        records = source.read().to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError):
        raise InputError(Problem("not a Parquet file that can be read.", "Write it again.", file)) from None
    return [(number, _values(record, file, number)) for number, record in enumerate(records, 1)]


def _limit_unpacked(size: int, file: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        message = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e6:g} MB."
        raise InputError(Problem(message, "Split it.", file))


class _TypedNumber(float):
    """A JSON number that remembers how it was typed: `1.50` is not `1.5` to an exact match."""

    def __init__(self, text: str) -> None:
        self.text = text


def json_records(text: str, file: str) -> list[Record]:
    """Objects one after another, in a list, or in the only list of objects that a lone object holds."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        found = list(_json_values(text, 0, file))
        if len(found) == 1 and (start := _list_start(text, found[0][1])):
            found = list(_json_values(text, start, file))
    except json.JSONDecodeError as error:
        fix = "Look for a missing or extra comma, quote or bracket."
        raise InputError(Problem(f"not valid JSON: {error.msg}.", fix, file, error.lineno)) from None
    except RecursionError:
        raise too_deep(file) from None
    except ValueError:
        raise InputError(Problem("a number has too many digits.", "Put it in quotes.", file)) from None
    for line, value in found:
        if not isinstance(value, dict):
            fix = 'Write each row as {"column": "value", …}.'
            raise InputError(Problem("this row is not a JSON object.", fix, file, line))
    return [(line, _values(record, file, line)) for line, record in found]


def _json_values(text: str, start: int, file: str) -> Iterator[tuple[int, Any]]:
    """Values with their lines: from 0 to the end of the text, or from `start` to the end of that list."""
    line, counted, position, count = 1, 0, start, 0

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            raise InputError(Problem("an object has the same key twice.", "Keep one of the two.", file, line))
        return record

    decoder = json.JSONDecoder(parse_float=_TypedNumber, object_pairs_hook=unique)
    while True:
        if gap := _BETWEEN_RECORDS.match(text, position):
            position = gap.end()
        if position == len(text) or (start and text[position] == "]"):
            return
        line, counted = line + text.count("\n", counted, position), position
        value, position = decoder.raw_decode(text, position)
        limit_size(count := count + 1, 1, file)
        yield line, value


def _list_start(text: str, value: Any) -> int | None:
    """Where the rows begin, if `value` is a list of rows or a wrapper around one."""
    if isinstance(value, list):
        return text.index("[") + 1
    if not isinstance(value, dict):
        return None
    keys = [key for key, held in value.items() if isinstance(held, list) and held and _is_row(held[0])]
    if len(keys) != 1:
        return None
    opening = re.search(re.escape(json.dumps(keys[0], ensure_ascii=False)) + r"\s*:\s*\[", text)
    return opening.end() if opening else None


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() != {"role", "content"}  # that is a conversation


def _values(record: dict[str, Any], file: str, line: int) -> dict[str, Any]:
    level = [value for value in record.values() if isinstance(value, list | dict)]
    for _ in range(MAX_DEPTH):
        if not level:
            return {key: _value(value) for key, value in record.items()}
        inside = (item for held in level for item in (held.values() if isinstance(held, dict) else held))
        level = [item for item in inside if isinstance(item, list | dict)]
    raise too_deep(file, line)


def _value(value: Any) -> Any:
    if isinstance(value, str):
        # Half of a surrogate pair is valid in JSON, but cannot be stored or sent.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, _TypedNumber):
        return value.text
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list | dict):
        as_json = json.dumps(value, ensure_ascii=False, default=lambda item: str(_value(item)))
        return json.loads(_value(as_json))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
