"""Saving and loading variables, checkpoints and models; and the loaders and reader decorators."""

from paddle.batch import batch
from paddle.fluid.io.checkpoints import load, load_program_state, save, set_program_state
from paddle.fluid.io.inference_models import (
    append_fetch_ops,
    get_inference_program,
    load_inference_model,
    prepend_feed_ops,
    save_inference_model,
)
from paddle.fluid.io.scope_values import get_parameter_value, get_parameter_value_by_name
from paddle.fluid.io.selection import (
    get_program_parameter,
    get_program_persistable_vars,
    is_belong_to_optimizer,
    is_parameter,
    is_persistable,
)
from paddle.fluid.io.variables import (
    load_params,
    load_persistables,
    load_vars,
    save_params,
    save_persistables,
    save_vars,
)
from paddle.fluid.reader import DataLoader, PyReader
from paddle.reader import (
    ComposeNotAligned,
    buffered,
    cache,
    chain,
    compose,
    firstn,
    map_readers,
    multiprocess_reader,
    shuffle,
    xmap_readers,
)

__all__ = [
    "ComposeNotAligned",
    "DataLoader",
    "PyReader",
    "append_fetch_ops",
    "batch",
    "buffered",
    "cache",
    "chain",
    "compose",
    "firstn",
    "get_inference_program",
    "get_parameter_value",
    "get_parameter_value_by_name",
    "get_program_parameter",
    "get_program_persistable_vars",
    "is_belong_to_optimizer",
    "is_parameter",
    "is_persistable",
    "load",
    "load_inference_model",
    "load_params",
    "load_persistables",
    "load_program_state",
    "load_vars",
    "map_readers",
    "multiprocess_reader",
    "prepend_feed_ops",
    "save",
    "save_inference_model",
    "save_params",
    "save_persistables",
    "save_vars",
    "set_program_state",
    "shuffle",
    "xmap_readers",
]
