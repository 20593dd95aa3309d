#!/usr/bin/env python3
"""Writes the files beside this one again: `make.py torch` needs PyTorch, and `make.py tensorflow` TensorFlow 2."""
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


def tensorflow_files():
    import tensorflow as tf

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


os.chdir(os.path.dirname(os.path.abspath(__file__)))
{"torch": torch_files, "tensorflow": tensorflow_files}[sys.argv[1]]()
