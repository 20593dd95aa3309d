#!/usr/bin/env python3
"""Writes the files beside this one again. Its argument names the library to use: torch, tensorflow, keras or gguf."""
import collections
import os
import sys

import numpy as np


def torch_files():
    import torch

    net = torch.nn.Sequential(collections.OrderedDict(norm=torch.nn.BatchNorm1d(2), head=torch.nn.Linear(2, 3)))
    with torch.no_grad():
        net.head.weight.copy_(torch.arange(6).reshape(3, 2) / 4)
        net.head.bias.fill_(0.5)
    grid = torch.arange(12, dtype=torch.int16).reshape(3, 4)
    training = {"epoch": 3, "best": np.float64("inf"), "betas": (0.9, 0.99), "note": "first", "model": net.state_dict(),
                "views": [grid.t(), grid[1:, ::2]], "mean": np.asfortranarray([[1, 200], [3, 4]], "u1")}
    torch.save(training, "training.pt")
    torch.save(training, "protocol5.pt", pickle_protocol=5)
    torch.save(training, "before-1.6.pt", _use_new_zipfile_serialization=False)
    torch.save(net, "module.pt")
    torch.save({"float8": torch.tensor([0.5, 448]).to(torch.float8_e4m3fn),
                "float4": torch.tensor([0x21, 0xF7], dtype=torch.uint8).view(torch.float4_e2m1fn_x2),
                "quantized": torch.quantize_per_tensor(torch.tensor([0.5, -1]), 0.25, 2, torch.qint8),
                "sparse": torch.eye(2).to_sparse(), "meta": torch.empty(2, device="meta")}, "unusual.pt")

    torch_layouts()


def language_model():
    """Its head is tied to its embedding, and it has a mask and a buffer that is not saved."""
    import torch

    torch.manual_seed(0)
    net = torch.nn.Sequential(collections.OrderedDict(embed=torch.nn.Embedding(6, 4), act=torch.nn.ReLU(),
                                                      mix=torch.nn.Linear(4, 4), head=torch.nn.Linear(4, 6, bias=False)))
    net.head.weight = net.embed.weight
    net.register_buffer("future", torch.full((4, 4), float("-inf")).triu(1))
    net.register_buffer("angles", torch.arange(4.0), persistent=False)
    return net


def save_rank(rank):
    import torch
    import torch.distributed.checkpoint
    from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh

    torch.distributed.init_process_group("gloo", "file://" + os.path.abspath("meeting"), rank=rank, world_size=2)
    state, mesh = language_model().state_dict(), init_device_mesh("cpu", (2,))
    for key, axis in ("embed.weight", 0), ("mix.weight", 1):
        state[key] = distribute_tensor(state[key], mesh, [Shard(axis)])
    torch.distributed.checkpoint.save({"model": state, "step": 7}, checkpoint_id="distributed")
    torch.distributed.destroy_process_group()


def torch_layouts():
    import torch

    net = language_model()
    torch.save(net.state_dict(), "tied.pt")
    torch.save(net, "tied-module.pt")
    optimizer = torch.optim.Adam(net.parameters(), lr=0)
    net(torch.arange(3)).sum().backward()
    optimizer.step()
    wrapped = {"net._orig_mod." + key: value for key, value in net.state_dict().items()}
    torch.save({"epoch": 2, "best_loss": torch.tensor(float("inf")), "state_dict": wrapped, "optimizer_states": [optimizer.state_dict()]}, "tied-training.pt")
    for name, act in ("relu", torch.nn.ReLU()), ("relu-again", torch.nn.ReLU()), ("tanh", torch.nn.Tanh()):
        traced = torch.jit.trace(torch.nn.Sequential(net.mix, act), torch.ones(4), check_trace=False)
        with open(f"script-{name}.pt", "wb") as file:
            file.write(without_sources(traced))
    torch.multiprocessing.spawn(save_rank, nprocs=2)


def without_sources(module):
    """The archive also notes where each line of code came from, with the paths of this machine."""
    import io
    import zipfile

    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(module.save_to_buffer())) as whole, zipfile.ZipFile(out, "w") as kept:
        for name in whole.namelist():
            if not name.endswith(".debug_pkl"):
                kept.writestr(name, whole.read(name))
    return out.getvalue()


