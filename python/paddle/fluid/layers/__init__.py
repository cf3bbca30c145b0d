"""The functions that add operators to a program, gathered from one module per subject."""
