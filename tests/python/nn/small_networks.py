"""Small networks that use every neural-network layer, written to run on Fluid 1.8.5 as well.

Running this file with real Fluid's Python records its results in small_networks.json.
"""

import json
import zlib
from pathlib import Path

import numpy as np

from paddle import fluid
from paddle.fluid import layers, nets

RECORD = Path(__file__).with_suffix(".json")
CLASSES = 5
FEEDS = {"image": [4, 9, 8], "row": [6], "other_row": [6], "steps": [3, 4]}


def classify(features, label):
    return layers.mean(layers.cross_entropy(layers.fc(features, CLASSES, act="softmax"), label))


def total(*losses):
    return layers.sums([layers.mean(loss) for loss in losses])


def residual(image, label, **unused):
    def unit(x, filters, size, stride, act):
        x = layers.conv2d(x, filters, size, stride, size // 2, bias_attr=False)
        return layers.batch_norm(x, act=act)

    x = unit(image, 3, 3, 1, "relu")
    x = layers.elementwise_add(x, unit(unit(x, 3, 3, 1, "relu"), 3, 3, 1, None), act="relu")
    shortcut = unit(x, 4, 1, 2, None)
    x = layers.elementwise_add(shortcut, unit(unit(x, 4, 3, 2, "relu"), 4, 3, 1, None), act="relu")
    return classify(layers.pool2d(x, pool_type="avg", global_pooling=True), label)


def channels_last(image, label, **unused):
    layout = {"data_format": "NHWC"}
    x = layers.transpose(image, [0, 2, 3, 1])
    x = layers.conv2d(x, 4, [3, 2], padding=[[0, 0], [1, 2], [0, 1], [0, 0]], groups=2, **layout)
    x = layers.batch_norm(x, "tanh", momentum=0.5, data_layout="NHWC", moving_mean_name="mean")
    x = layers.pool2d(x, 3, "avg", 2, "same", exclusive=False, **layout)
    x = layers.conv2d_transpose(x, 2, filter_size=2, padding=[1, 0, 0, 1], **layout)
    return classify(layers.pool2d(x, 2, "max", 2, ceil_mode=True, **layout), label)


def resampling(image, label, **unused):
    x = layers.conv2d(image, 8, 3, 2, [[0, 0], [0, 0], [1, 1], [2, 2]], groups=4, use_cudnn=False)
    x = layers.conv2d(x, 2, 2, dilation=2, padding="VALID", act="tanh", name="dilated")
    x = layers.conv2d_transpose(x, 2, [7, 8], stride=2, padding=1, groups=2, use_cudnn=False)
    x = layers.conv2d_transpose(x, 1, [16, 17], 3, stride=2, dilation=1, act="tanh")
    pools = [layers.adaptive_pool2d(x, [3, 2]), layers.adaptive_pool2d(x, 2, "avg")]
    return classify(pools, label)


def vgg(image, label, **unused):
    x = nets.simple_img_conv_pool(image, 3, 2, 2, 1, conv_padding=1, act="relu")
    x = nets.img_conv_group(
        x, [2, 3], 3, [1, 0], conv_act="relu", conv_with_batchnorm=[True, False], pool_stride=3
    )
    return classify(x, label)


def attention(steps, label, **unused):
    x = layers.layer_norm(layers.fc(steps, 8, num_flatten_dims=2), begin_norm_axis=2, act="tanh")
    x = nets.glu(x)
    x = nets.scaled_dot_product_attention(x, steps, x, num_heads=2)
    x = nets.scaled_dot_product_attention(x, x, steps)
    x = layers.layer_norm(x, scale=False)
    logits = layers.fc(layers.dropout(x, 0.0), CLASSES)
    return layers.mean(layers.softmax_with_cross_entropy(logits, label))


def embeddings(label, **unused):
    dense = layers.embedding(label, [CLASSES, 3], padding_idx=-2)
    shared = [layers.embedding(label, [CLASSES, 2], True, param_attr="table") for _ in range(2)]
    nested = fluid.embedding(label, [CLASSES + 2, 4], is_sparse=True)
    return classify([dense, *shared, layers.l2_normalize(nested, 2)], label)


def regression(row, other_row, **unused):
    x = layers.fc(row, 6, param_attr=fluid.ParamAttr(learning_rate=0.5), bias_attr=False)
    score, rival = layers.fc(x, 1), layers.fc(other_row, 1)
    sign = layers.sign(layers.reduce_sum(row, 1, keep_dim=True))
    return total(
        layers.square_error_cost(x, other_row),
        layers.mse_loss(x, row),
        layers.huber_loss(x, other_row, 0.5),
        layers.smooth_l1(x, other_row, row, layers.abs(row), sigma=2.0),
        layers.margin_rank_loss(sign, score, rival),
        layers.log_loss(layers.sigmoid(score), layers.relu(sign)),
        layers.sigmoid_cross_entropy_with_logits(score, sign, ignore_index=-1, normalize=True),
    )


def distributions(row, label, **unused):
    logits = layers.fc(row, CLASSES)
    probabilities = layers.softmax(logits)
    target = layers.label_smooth(layers.one_hot(label, CLASSES))
    return total(
        layers.cross_entropy(probabilities, target, soft_label=True),
        layers.cross_entropy(probabilities, label, ignore_index=2),
        layers.softmax_with_cross_entropy(logits, target, True, return_softmax=True)[0],
        layers.kldiv_loss(layers.log_softmax(logits), target, "batchmean"),
        layers.dice_loss(probabilities, label),
        layers.accuracy(probabilities, label, k=2),
    )


NETWORKS = {
    build.__name__: build
    for build in (
        residual,
        channels_last,
        resampling,
        vgg,
        attention,
        embeddings,
        regression,
        distributions,
    )
}


def numbers(name, shape):
    return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape).astype("float32")


