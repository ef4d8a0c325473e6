"""Getting the form its table: a DataFrame, a bundled data set, a path or an upload."""

import ast
import inspect
import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

import ipywidgets as widgets
import pandas as pd
import traitlets

from ...datasets import DATASETS, load_dataset
from ..messages import OpenQuestion
from ..reading import Source, read_table


class _UploadForColab(widgets.FileUpload):
    """ipywidgets 7's button, made to hear the `value` that version 8's page sends as well.

    Colab's kernel has version 7, but once an explorer has run, its page speaks version 8.
    """

    value = traitlets.Any(()).tag(sync=True, echo_update=False, to_json=lambda *_: [])


def upload_button(**options: object) -> widgets.FileUpload:
    is_old = widgets.__version__.startswith("7.")
    return (_UploadForColab if is_old else widgets.FileUpload)(**options)


def uploaded_file(value: Sequence[Mapping] | Mapping[str, Mapping]) -> io.BytesIO:
    """Open the value of a `FileUpload`, which ipywidgets 7 keys by name."""
    name, upload = (
        next(iter(value.items())) if isinstance(value, Mapping) else (value[0]["name"], value[0])
    )
    file = io.BytesIO(upload["content"])
    file.name = name
    return file


def read_source(source: pd.DataFrame | Source, options: str) -> tuple[str, pd.DataFrame]:
    """Return a name for the table, and the table. `options` is what was typed in "Read with"."""
    if isinstance(source, pd.DataFrame):
        if source.empty or source.columns.has_duplicates:
            raise ValueError("table needs some rows, and a different name for each column.")
        name, table = "Your table", source.infer_objects()
    elif isinstance(source, str) and source in DATASETS:
        name, table = source, load_dataset(source)
    else:
        return str(getattr(source, "name", source)), _read(source, **typed_arguments(options))
    return name, read_again(table, options) if options.strip() else table


def read_again(table: pd.DataFrame, options: str) -> pd.DataFrame:
    """Read a DataFrame as if it were a file, so that "Read with" can mend it too."""
    words = [str(name) for name, dtype in table.dtypes.items() if dtype == "category"]
    arguments = typed_arguments(options)
    typed = arguments.get("text", [])
    words += [*table.attrs.get("text", []), *([typed] if isinstance(typed, str) else typed)]
    file = io.StringIO(table.to_csv(index=False))
    try:
        return _read(file, **arguments | {"text": words, "sep": ",", "decimal": ".", "header": 1})
    except OpenQuestion as question:
        question.given = arguments
        raise


def _read(source: Source, **arguments: Any) -> pd.DataFrame:
    with redirect_stdout(None):  # the form shows the notes itself
        return read_table(source, **arguments)


def typed_arguments(options: str) -> dict:
    """Read keyword arguments for `read_table` as literal values, so that nothing typed is run."""
    try:
        call = ast.parse(f"read_table({options})", mode="eval").body
        if not isinstance(call, ast.Call):
            raise SyntaxError
        arguments: dict[str, Any] = {}
        for keyword in call.keywords:
            name, value = str(keyword.arg), ast.literal_eval(keyword.value)
            both_lists = isinstance(value, list) and isinstance(arguments.get(name), list)
            arguments[name] = arguments[name] + value if both_lists else value
        inspect.signature(read_table).bind("path", *call.args, **arguments)
    except (SyntaxError, ValueError, TypeError):
        raise ValueError(
            "\"Read with\" takes arguments of lu.read_table, as in sep=';', decimal=','. "
            f"It holds: {options[:200]}"
        ) from None
    return arguments
