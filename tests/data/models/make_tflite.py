"""Converts the small models beside this file. Needs tensorflow 2.19 and tf_keras, with TF_USE_LEGACY_KERAS=1."""

import pathlib
import tempfile

import numpy as np
import tensorflow as tf
import tf_keras as keras
from tf_keras import layers

HERE = pathlib.Path(__file__).parent
keras.utils.set_random_seed(1)


def convert(name, converter, **settings):
    for key, value in settings.items():
        setattr(converter, key, value)
    (HERE / "tflite" / f"{name}.tflite").write_bytes(converter.convert())


def from_layers(*each):
    return tf.lite.TFLiteConverter.from_keras_model(keras.Sequential(each, name="net"))


convert(
    "int8",
    from_layers(
        keras.Input((9, 8, 2), name="image"),
        layers.Conv2D(3, (3, 2), strides=(2, 1), activation="relu6", bias_initializer="ones", name="conv"),
        layers.DepthwiseConv2D(3, depth_multiplier=2, padding="same", name="depthwise"),
        layers.Conv2DTranspose(2, 2, strides=2, name="up"),
        layers.MaxPooling2D((4, 7), name="pool"),
        layers.Flatten(name="flat"),
        layers.Dense(5, activation="softmax", name="head"),
    ),
    optimizations=[tf.lite.Optimize.DEFAULT],
    representative_dataset=lambda: ([np.random.rand(1, 9, 8, 2).astype("f")] for _ in range(4)),
    inference_input_type=tf.int8,
)
convert(
    "recurrent",
    from_layers(
        keras.Input((5, 2), batch_size=1, name="steps"),
        layers.LSTM(3, return_sequences=True, name="lstm"),
        layers.GRU(4, name="gru"),
    ),
)


class Signatures(tf.Module):
    def __init__(self):
        self.w = tf.Variable(np.arange(120, dtype="f").reshape(12, 10))

    @tf.function(input_signature=[tf.TensorSpec([None, 12], name="x")])
    def encode(self, x):
        return {"code": x @ self.w}

    @tf.function(input_signature=[tf.TensorSpec([2, 12], name="x"), tf.TensorSpec([], tf.bool, name="c")])
    def choose(self, x, c):
        word = tf.gather(tf.constant(["a", "", "three"]), tf.cast(c, tf.int32))
        return {"y": tf.cond(c, lambda: tf.math.erf(x), lambda: x * 2) @ self.w, "word": word}


with tempfile.TemporaryDirectory() as folder:
    model = Signatures()
    tf.saved_model.save(model, folder, signatures={"encode": model.encode, "choose": model.choose})
    converter = tf.lite.TFLiteConverter.from_saved_model(folder)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]
    convert("signatures", converter, _experimental_use_buffer_offset=True)
