#!/usr/bin/env python3
"""Writes the directories beside this file again. Needs TensorFlow 2; the tests themselves do not."""
import glob
import os
import shutil

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
DTYPES = """float32 float64 int32 uint8 int16 int8 complex64 int64 bool qint8 quint8 qint32 bfloat16 qint16 quint16
    uint16 complex128 float16 uint32 uint64 float8_e5m2 float8_e4m3fn int4 uint4 string""".split()


def objects():
    """Two TensorFlow 2 checkpoints, which differ in the kernel."""
    model = tf.Module()
    model.kernel = tf.Variable(np.arange(6, dtype="f").reshape(2, 3) / 4, name="dense/kernel")
    model.bias = tf.Variable([0.5, np.nan, np.inf], name="dense/bias")
    model.twins = [tf.Variable(1, name="twin"), tf.Variable(2, name="twin")]
    model.words = tf.Variable([b"cat", b"", b"\xff\x1b[2J"], name="words")
    checkpoint = tf.train.Checkpoint(model=model)
    checkpoint.save("./ckpt")
    model.kernel.assign_add(tf.fill([2, 3], 10.0))
    checkpoint.save("./ckpt")


def repeated():
    """One weight saved twice under one name, as Keras 3 exports it."""
    tf.train.Checkpoint(a=tf.Variable(5, name="twin"), b=tf.Variable(5, name="twin")).write("./ckpt")


def sample_of(name):
    numpy_type = tf.as_dtype(name).as_numpy_dtype
    if name == "string":
        return np.array([[b"a", b"it's", b""], [b"\xc3\xa9", b"\xff", b"=1\n"]], object)
    if name == "bool":
        return np.array([[1, 0, 1], [0, 0, 1]], bool)
    if "complex" in name:
        return np.array([[1 + 2j, -0.5j, 3], [0.1, 1e10 - 1j, 0]], numpy_type)
    if "float" in name:
        return np.array([[0.1, -2.5, 3], [np.nan, np.inf, 0]]).astype(numpy_type)
    if name in ("int4", "uint4"):
        return np.array([[-8 if name == "int4" else 0, 7, 0], [1, 2, 3]]).astype(numpy_type)
    limits = np.iinfo(name.lstrip("q"))
    return np.array([[limits.min, limits.max, 0], [1, 2, 3]], limits.dtype).view(numpy_type)


def dtypes():
    """Every type, named after itself, in a checkpoint and as constants."""
    tensors = [tf.constant(sample_of(name), name) for name in DTYPES]
    tf.raw_ops.SaveV2(prefix="./all", tensor_names=DTYPES, shape_and_slices=[""] * len(DTYPES), tensors=tensors)
    with tf.Graph().as_default() as graph:
        for name in DTYPES:
            tf.constant(sample_of(name), name, name=name)
        tf.constant(np.arange(1200, dtype="f").reshape(40, 30), name="large")
        tf.constant(np.zeros((0, 3), "f"), name="empty")
        tf.io.write_graph(graph, ".", "constants.pb", as_text=False)


def partitioned(name, value, parts, axis, device):
    def initializer(shape, dtype, partition_info):
        return tf.constant(value[tuple(slice(at, at + n) for at, n in zip(partition_info.var_offset, shape))])

    with tf.device(device):
        v1.get_variable(name, value.shape, tf.as_dtype(value.dtype), initializer, trainable=False, use_resource=False,
                        partitioner=v1.fixed_size_partitioner(parts, axis))


def sharded():
    """Partitioned variables in two shards, with their graph."""
    with tf.Graph().as_default():
        partitioned("rows", np.arange(400, dtype="i").reshape(200, 2), 3, 0, "/cpu:0")
        partitioned("columns", np.arange(30, dtype="f").reshape(2, 5, 3), 2, 1, "/cpu:1")
        partitioned("words", np.array([b"a", b"bb", b"ccc"], object), 2, 0, "/cpu:0")
        with tf.device("/cpu:1"):
            v1.get_variable("step", initializer=np.int64(7))
        saver = v1.train.Saver(sharded=True, save_relative_paths=True)
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(v1.global_variables_initializer())
            saver.save(session, "./model", write_meta_graph=False)
            saver.export_meta_graph("model.meta", strip_default_attrs=True)


