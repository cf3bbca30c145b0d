"""The parts of Fluid's API that it called experimental."""
