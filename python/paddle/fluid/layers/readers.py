"""The oldest form of loader, whose variables come from `read_file`."""

from collections.abc import Sequence

from paddle.fluid import unique_name
from paddle.fluid.framework import DTypeLike, Program, Variable, default_main_program, program_guard
from paddle.fluid.layers.data import data
from paddle.fluid.reader import PyReader

__all__ = ["create_py_reader_by_data", "double_buffer", "py_reader", "read_file"]


class NamedReader(PyReader):
    """What `py_reader` returns: a loader that is not iterable."""

    name: str
    decorate_paddle_reader = PyReader.decorate_sample_list_generator
    decorate_tensor_provider = PyReader.decorate_batch_generator


def py_reader(
    capacity: int,
    shapes: Sequence[Sequence[int | None]],
    dtypes: Sequence[DTypeLike],
    lod_levels: Sequence[int] | None = None,
    name: str | None = None,
    use_double_buffer: bool = True,
) -> NamedReader:
    """A loader of fields with these shapes, batch size included. `read_file` gives them."""
    if lod_levels is None:
        lod_levels = [0] * len(shapes)
    if not len(shapes) == len(dtypes) == len(lod_levels):
        raise ValueError(
            f"py_reader needs a shape, dtype and LoD level for each field, but got {len(shapes)} "
            f"shapes, {len(dtypes)} dtypes and {len(lod_levels)} levels."
        )
    reader_name = _reader_name(name, use_double_buffer)
    with program_guard(Program()):  # The caller's program reads nothing until `read_file`.
        fields = [
            data(f"{reader_name}[{index}]", shape, False, dtype, lod_level)
            for index, (shape, dtype, lod_level) in enumerate(zip(shapes, dtypes, lod_levels))
        ]
        reader = NamedReader(fields, capacity, iterable=False)
    reader.name = reader_name
    return reader


def create_py_reader_by_data(
    capacity: int,
    feed_list: Sequence[Variable],
    name: str | None = None,
    use_double_buffer: bool = True,
) -> NamedReader:
    """A `py_reader` with fields like these variables. `read_file` still makes new ones."""
    shapes = [var.shape for var in feed_list]
    dtypes = [var.dtype for var in feed_list]
    lod_levels = [var.lod_level for var in feed_list]
    return py_reader(capacity, shapes, dtypes, lod_levels, name, use_double_buffer)


def read_file(reader: NamedReader) -> Variable | list[Variable]:
    """Variables that take the reader's next batch on each run: a list, unless there is only one."""
    feeder = _checked(reader)._feeder
    prefix = unique_name.generate("read_file")
    fields = zip(feeder.feed_shapes, feeder.feed_dtypes, feeder.feed_lod_level)
    variables = [
        data(unique_name.generate(f"{prefix}.tmp"), shape, False, dtype, lod_level)
        for shape, dtype, lod_level in fields
    ]
    default_main_program()._read_from(reader.queue, [var.name for var in variables])
    return variables[0] if len(variables) == 1 else variables


def double_buffer(
    reader: NamedReader, place: object = None, name: str | None = None
) -> NamedReader:
    """Returns `reader`, which prefetches already."""
    return _checked(reader)


def _checked(reader: object) -> NamedReader:
    if not isinstance(reader, NamedReader):
        raise TypeError(f"reader must come from layers.py_reader, but is {type(reader).__name__}.")
    return reader


def _reader_name(name: str | None, use_double_buffer: bool) -> str:
    if name is not None:
        return f"{name}_double_buffer" if use_double_buffer else f"{name}_reader"
    plain, buffered = map(unique_name.generate, ("create_py_reader", "double_buffer"))
    return buffered if use_double_buffer else plain
