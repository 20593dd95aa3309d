#include "data/place.h"

#include "base/path.h"
#include "base/words.h"

#include <ctype.h>

bool words_end_with_place(struct bytes words)
{
    struct bytes last = bytes_of("");
    for (struct bytes word; (word = word_next(&words)).len;)
        last = word;
    return word_is_in(last, "dir directory folder path id out output outdir logdir savedir workdir");
}

/* checkpoint_dir is left out, since a job that evaluates or fine-tunes reads from there. */
bool words_introduce_output(struct bytes words)
{
    static const char writing[] = "out output outputs outdir log logs logged logging logdir save saves saved saving "
                                  "savedir write writes writing written wrote workdir sync stored storing view";
    static const char named[] = "run work exp experiment result results tensorboard tb wandb mlflow default";
    return (words_include(words, writing) || (words_include(words, named) && words_end_with_place(words))) &&
           !text_mentions(words, "load resum init pretrain teacher restor eval test predict cache dataset") &&
           !words_include(words, "from read reading input source src parent previous project");
}

static bool is_all_digits(struct bytes word)
{
    while (word.len && isdigit(word.data[0]))
        word = bytes_from(word, 1);
    return !word.len;
}

bool place_is_for_checkpoints(struct bytes leaf)
{
    static const char words[] = "checkpoint checkpoints ckpt ckpts weights model models saved snapshot snapshots best "
                                "last latest final epoch step global iter variables";
    if (word_is_in(path_extension(leaf), "pt pth ckpt bin safetensors keras h5 tar"))
        return true;
    bool has_word = false;
    for (struct bytes word; (word = word_next(&leaf)).len;) {
        if (is_all_digits(word))
            continue;
        /* model2 and model_2 are names that people give to jobs. */
        const bool is_job = bytes_starts(word, "model") && (isdigit(word.data[word.len - 1]) || leaf.len);
        while (isdigit(word.data[word.len - 1]))
            word.len--;
        if (is_job || !word_is_in(word, words))
            return false;
        has_word = true;
    }
    return has_word;
}

struct bytes place_of_job(struct bytes path)
{
    path = path_trim(path);
    while (path.len && place_is_for_checkpoints(path_leaf(path)))
        path = path_trim(path_folder(path));
    path = path_without_dot(path);
    return bytes_is(path, ".") ? bytes_of("") : path;
}
