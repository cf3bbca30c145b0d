import json

import numpy as np
import pytest
from small_networks import NETWORKS, RECORD, train

FLUID = json.loads(RECORD.read_text())


@pytest.mark.parametrize("passes", [True, False], ids=["passes", "no passes"])
@pytest.mark.parametrize("name", NETWORKS)
def test_training_matches_fluid(name, passes, set_flags):
    set_flags(FLAGS_graph_passes=passes)
    result, expected = train(name), FLUID[name]
    assert result["initializers"] == expected["initializers"]
    for key, values in expected["values"].items():
        np.testing.assert_allclose(result["values"][key], values, 1e-5, 1e-5, err_msg=key)