def gguf_files():
    """A tensor of random blocks for each type, and what the gguf library decodes them to."""
    import gguf

    random, decoded = np.random.default_rng(0), {}
    writer = gguf.GGUFWriter("quantized.gguf", "tiny")
    writer.add_context_length(128)
    writer.add_token_list(["a", "bc"])
    for name in "F16 Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K".split():
        kind = gguf.GGMLQuantizationType[name]
        elements, size = gguf.GGML_QUANT_SIZES[kind]
        while not np.isfinite(decoded.get(name, np.nan)).all():
            blocks = random.integers(0, 256, (2, size * (8 if elements == 1 else 1)), np.uint8)
            decoded[name] = gguf.dequantize(blocks, kind)
        writer.add_tensor(name, blocks, raw_dtype=kind)
    undecoded = gguf.GGUFWriter("undecoded.gguf", "tiny")
    undecoded.add_tensor("norm", np.ones(2, "f"))
    undecoded.add_tensor("wide", np.zeros((1, 18), np.uint8), raw_dtype=gguf.GGMLQuantizationType.IQ4_NL)
    for each in writer, undecoded:
        each.write_header_to_file()
        each.write_kv_data_to_file()
        each.write_tensors_to_file()
    np.savez_compressed("decoded.npz", **decoded)
    np.savez("arrays.npz", columns=np.asfortranarray(np.arange(6, dtype="f").reshape(2, 3)), step=np.int64(3))


def keras_files():
    import h5py
    import keras

    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3, activation=keras.layers.PReLU(), name="hidden"),
                              keras.layers.Dense(2, name="scores")])
    model(np.ones((1, 2)))
    model.get_layer("scores").kernel.assign(np.arange(6).reshape(3, 2) / 4)
    model.save("dense.keras")
    model.save("dense.h5")
    model.save_weights("dense.weights.h5")
    model.get_layer("scores").bias.assign([0, np.nan])
    model.save("nan.keras")
    with h5py.File("unusual.h5", "w") as file:
        file.create_dataset("compressed", data=np.arange(6, dtype="f").reshape(2, 3), compression="gzip")
        file.create_dataset("plugin", data=np.zeros(64, "f"), compression="lzf")
        file["big_endian"] = np.array([1, 2], ">i4")
        file["words"] = ["a", "bc"]
        file["linked"] = h5py.ExternalLink("dense.weights.h5", "/layers/dense/vars/0")
        file.create_dataset("stored_outside", (2,), "f", external=[("secret", 0, 8)])


def vocabulary_files():
    import tensorflow as tf

    for name, words in ("abc", "a b c"), ("abd", "a b d"):
        module = tf.Module()
        module.fixed = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(words.split(), [0, 1, 2]), -1)
        module.learned = tf.lookup.experimental.MutableHashTable(tf.string, tf.int32, -1)
        module.learned.insert([words[-1]], [1])
        module.find = tf.function(lambda x: module.fixed.lookup(x) + module.learned.lookup(x),
                                  input_signature=[tf.TensorSpec([None], tf.string)])
        tf.saved_model.save(module, "words-" + name, module.find)
        os.remove(f"words-{name}/fingerprint.pb")


def tensorflow_files():
    import tensorflow as tf

    vocabulary_files()
    v1 = tf.compat.v1
    os.makedirs("single-file", exist_ok=True)
    with tf.Graph().as_default():
        grid = np.arange(12, dtype="f").reshape(3, 4)

        def part(shape, dtype, partition_info):
            return tf.constant(grid[tuple(slice(at, at + n) for at, n in zip(partition_info.var_offset, shape))])

        with tf.device("/cpu:0"):
            v1.get_variable("dense/kernel", initializer=grid / 4, use_resource=False)
            v1.get_variable("columns", grid.shape, tf.float32, part, use_resource=False,
                            partitioner=v1.fixed_size_partitioner(2, 1))
        with tf.device("/cpu:1"):
            v1.get_variable("step", initializer=np.int64(-7), use_resource=False)
            v1.get_variable("words", initializer=["a", "bb"], use_resource=False)
        saver = v1.train.Saver(write_version=v1.train.SaverDef.V1, sharded=True, save_relative_paths=True)
        with v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
            session.run(v1.global_variables_initializer())
            saver.save(session, "single-file/model.ckpt", 7, write_meta_graph=False)
            saver.export_meta_graph("single-file/model.ckpt-7.meta", strip_default_attrs=True)


if __name__ == "__main__":
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    {"torch": torch_files, "tensorflow": tensorflow_files, "keras": keras_files, "gguf": gguf_files}[sys.argv[1]]()
