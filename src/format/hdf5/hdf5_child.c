#include "format/hdf5/hdf5_child.h"

#include "base/limits.h"

#include <hdf5.h>
#include <json-c/json.h>
#include <stdio.h>

enum { CACHE_BYTES = 128 << 10 };

/* libhdf5 copies a file's image through these, and here every copy is the image itself. */
static void *share_image(size_t size, H5FD_file_image_op_t op, void *image)
{
    (void)size, (void)op;
    return image;
}

static void *copy_nothing(void *to, const void *from, size_t size, H5FD_file_image_op_t op, void *image)
{
    (void)from, (void)size, (void)op, (void)image;
    return to;
}

static herr_t keep_image(void *copy, H5FD_file_image_op_t op, void *image)
{
    (void)copy, (void)op, (void)image;
    return 0;
}

static void *share_context(void *image)
{
    return image;
}

static herr_t keep_context(void *image)
{
    (void)image;
    return 0;
}

/* As an image, the file takes no lock, which would stop a job from writing it. */
static hid_t open_image(struct bytes content)
{
    void *image;
    memcpy(&image, &content.data, sizeof image);
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
    H5Lunregister(H5L_TYPE_EXTERNAL);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 0, false);
    H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){share_image, copy_nothing, NULL, keep_image,
                                                                       share_context, keep_context, image});
    /* Each object is visited once, and takes far more memory in the cache than in the file. */
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(access, &cache);
    cache.initial_size = cache.min_size = cache.max_size = CACHE_BYTES;
    H5Pset_mdc_config(access, &cache);
    H5Pset_file_image(access, image, content.len);
    return H5Fopen("image", H5F_ACC_RDONLY, access);
}

/* Appends each string of a dataset or an attribute, and a NUL after it. */
static bool read_strings(hid_t object, hid_t type, size_t count, struct buffer *out)
{
    const size_t size = H5Tget_size(type);
    if (size && count > LIMIT_DECODED_TENSOR_BYTES / size)
        return false;
    char *const raw = xcalloc(count + 1, size);
    const bool read =
        (H5Iget_type(object) == H5I_ATTR ? H5Aread(object, type, raw)
                                         : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, raw)) >= 0;
    const bool are_pointers = H5Tis_variable_str(type) > 0;
    for (size_t i = 0; read && i < count; i++) {
        const char *text = raw + i * size;
        if (are_pointers)
            memcpy(&text, (const void *)text, sizeof(char *));
        buffer_add(out, bytes_at(text, !text ? 0 : are_pointers ? strlen(text) : strnlen(text, size)));
        buffer_putc(out, '\0');
    }
    free(raw);
    return read;
}

/* NULL if it is not there, or is not one text. */
static json_object *attribute_text(hid_t object, const char *name)
{
    if (H5Aexists(object, name) <= 0)
        return NULL;
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute);
    const hid_t space = H5Aget_space(attribute);
    struct buffer text = {0};
    const bool read = H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1 &&
                      read_strings(attribute, type, 1, &text);
    json_object *const value = read ? json_object_new_string(buffer_text(&text)) : NULL;
    buffer_free(&text);
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
    return value;
}

static json_object *describe_type(hid_t dataset, hid_t type)
{
    const size_t bits = 8 * H5Tget_size(type);
    const H5T_class_t class = H5Tget_class(type);
    /* Keras saves what NumPy lacks as opaque bytes, and names the type. */
    if (class == H5T_OPAQUE)
        return bits == 16 ? attribute_text(dataset, "dtype") : NULL;
    char name[32] = "";
    if (class == H5T_STRING || (class == H5T_ENUM && bits == 8))
        snprintf(name, sizeof name, "%s", class == H5T_STRING ? "string" : "bool");
    else if (class == H5T_FLOAT && bits == 16 && H5Tget_ebias(type) != 15)
        snprintf(name, sizeof name, "bfloat16");
    else if (class == H5T_FLOAT || class == H5T_INTEGER)
        snprintf(name, sizeof name, "%s%zu",
                 class == H5T_FLOAT                  ? "float"
                 : H5Tget_sign(type) == H5T_SGN_NONE ? "uint"
                                                     : "int",
                 bits);
    return json_object_new_string(name);
}

