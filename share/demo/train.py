#!/usr/bin/env python3
"""Remakes the logs that `tftop --demo` replays. Needs TensorFlow 2 and TensorBoard.

A small convolutional network learns to tell four noisy shapes apart, at three learning rates with three seeds each.
The highest rate turns unstable during its warm-up, until a probability underflows and the loss takes its logarithm.
"""
import gzip
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.pr_curve import summary as pr_curve

RATES, SEEDS = (0.003, 0.03, 0.3), (0, 1, 2)
STEPS, STEPS_AFTER_NAN, SIDE = 500, 10, 16
SHAPES = ("ring", "square", "cross", "triangle")
CONFIG = {
    "optimizer": "momentum", "momentum": 0.97, "batch_size": 64, "warmup_steps": 250, "hidden_units": 32,
    "max_steps": STEPS,
}
SAVED_RUN, SAVED_STEPS = "lr0.03/seed1", (150, 300)


def draw_shapes(rng, count):
    labels = rng.integers(len(SHAPES), size=count)
    y, x = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2
    x, y = (axis - rng.uniform(-1.5, 1.5, (count, 1, 1)) for axis in (x, y))
    radius = rng.uniform(4, 6, (count, 1, 1))
    box = np.maximum(abs(x), abs(y))
    distances = [
        np.hypot(x, y) - radius,
        box - 0.85 * radius,
        np.maximum(np.minimum(abs(x), abs(y)), box - radius),
        np.maximum(0.87 * abs(x) - 0.5 * y, y) - 0.6 * radius,
    ]
    ink = np.exp(-np.choose(labels[:, None, None], distances) ** 2)
    return (ink + rng.normal(0, 0.5, ink.shape))[..., None], labels


def layer(name, inputs, shape, apply, activate=tf.nn.leaky_relu):
    with tf.variable_scope(name):
        kernel = tf.get_variable("kernel", shape, initializer=tf.initializers.he_normal())
        bias = tf.get_variable("bias", shape[-1:], initializer=tf.zeros_initializer())
        tf.summary.histogram("weights", kernel, collections=["weights"])
        return activate(tf.nn.bias_add(apply(inputs, tf.cast(kernel, tf.float16)), tf.cast(bias, tf.float16)))


def classify(images):
    def convolve(inputs, kernel):
        return tf.nn.conv2d(inputs, kernel, strides=2, padding="SAME")

    flat, hidden = (SIDE // 2) ** 2 * 8, CONFIG["hidden_units"]
    features = layer("conv", tf.cast(images, tf.float16), [3, 3, 1, 8], convolve)
    features = layer("hidden", tf.reshape(features, [-1, flat]), [flat, hidden], tf.matmul)
    scores = layer("output", features, [hidden, len(SHAPES)], tf.matmul, tf.identity)
    return tf.cast(scores, tf.float32, name="logits")


def optimize(loss, peak_rate):
    step = tf.train.get_or_create_global_step()
    with tf.name_scope("schedule"):
        warmth = tf.minimum(tf.cast(step + 1, tf.float32) / CONFIG["warmup_steps"], 1.0)
        rate = warmth * tf.train.cosine_decay(peak_rate, step, STEPS, alpha=0.05)
    with tf.name_scope("optimizer"):
        optimizer = tf.train.MomentumOptimizer(rate, CONFIG["momentum"])
        gradients = optimizer.compute_gradients(loss)
        norm = tf.global_norm([gradient for gradient, _ in gradients])
        update = optimizer.apply_gradients(gradients, step)
    tf.summary.scalar("learning_rate", rate, collections=["train"])
    tf.summary.scalar("grad_norm", norm, collections=["train"])
    return update


def build(config):
    """Returns the two placeholders, the loss and the update. Summaries go into collections, by when they are logged."""
    with tf.name_scope("input"):
        images = tf.placeholder(tf.float32, [None, SIDE, SIDE, 1], "images")
        labels = tf.placeholder(tf.int64, [None], "labels")
    with tf.variable_scope("model"):
        logits = classify(images)
        probabilities = tf.nn.softmax(logits, name="probabilities")
    with tf.name_scope("metrics"):
        losses = -tf.log(tf.reduce_sum(probabilities * tf.one_hot(labels, len(SHAPES)), axis=1))
        loss = tf.reduce_mean(losses, name="loss")
        accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32), name="accuracy")
    for split in ("train", "val"):
        with tf.name_scope(split):
            tf.summary.scalar("loss", loss, collections=[split])
            tf.summary.scalar("accuracy", accuracy, collections=[split])
    with tf.name_scope("hardest"):
        worst = tf.gather(images, tf.math.top_k(losses, 2).indices)
        tf.summary.image("examples", tf.clip_by_value(worst, 0, 1.5), collections=["examples"])
    pr_curve.op("ring", tf.equal(labels, 0), probabilities[:, 0], num_thresholds=41, collections=["examples"])
    table = "| setting | value |\n|---|---|\n" + "".join(f"| {key} | {value} |\n" for key, value in config.items())
    about = f"# Shapes\n\nClassifies noisy {SIDE}x{SIDE} drawings: **{', '.join(SHAPES)}**.\n\n{table}"
    tf.summary.text("config", tf.constant(about, name="about"), collections=["once"])
    return images, labels, loss, optimize(loss, config["learning_rate"])


def train(config, directory, checkpoints):
    rng = np.random.default_rng(config["seed"])
    tf.set_random_seed(config["seed"])
    images, labels, loss, update = build(config)
    summaries = {key: tf.summary.merge_all(key) for key in ("once", "train", "val", "weights", "examples")}
    held_out = dict(zip((images, labels), draw_shapes(np.random.default_rng(99), 512)))
    initialize = tf.global_variables_initializer()
    saver = tf.train.Saver(tf.trainable_variables())
    with tf.Session() as session, tf.summary.FileWriter(directory, session.graph) as writer:
        session.run(initialize)
        writer.add_summary(hparams_pb(config, start_time_secs=0).SerializeToString())
        steps_diverged = 0
        for step in range(STEPS + 1):
            batch = dict(zip((images, labels), draw_shapes(rng, config["batch_size"])))
            for key, every in (("once", STEPS + 1), ("val", 10), ("weights", 50), ("examples", 250)):
                # TensorFlow refuses to make a histogram of NaN.
                if step % every == 0 and (key == "val" or not steps_diverged):
                    writer.add_summary(session.run(summaries[key], held_out), step)
            if checkpoints and step in SAVED_STEPS:
                saver.save(session, str(checkpoints / "model.ckpt"), step, write_meta_graph=False, write_state=False)
            summary, value, _ = session.run([summaries["train"], loss, update], batch)
            writer.add_summary(summary, step)
            steps_diverged += not np.isfinite(value)
            if steps_diverged > STEPS_AFTER_NAN:
                break


def main():
    tf.disable_v2_behavior()
    for rate in RATES:
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as scratch, tf.Graph().as_default():
                name = f"lr{rate}/seed{seed}"
                run = Path(__file__).parent / name
                run.mkdir(parents=True, exist_ok=True)
                train({"learning_rate": rate, "seed": seed, **CONFIG}, scratch, run if name == SAVED_RUN else None)
                (events,) = Path(scratch).iterdir()
                (run / "events.out.tfevents.gz").write_bytes(gzip.compress(events.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
