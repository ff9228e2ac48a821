"""Text with a separator between its cells, as rows or as columns."""

import csv
import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .._utils.errors import OptionError
from .._utils.parameters import BOOLEAN, NONE, Rule, check_parameters, instance, integer
from .cells import SPREADSHEET_ERROR, matches
from .separator import find_separator

#: The form of a file is found from so many of its first rows.
HEAD_ROWS = 1000


def _is_separator(sep: Any) -> bool:
    return isinstance(sep, str) and bool(re.fullmatch(r'[^"\r\n]|[:|;]+', sep))


_RULES = {
    "sep": Rule('the characters between cells, or " "', _is_separator) | NONE,
    "comments": instance("the characters that start a comment", str) | BOOLEAN | NONE,
    "skip_lines": integer(0),
}


class Row(NamedTuple):
    """A row of a file."""

    #: The number of the line on which it starts, from 1.
    line: int
    #: Its cells, up to the last one that is filled.
    cells: list[str]
    #: How many cells were written, the empty ones at the end included.
    n_written: int


class DelimitedText:
    """The UTF-8 content of a file, and how its lines split into cells.

    `sep`, `comments` and `skip_lines` are as for `read_edgelist`. If `verbatim`, quotes
    and padding are a part of the cells, as in word2vec's format.
    """

    def __init__(
        self,
        path: object,
        content: bytes,
        sep: str | None = None,
        comments: str | bool | None = False,
        skip_lines: int = 0,
        verbatim: bool = False,
    ) -> None:
        check_parameters(locals(), _RULES)
        self.path, self.content, self._verbatim = path, content, verbatim
        self.first_line = skip_lines + 1
        self._marks = "" if comments is False else "#%"
        if isinstance(comments, str):
            self._marks = comments

        if sep is None:
            lines = map(bytes.decode, self._stream(self.first_line))
            filled = (x for x in lines if x.strip() and not self._is_comment(x))
            sep = find_separator(path, list(islice(filled, HEAD_ROWS)))
        # The parsers take a single byte as the separator.
        if len(sep.encode()) > 1:
            self.content, sep = content.replace(sep.encode(), b"\t"), "\t"
        elif sep == " ":
            self.content = _with_single_spaces(content)
        self.sep = sep

        # A TSV is written with quotes or without, and only one reading may fit.
        is_standard = verbatim or _has_standard_quotes(self.content, sep)
        plain = verbatim or (sep == "\t" and not is_standard)
        self._has_stray_quotes = not (is_standard or plain)
        self._quoting: Any = csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL
        self.head = list(islice(self.rows(self.first_line), HEAD_ROWS))

    def rows(self, start: int) -> Iterator[Row]:
        """Yield the rows from line `start` on, without empty ones and comments."""
        lines, number = map(bytes.decode, self._stream(start)), start
        for line in lines:
            if self._is_comment(line):
                number += 1
                continue
            # A quoted cell may go on in the next lines.
            reader = self._reader(chain([line], lines), strict=True)
            try:
                written = next(reader)
            except csv.Error:
                problem = "a quote is left open, or a cell is huge."
                raise self.error(number, problem) from None
            cells = self._trimmed(written)
            if cells:
                yield Row(number, cells, len(cells if self.sep == " " else written))
            number += reader.line_num

    def split(self, line: str) -> list[str]:
        """Return the cells of a single line, such as a comment."""
        return self._trimmed(next(self._reader(iter([line[:10_000]]), strict=False)))

    def comments(self) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line that is taken for a comment."""
        last = max((self.content.rfind(m.encode()) for m in self._marks), default=-1)
        stream, number = self._stream(self.first_line), self.first_line
        while stream.tell() <= last:
            line = stream.readline().decode()
            if self._is_comment(line):
                yield number, line.strip()
            number += 1

    def columns(self, start: int, width: int) -> list[pa.ChunkedArray]:
        """Return the cells from line `start` on, as text. An empty cell is null."""
        # Arrow is ten times quicker, but reads only rows that are all alike.
        has_comments = any(line > start for line, _ in self.comments())
        if not has_comments and not self._has_stray_quotes:
            with suppress(pa.ArrowInvalid):
                columns = self._parse_with_arrow(start, width)
                if len(columns) == width and self._are_whole(columns):
                    return columns
        rows = (self._padded(row, width) for row in self.rows(start))
        return [pa.chunked_array([x], pa.string()) for x in zip(*rows, strict=True)]

    def _parse_with_arrow(self, start: int, width: int) -> list[pa.ChunkedArray]:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(self.content)[self._stream(start).tell() :],
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=self.sep,
                quote_char=self._quoting != csv.QUOTE_NONE and '"',
                newlines_in_values=b'"' in self.content,
            ),
            pyarrow.csv.ConvertOptions(
                column_types={f"f{at}": pa.string() for at in range(width)},
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        columns = table.columns[:width]
        if not self._verbatim:
            with ThreadPoolExecutor(pa.cpu_count()) as threads:
                columns = list(threads.map(_trimmed_column, columns))
        # Trailing separators make further columns, which are empty.
        return columns + [x for x in table.columns[width:] if x.null_count < len(x)]

    def _are_whole(self, columns: list[pa.ChunkedArray]) -> bool:
        """Whether no row can be empty, and between spaces no cell."""
        has_gaps = [column.null_count > 0 for column in columns]
        return not (any(has_gaps) if self.sep == " " else all(has_gaps))

    def _padded(self, row: Row, width: int) -> list[str | None]:
        # Empty cells at a row's end may be left out, but between spaces nothing would
        # show which are missing. A line without a separator is a note, not a row.
        fewest = width if self.sep == " " else min(width, 2)
        if len(row.cells) > width or row.n_written < fewest:
            raise self.error(
                row.line,
                f"expected {width} cells, got {len(row.cells)}.",
                "Mend the line, or pass {}, or for lists of neighbours {}.",
                "sep",
                ("format", "adjlist"),
            )
        return [cell or None for cell in row.cells] + [None] * (width - len(row.cells))

    def error(self, line: int, problem: str, *remedy: Any) -> OptionError:
        """Return an error that shows the line. `remedy` is as for `OptionError`."""
        text = self._stream(line).readline(400).decode(errors="ignore").rstrip("\n")
        shown = text if len(text) <= 60 else text[:57] + "..."
        return OptionError(f"{self.path}, line {line} ({shown!r}): {problem}", *remedy)

    def _stream(self, line: int) -> io.BytesIO:
        """Return the content as a file, at the start of this line."""
        stream = io.BytesIO(self.content)
        for _ in islice(stream, line - 1):
            pass
        return stream

    def _is_comment(self, line: str) -> bool:
        line = line.lstrip(" ")
        marked = line.startswith(tuple(self._marks))
        return marked and not re.match(SPREADSHEET_ERROR, line)

    def _reader(self, lines: Iterator[str], strict: bool) -> Any:
        return csv.reader(
            lines,
            delimiter=self.sep,
            quoting=self._quoting,
            skipinitialspace=True,
            strict=strict,
        )

    def _trimmed(self, written: list[str]) -> list[str]:
        cells = list(written if self._verbatim else map(str.strip, written))
        while cells and not cells[-1]:
            cells.pop()
        return cells


def _with_single_spaces(content: bytes) -> bytes:
    """Undo aligned columns, which would be read row by row and ten times slower."""
    content = content.replace(b"\t", b" ")
    if b'"' in content or not re.search(rb"\n |  ", content[:10_000]):
        return content
    while b"  " in content:
        content = content.replace(b"  ", b" ")
    return content.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")


def _has_standard_quotes(content: bytes, sep: str) -> bool:
    """Whether each quote that opens a cell is closed where that cell ends.

    Arrow does not check this, and would join the lines between two stray quotes.
    """
    if b'"' not in content:
        return True
    ends = rf"\n\x{ord(sep):02x}"
    padding = "" if sep == " " else " *"
    cell = rf'(?:"(?:[^"]|"")*"|{padding}(?:[^" {ends}][^{ends}]*)?)'
    whole = pa.array([content], pa.large_binary())
    return bool(matches(whole, f"{cell}(?:[{ends}]{cell})*")[0])


def _trimmed_column(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Strip the cells. Chunk by chunk, this needs no second copy of a clean column."""
    chunks = []
    for chunk in cells.chunks:
        trimmed = pc.utf8_trim_whitespace(chunk)
        if trimmed.equals(chunk):
            chunks.append(chunk)
        else:
            chunks.append(pc.if_else(pc.equal(trimmed, ""), None, trimmed))
    return pa.chunked_array(chunks, pa.string())
