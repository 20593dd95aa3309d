/* Recognises TensorFlow's graph files, binary or text. */
#pragma once

#include "format/detect.h"

enum match tfgraph_match_graph_def(struct file_head *head);
enum match tfgraph_match_meta_graph(struct file_head *head);
enum match tfgraph_match_saved_model(struct file_head *head);
bool tfgraph_is_saved_model_path(const char *path);