static bool lies_outside(hid_t dataset)
{
    const hid_t creation = H5Dget_create_plist(dataset);
    const bool is_outside = H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0;
    H5Pclose(creation);
    return is_outside;
}

static void describe_dataset(hid_t dataset, json_object *out)
{
    const hid_t type = H5Dget_type(dataset);
    json_object *const shape = json_object_new_array();
    json_object_object_add(out, "dtype", describe_type(dataset, type));
    json_object_object_add(out, "shape", shape);
    if (lies_outside(dataset)) {
        json_object_object_add(out, "is_outside", json_object_new_boolean(true));
        H5Tclose(type);
        return;
    }
    const hid_t space = H5Dget_space(dataset);
    hsize_t sizes[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, sizes, NULL);
    for (int i = 0; i < rank; i++)
        json_object_array_add(shape, json_object_new_int64((int64_t)sizes[i]));
    if (H5Sget_simple_extent_type(space) == H5S_NULL)
        json_object_array_add(shape, json_object_new_int64(0));
    const haddr_t offset = H5Dget_offset(dataset);
    if (offset != HADDR_UNDEF && H5Tget_class(type) != H5T_STRING && H5Tget_order(type) != H5T_ORDER_BE)
        json_object_object_add(out, "offset", json_object_new_int64((int64_t)offset));
    H5Sclose(space);
    H5Tclose(type);
}

static herr_t describe_link(hid_t group, const char *path, const H5L_info_t *link, void *objects)
{
    if (link->type == H5L_TYPE_SOFT)
        return 0;
    json_object *const out = json_object_new_object();
    json_object_array_add(objects, out);
    json_object_object_add(out, "path", json_object_new_string(path));
    if (link->type != H5L_TYPE_HARD) {
        json_object_object_add(out, "is_outside", json_object_new_boolean(true));
        return 0;
    }
    const hid_t object = H5Oopen(group, path, H5P_DEFAULT);
    json_object_object_add(out, "name", attribute_text(object, "name"));
    if (H5Iget_type(object) == H5I_DATASET)
        describe_dataset(object, out);
    return H5Oclose(object);
}

static herr_t describe_attribute(hid_t object, const char *name, const H5A_info_t *info, void *attributes)
{
    (void)info;
    json_object *const text = attribute_text(object, name);
    return json_object_object_add(attributes, name, text ? text : json_object_new_string(""));
}

static herr_t keep_innermost_error(unsigned depth, const H5E_error2_t *error, void *reply)
{
    (void)depth;
    json_object_object_add(reply, "error", json_object_new_string(error->desc ? error->desc : ""));
    return 1;
}

void hdf5_describe(struct bytes content, const void *request, struct buffer *reply)
{
    const bool *const goes_below = request;
    json_object *const out = json_object_new_object();
    json_object *const attributes = json_object_new_object();
    json_object *const objects = json_object_new_array();
    const hid_t file = open_image(content);
    const bool is_whole =
        file >= 0 &&
        H5Aiterate_by_name(file, "/", H5_INDEX_NAME, H5_ITER_INC, NULL, describe_attribute, attributes, H5P_DEFAULT) >=
            0 &&
        (*goes_below ? H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, describe_link, objects)
                     : H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, describe_link, objects)) >= 0;
    if (!is_whole) {
        json_object_object_add(out, "error", json_object_new_string(""));
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost_error, out);
    }
    json_object_object_add(out, "attributes", attributes);
    json_object_object_add(out, "objects", objects);
    buffer_puts(reply, json_object_to_json_string_ext(out, JSON_C_TO_STRING_PLAIN));
}

void hdf5_read_dataset(struct bytes content, const void *request, struct buffer *reply)
{
    const hid_t dataset = H5Dopen2(open_image(content), request, H5P_DEFAULT);
    if (lies_outside(dataset))
        return;
    const hid_t type = H5Tcopy(H5Dget_type(dataset));
    const size_t count = (size_t)H5Sget_simple_extent_npoints(H5Dget_space(dataset));
    if (H5Tget_class(type) == H5T_STRING) {
        read_strings(dataset, type, count, reply);
        return;
    }
    H5Tset_order(type, H5T_ORDER_LE);
    if (count <= LIMIT_DECODED_TENSOR_BYTES &&
        H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer_extend(reply, count * H5Tget_size(type))) < 0)
        buffer_truncate(reply, 0);
}
