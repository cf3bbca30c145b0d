"""The search of examples/transformer, as it is."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples" / "transformer"))

from model import Transformer
from paddle import fluid
from search import BeamSearch
from search_task import BEAM_SIZE, MODEL, STEPS, Search, sources, weights


def executor() -> Search:
    sizes = MODEL.layers, MODEL.width, MODEL.heads, 4 * MODEL.width
    model = Transformer(MODEL.words, MODEL.words, *sizes, MODEL.dropout)
    search = BeamSearch(model, BEAM_SIZE, fluid.CPUPlace())
    fluid.set_program_state(search.program, weights())
    batch = sources()
    return lambda: [[ids for ids, _ in hypotheses] for hypotheses in search(batch, STEPS)]
