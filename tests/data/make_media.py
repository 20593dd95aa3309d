#!/usr/bin/env python3
"""Remakes the logs in media/ with TensorFlow 2. The tests only read the result."""
import pathlib
import shutil
import struct
import tempfile
import zlib

import numpy as np
import tensorflow as tf
from tensorboard.plugins.pr_curve import summary as pr_curve
from tensorflow.core.framework.summary_pb2 import Summary, SummaryMetadata

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def record(path, write, *args):
    with tempfile.TemporaryDirectory() as directory:
        writer = tf.summary.create_file_writer(directory)
        with writer.as_default():
            write(*args)
        writer.close()
        target = pathlib.Path(__file__).parent / "media" / path / "events.out.tfevents.1"
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(pathlib.Path(directory).iterdir()), target)


def raw(step, *values):
    tf.summary.experimental.write_raw_pb(Summary(value=values).SerializeToString(), step=step)


def old_image(tag, encoded):
    return Summary.Value(tag=tag, image=Summary.Image(encoded_image_string=encoded))


def plain(colour, side=8):
    return np.full((side, side, 3), colour, np.uint8)


def png(pixels):
    return tf.io.encode_png(pixels).numpy()


def over_time(steps, scale):
    for step in steps:
        n = step // 10
        tf.summary.histogram("weights", np.array([0, 1, 1, 1, 2, 4]) + n * scale, step=step, buckets=4)
        tf.summary.text("sample", f"first line\nwritten at {step}", step=step)
        tf.summary.image("batch", np.stack([plain(c) for c in np.roll([RED, GREEN, BLUE], n, 0)]), step=step)
        scores = np.array([0.1, 0.3, 0.6 * scale, 0.4 + 0.06 * n, 0.8, 0.9]).clip(0, 1)
        raw(step, *pr_curve.pb("cats", np.arange(6) > 2, scores, num_thresholds=11).value)


def run(scale):
    over_time([0, 10, 20], scale)
    rows = "".join(f"|key{i}|{i}|\n" for i in range(40))
    tf.summary.text("config", f"# Set-up\n**bold** `code`\n\n|param|value|\n|-|-:|\n|rate|{scale}|\n{rows}", step=0)


def odd_histograms():
    for step, values in enumerate([[1, 2], [1, np.nan], [1, 2]]):
        tf.summary.histogram("blown", np.array(values, float), step=step, buckets=2)
        tf.summary.histogram("constant", np.full(5, 3.0), step=step, buckets=2)
        tf.summary.histogram("empty", np.zeros(0), step=step, buckets=2)
    for step, top in [(0, 4), (5, 8), (3, 16)]:
        histo = dict(min=0, max=top, num=4, bucket_limit=[-1, 1, 2, 1.7976931348623157e308], bucket=[0, 1, 0, 3])
        raw(step, Summary.Value(tag="old", histo=histo))
    tf.summary.write("wrong", tf.zeros(2), step=0, metadata=SummaryMetadata(plugin_data={"plugin_name": "histograms"}))


def odd_images():
    ramp = np.linspace(0, 255, 16).astype(np.uint8)[None, :, None].repeat(8, 0)
    huge = bytearray(png(plain(RED)))
    huge[16:24] = struct.pack(">II", 100000, 100000)
    huge[29:33] = struct.pack(">I", zlib.crc32(huge[12:29]))
    raw(0, old_image("cut", png(ramp)[:50]), old_image("gif", b"GIF89a\x20\0\x10\0"), old_image("huge", bytes(huge)))
    raw(0, old_image("jpeg", tf.io.encode_jpeg(plain(WHITE)).numpy()), old_image("ramp", png(ramp)))
    raw(0, *(old_image(f"tf1/image/{i}", png(plain(c))) for i, c in enumerate([RED, BLUE])))
    for colour in RED, GREEN:
        raw(0, old_image("../../up", png(plain(colour))))
    tf.summary.audio("tone", np.zeros((2, 50, 1), np.float32), 100, step=7)


def odd():
    odd_histograms()
    odd_images()
    tf.summary.text("grid", [["a", "long cell", "c"], ["dddd", "e", "f"]], step=0)
    tf.summary.text("hostile", "=1+1 \x1b[2J\x1b]0;title\x07", step=0)
    tf.summary.text("long", "word " * 11 + "split phrase " * 20, step=0)
    for step in range(2):
        tf.summary.write("bare", tf.constant([[1, 2], [3, step]]), step=step)
        tf.summary.write("cloud", tf.ones(3), step=step, metadata=SummaryMetadata(plugin_data={"plugin_name": "mesh"}))


record("runs/a", run, 1)
record("runs/b", run, 0.5)
record("sequel", over_time, [30], 1)
record("odd", odd)