def batch(step, size):
    feed = {name: numbers(f"{name}{step}", [size, *shape]) for name, shape in FEEDS.items()}
    return dict(feed, label=np.random.RandomState(step).randint(0, CLASSES, (size, 1), "int64"))


def initializers(startup):
    """The op and the numbers that would fill each parameter."""
    return {
        op.output("Out")[0]: [
            op.type,
            op.attr("shape"),
            *(round(op.attr(key), 6) for key in ("value", "std", "max") if op.has_attr(key)),
        ]
        for op in startup.global_block().ops
    }


def train(name):
    """Takes three steps from fixed weights, and then evaluates."""
    main, startup, scope = fluid.Program(), fluid.Program(), fluid.Scope()
    with fluid.program_guard(main, startup), fluid.unique_name.guard():
        inputs = {key: fluid.data(key, [None, *shape]) for key, shape in FEEDS.items()}
        loss = NETWORKS[name](label=fluid.data("label", [None, 1], "int64"), **inputs)
        declared = initializers(startup)
        test = main.clone(for_test=True)
        fluid.optimizer.Momentum(0.1, 0.9).minimize(loss)

    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(startup, scope=scope)
    tensors = {key: scope.find_var(key).get_tensor() for key in sorted(declared)}
    for key, tensor in tensors.items():
        if declared[key][0] != "fill_constant":
            tensor.set(0.5 * numbers(key, tensor.shape()), fluid.CPUPlace())
    runs = [(main, 6), (main, 6), (main, 3), (test, 4)]
    losses = [
        exe.run(program, batch(step, size), [loss.name], scope=scope)[0]
        for step, (program, size) in enumerate(runs)
    ]
    values = {key: np.array(tensor).ravel() for key, tensor in tensors.items()}
    return {"initializers": declared, "values": dict(values, losses=np.ravel(losses))}


if __name__ == "__main__":
    lines = [
        f'"{name}": ' + json.dumps(train(name), default=lambda x: [round(v, 6) for v in x.tolist()])
        for name in NETWORKS
    ]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