def logged():
    """A TensorFlow 1 run: a logged graph, summaries of each kind, and a checkpoint."""
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 2], name="x")
        y = v1.placeholder(tf.float32, [None], name="y")
        w = v1.get_variable("w", initializer=[1.0, 2.0], use_resource=True)
        prediction = tf.reduce_sum(x * w * v1.placeholder_with_default(1.0, [], name="keep"), 1, name="prediction")
        residual = tf.subtract(prediction, y, name="residual")
        v1.summary.scalar("error", tf.reduce_mean(residual**2, name="cost"))
        v1.summary.histogram("spread", prediction)
        v1.summary.tensor_summary("whole", tf.add(w, 1.0, name="shifted"))
        v1.summary.scalar("never", tf.reduce_max(prediction, name="peak"), collections=[])
        merged = v1.summary.merge_all()
        train = w.assign_sub([0.25, 0.5])
        saver = v1.train.Saver(save_relative_paths=True)
        with v1.Session() as session, v1.summary.FileWriter(".") as writer:
            session.run(v1.global_variables_initializer())
            writer.add_event(v1.Event(graph_def=graph.as_graph_def(add_shapes=True).SerializeToString()))
            for step in range(4):
                if step:
                    session.run(train)
                writer.add_summary(session.run(merged, {x: [[1, 0], [0, 1]], y: [0, 0]}), step)
            saver.save(session, "./model", global_step=3, write_meta_graph=False)
    os.rename(*glob.glob("events.*"), "events.out.tfevents.1700000000.trainbox")


def traced():
    """A TensorFlow 2 function that logs a tensor, and its graph."""
    writer = tf.summary.create_file_writer(".")

    @tf.function
    def train(x, step):
        with writer.as_default(), tf.summary.record_if(step % 2 == 0):
            tf.summary.scalar("loss", tf.square(x, name="square"), step)

    for step in range(3):
        train(tf.constant(step + 1, tf.float64), tf.constant(step, tf.int64))
    with writer.as_default():
        tf.summary.graph(train.get_concrete_function(tf.TensorSpec([], tf.float64), tf.TensorSpec([], tf.int64)).graph)
    writer.close()
    os.rename(*glob.glob("events.*"), "events.out.tfevents.1700000000.trainbox.v2")


def fed():
    """Models to compute: a SavedModel with a loop and a branch, a TensorFlow 1 graph with a cond, and arrays."""
    model = tf.Module()
    model.w = tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="w")

    @tf.function
    def project(x):
        return tf.matmul(x, model.w, name="projected")

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="x")])
    def serve(x):
        y = project(x)
        flipped = tf.cond(tf.reduce_sum(y) > 0, lambda: y, lambda: -y)
        return {"running": tf.scan(tf.add, y), "flipped": flipped}

    tf.saved_model.save(model, "export", {"serving_default": serve})
    os.remove("export/fingerprint.pb")

    with tf.Graph().as_default() as graph:
        v1.disable_control_flow_v2()
        x = v1.placeholder(tf.float32, [None, 2], name="x")
        training = v1.placeholder(tf.bool, [], name="training")
        with tf.name_scope("hidden"):
            hidden = tf.matmul(x, [[1.0, -1.0], [1.0, -1.0]])
        with tf.name_scope("squash"):
            logs = tf.math.log(tf.matmul(hidden, [[2.0, 0.0], [0.0, 2.0]]))
        with tf.name_scope("head"):
            tf.matmul(logs, [[1.0], [1.0]])
        tf.identity(v1.cond(training, lambda: x * tf.random.uniform([], name="noise"), lambda: x + 1), name="noisy")
        image = v1.placeholder(tf.float32, [None, None, None, 1], name="image")
        tf.nn.max_pool2d(image, 3, 2, "VALID", name="pooled")
        v1.enable_control_flow_v2()
        tf.io.write_graph(graph, ".", "graph.pb", as_text=False)

    pairs = np.array([[1, 2], [3, 4], [5, 6]])
    for name, dtype, order in (("f4", "<f4", "C"), ("f2", "<f2", "C"), ("big", ">f8", "F"), ("u1", "u1", "F")):
        np.save(name, pairs.astype(dtype, order))


here = os.path.dirname(os.path.abspath(__file__))
for make in (objects, repeated, dtypes, sharded, logged, traced, fed):
    directory = os.path.join(here, make.__name__)
    shutil.rmtree(directory, ignore_errors=True)
    os.mkdir(directory)
    os.chdir(directory)
    make()
