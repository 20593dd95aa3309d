#include "format/unread_weights.h"

#include "base/path.h"

bool unread_weights_are_in_place(const char *path)
{
    return path_extension(bytes_of(path)).len || bytes_ends(bytes_of(path), "METADATA");
}

const char *unread_weights_refusal(const char *path)
{
    const struct bytes ending = path_extension(bytes_of(path));
    if (bytes_is_any_case(ending, "pt2"))
        return "a .pt2 archive of torch.export, which is not read; give an ONNX export, or a saved state_dict";
    if (bytes_is_any_case(ending, "ort"))
        return "an .ort model of ONNX Runtime, which is not read; give the .onnx file that it was made from";
    return "part of an Orbax checkpoint, which is not read; give its arrays as .safetensors or .npz";
}

static bool list(struct weights *w, const char *path, struct error *err)
{
    (void)w;
    return FAIL(err, "%s: %s", path, unread_weights_refusal(path));
}

const struct weights_format unread_weights_format = {.list = list};
