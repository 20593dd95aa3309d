#!/usr/bin/env python3
"""Prints share/ops.txt from the op registry of the installed TensorFlow: signatures and defaults only."""
import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session as c_api

HEADER = f"""\
# The signatures of the ops in TensorFlow {tf.__version__}, made by make_ops.py. An op to a line:
#   Op inputs -> outputs | defaults
# An argument is name:TYPE, where TYPE is a dtype or the attribute that holds one. N*TYPE is as many as attribute N
# says, TYPES[] is one for each dtype in that attribute, and & marks a reference. Only the defaults on which
# the arguments depend are given."""


def dtype(number):
    return tf.as_dtype(number).name


def argument(arg):
    kind = arg.type_list_attr + "[]" if arg.type_list_attr else arg.type_attr or dtype(arg.type)
    count = arg.number_attr + "*" if arg.number_attr else ""
    return f"{arg.name}:{'&' if arg.is_ref else ''}{count}{kind}"


def default(attr):
    value = attr.default_value
    if attr.type == "list(type)":
        return f"{attr.name}=[{','.join(map(dtype, value.list.type))}]"
    return f"{attr.name}={value.i if attr.type == 'int' else dtype(value.type)}"


def line(op):
    used = {name for arg in [*op.input_arg, *op.output_arg] for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)}
    defaults = [default(attr) for attr in op.attr if attr.name in used and attr.HasField("default_value")]
    words = [op.name, *map(argument, op.input_arg), "->", *map(argument, op.output_arg)]
    return " ".join(words + (["|", *defaults] if defaults else []))


ops = op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))
print(HEADER, *sorted(map(line, ops.op)), sep="\n")
