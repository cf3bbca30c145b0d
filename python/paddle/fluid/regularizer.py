"""Weight decay."""


class WeightDecayRegularizer:
    """The base of all regularizers."""
