#include "format/raw/weight_names.h"

#include "base/path.h"
#include "base/words.h"
#include "format/parts/shard_index.h"

#include <ctype.h>

bool weight_file_stands_alone(const char *path)
{
    static const char *const trainer_files[] = {"optimizer.",     "scheduler.", "scaler.",       "rng_state",
                                                "random_states_", "sampler.",   "training_args."};
    const struct bytes base = path_leaf(bytes_of(path));
    for (size_t i = 0; i < COUNT_OF(trainer_files); i++)
        if (bytes_starts(base, trainer_files[i]))
            return false;
    return !bytes_ends(base, "_optim_states.pt") && !shard_has_index(path);
}

static bool is_telling(const char *word, size_t len)
{
    len -= len > 2 && tolower((uint8_t)word[len - 1]) == 's';
    return word_is_in(bytes_at(word, len),
                      "checkpoint ckpt chkpt model weight param snapshot epoch ep step iter iteration best last latest "
                      "final ema net lora adapter pretrained policy consolidated unet vae generator discriminator");
}

static bool has_telling_word(const char *at)
{
    while (*at) {
        size_t len = 0;
        while (isalpha((uint8_t)at[len]))
            len++;
        if (len && is_telling(at, len))
            return true;
        at += MAX(len, 1);
    }
    return false;
}

bool weight_file_is_named_as_such(const char *path)
{
    return has_telling_word(path_base(path)) &&
           !text_mentions(path_leaf(bytes_of(path)), "pred eval data sample result optim");
}

bool weight_file_has_telling_name(const char *path)
{
    const struct bytes folder = path_folder(bytes_of(path));
    return has_telling_word(folder.len > 1 ? (const char *)path_leaf(bytes_at(folder.data, folder.len - 1)).data
                                           : path);
}
