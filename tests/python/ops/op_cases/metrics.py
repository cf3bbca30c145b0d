import numpy as np
from op_suite import case, floats, ints, reference


@reference("accuracy")
def accuracy(Out, Indices, Label):
    correct = sum(label in guesses for label, guesses in zip(Label.ravel(), Indices))
    return {
        "Accuracy": np.float32(correct / max(len(Label), 1)),
        "Correct": np.int32(correct),
        "Total": np.int32(len(Label)),
    }


def score(guesses, label):
    return case("accuracy", Out=floats(*guesses.shape), Indices=guesses, Label=label)


score(ints(37, 1, high=3), ints(37, 1, high=3))
score(ints(37, 3, high=5), ints(37, high=5, dtype=np.int32))
score(ints(0, 1), ints(0, 1))
score(ints(2, 1), np.array([[1], [-2]])).raises(ValueError, "label -2 in row 1")
score(ints(4, 1), ints(3, 1)).raises(ValueError, r"\[3, 1\].*4 samples")
score(ints(4, 1), floats(4, 1)).raises(TypeError, "Label")
