"""The fast way through a long table whose rows are all alike: pandas parses it, a block of rows at a time."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from jointwise.io.parsing.cells import top_lines
from jointwise.io.parsing.tables.columns import Columns, TextColumn
from jointwise.io.parsing.text import has_suffix, open_text
from jointwise.io.parsing.totals import statistic_in

_FEWEST_BYTES = 1 << 19  # a smaller table is read sooner than pandas is imported
_CELLS_AT_ONCE = 1 << 20
_CHARACTERS_AT_ONCE = 1 << 16
_MISSING = ["", "-", "nan", "NaN", "NA", "null", "None"]


def read_blocks(
    path: Path, first_line: int, width: int, numeric: Sequence[int], roles: Mapping[str, int]
) -> Columns | None:
    """What `read_columns` makes of the rows from this line on; None if any needs its care, or its message."""
    if has_suffix(path, ".xlsx", ".parquet") or path.stat().st_size < _FEWEST_BYTES:
        return None
    try:
        separator, separators = _separators(path, first_line)
        numbers, texts = _parsed(path, first_line, separator, width, numeric, roles)
    except ValueError:
        return None
    is_blank = np.isnan(numbers).all(axis=1)
    for column in texts.values():
        is_blank &= column.codes == (column.distinct.index("") if "" in column.distinct else -1)
    # pandas fills up short rows and cuts long ones without a word.
    if separators != (width - 1) * len(numbers) or is_blank.any():
        return None
    return Columns(str(path), np.arange(len(numbers)) + first_line, numbers, texts)


def _separators(path: Path, first_line: int) -> tuple[str, int]:
    """The separator, and how often it stands in the rows. ValueError if they are not all plain rows of poses."""
    with open_text(path) as file:
        top, separator = top_lines(file)
        count, foot = 0, ""
        for text in chain(top[first_line - 1 :], iter(partial(file.read, _CHARACTERS_AT_ONCE), "")):
            if '"' in text or "#" in text or "\0" in text or separator == " " or first_line > len(top):
                raise ValueError("it has quotes or comments, or spaces between its cells")
            count += text.count(separator)
            foot = foot[-_CHARACTERS_AT_ONCE:] + text
    if any(statistic_in(map(str.strip, line.split(separator))) for line in foot.splitlines()[-1:]):
        raise ValueError("it may end in totals")
    return separator, count


def _parsed(
    path: Path, first_line: int, separator: str, width: int, numeric: Sequence[int], roles: Mapping[str, int]
) -> tuple[np.ndarray, dict[str, TextColumn]]:
    import pandas as pd

    numbers = []
    texts: dict[str, tuple[list[str], list[np.ndarray]]] = {role: ([], []) for role in roles}
    with open_text(path) as file:
        list(islice(file, first_line - 1))
        for block in pd.read_csv(
            file,
            engine="c",
            sep=separator,
            header=None,
            names=range(width),
            index_col=False,
            usecols=[*numeric, *roles.values()],
            dtype={**dict.fromkeys(roles.values(), object), **dict.fromkeys(numeric, np.float32)},
            na_values=dict.fromkeys(numeric, _MISSING),
            keep_default_na=False,
            skip_blank_lines=False,
            chunksize=1 + _CELLS_AT_ONCE // width,
        ):
            numbers.append(block[list(numeric)].to_numpy(np.float32))
            for role, (cells, codes) in texts.items():
                found, distinct = pd.factorize(block[roles[role]].to_numpy())
                codes.append((found + len(cells)).astype(np.int32))
                cells += map(str.strip, distinct)
    columns = {}
    for role, (cells, codes) in texts.items():
        merged, distinct = pd.factorize(np.array(cells, dtype=object))
        columns[role] = TextColumn(distinct.tolist(), merged.astype(np.int32)[np.concatenate(codes)])
    return np.concatenate(numbers), columns
