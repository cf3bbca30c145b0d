"""Showing a program: as lines of pseudo-code, or as a picture."""

from paddle.fluid.debugger.listing import pprint_block_codes, pprint_program_codes
from paddle.fluid.debugger.pictures import draw_block_graphviz, draw_programs

__all__ = ["draw_block_graphviz", "draw_programs", "pprint_block_codes", "pprint_program_codes"]
