/* Listing a checkpoint of 10 GB, and walking past a data set in PyTorch's format. The large files are sparse. */
#include "bench.h"

#include "format/proto/wire.h"
#include "measure.h"
#include "support/files.h"
#include "support/flatbuffers.h"
#include "support/weight_files.h"
#include "support/zips.h"

#include <hdf5.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TENSORS = 1000, ROWS = 2000, COLUMNS = 1250, TENSOR_BYTES = 4 * ROWS * COLUMNS, SAMPLES = 100000 };

static char *key_of(int tensor)
{
    return xformat("model.layers.%d.part_%d.weight", tensor / 10, tensor % 10);
}

static void write_safetensors(const char *path)
{
    struct buffer header = {0};
    struct buffer file = {0};
    for (int64_t i = 0; i < TENSORS; i++) {
        char *const key = key_of((int)i);
        buffer_printf(&header,
                      "%c\"%s\":{\"dtype\":\"F32\",\"shape\":[%d,%d],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}",
                      i ? ',' : '{', key, ROWS, COLUMNS, i * TENSOR_BYTES, (i + 1) * TENSOR_BYTES);
        free(key);
    }
    buffer_putc(&header, '}');
    safetensors_put_header(&file, buffer_bytes(&header));
    file_write(path, buffer_bytes(&file));
    file_overwrite(path, file.len + (uint64_t)TENSORS * TENSOR_BYTES - 1, bytes_at("", 1));
    buffer_free(&header);
    buffer_free(&file);
}

static void write_pytorch(const char *path)
{
    struct buffer pickle = {0};
    struct zip_writer w = {.is_zip64 = true};
    buffer_puts(&pickle, "\x80\2}(");
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        char *const storage = xformat("%d", i);
        pickle_put_text(&pickle, key);
        pickle_put_view(&pickle,
                        (struct written_view){storage, (int64_t)ROWS * COLUMNS, 0, {ROWS, COLUMNS}, {COLUMNS, 1}});
        free(key);
        free(storage);
    }
    buffer_puts(&pickle, "u.");
    zip_writer_add(&w, "archive/data.pkl", buffer_bytes(&pickle), ZIP_STORED);
    file_write(path, bytes_of(""));
    for (int i = 0; i <= TENSORS; i++) {
        const uint64_t offset = w.skipped;
        char *const name = xformat("archive/data/%d", i);
        if (i < TENSORS)
            zip_writer_add_hole(&w, name, TENSOR_BYTES);
        else
            zip_writer_finish(&w);
        file_overwrite(path, offset, buffer_bytes(&w.out));
        w.skipped += w.out.len;
        buffer_truncate(&w.out, 0);
        free(name);
    }
    buffer_free(&w.out);
    buffer_free(&pickle);
}

/* With the elements inside it, so that they have to be stepped over. */
static void write_onnx(const char *path)
{
    enum { PADDED_VARINT = 6 };
    struct buffer head = {0};
    uint64_t at = strlen("\x08\x08\x3a") + PADDED_VARINT;
    const uint64_t start = at;
    file_write(path, bytes_of(""));
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        struct buffer tensor = {0};
        wire_put_number(&tensor, 1, ROWS);
        wire_put_number(&tensor, 1, COLUMNS);
        wire_put_number(&tensor, 2, 1);
        wire_put_bytes(&tensor, 8, bytes_of(key));
        wire_put_key(&tensor, 9, WIRE_BYTES);
        wire_put_varint(&tensor, TENSOR_BYTES);
        wire_put_key(&head, 5, WIRE_BYTES);
        wire_put_varint(&head, tensor.len + TENSOR_BYTES);
        buffer_add(&head, buffer_bytes(&tensor));
        file_overwrite(path, at, buffer_bytes(&head));
        at += head.len + TENSOR_BYTES;
        buffer_truncate(&head, 0);
        buffer_free(&tensor);
        free(key);
    }
    buffer_puts(&head, "\x08\x08\x3a");
    for (int i = 0; i < PADDED_VARINT; i++)
        buffer_putc(&head, (char)(((at - start) >> 7 * i & 0x7F) | (i + 1 < PADDED_VARINT ? 0x80 : 0)));
    file_overwrite(path, 0, buffer_bytes(&head));
    file_overwrite(path, at - 1, bytes_at("", 1));
    buffer_free(&head);
}

/* With the elements after the FlatBuffer, as in any model of more than 2 GB. */
static void write_tflite(const char *path)
{
    enum { FIRST_ELEMENT = 1 << 20 };
    struct buffer text = {0};
    buffer_puts(&text, "{0=i3 2=[{0=[");
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        buffer_printf(&text, "{0=[i%d i%d] 2=i%d 3=\"%s\"}", ROWS, COLUMNS, i + 1, key);
        free(key);
    }
    buffer_puts(&text, "]}] 4=[{}");
    for (int64_t i = 0; i < TENSORS; i++)
        buffer_printf(&text, "{1=l%" PRId64 " 2=l%d}", FIRST_ELEMENT + i * TENSOR_BYTES, TENSOR_BYTES);
    buffer_puts(&text, "]}");
    struct buffer file = flatbuffer_from(buffer_text(&text));
    file_write(path, buffer_bytes(&file));
    file_overwrite(path, FIRST_ELEMENT + (uint64_t)TENSORS * TENSOR_BYTES - 1, bytes_at("", 1));
    buffer_free(&text);
    buffer_free(&file);
}

static void put_counted(struct buffer *out, const char *text)
{
    buffer_add(out, bytes_at(&(uint64_t){strlen(text)}, sizeof(uint64_t)));
    buffer_puts(out, text);
}

/* With a vocabulary as large as Llama's. */
static void write_gguf(const char *path)
{
    enum { TOKENS = 128000, ARRAY = 9, STRING = 8, MOST_PADDING = 32 };
    struct buffer file = {0};
    buffer_add(&file, bytes_at("GGUF\3\0\0\0", 8));
    buffer_add(&file, bytes_at((uint64_t[]){TENSORS, 1}, 2 * sizeof(uint64_t)));
    put_counted(&file, "tokenizer.ggml.tokens");
    buffer_add(&file, bytes_at((uint32_t[]){ARRAY, STRING, TOKENS, 0}, 4 * sizeof(uint32_t)));
    for (int i = 0; i < TOKENS; i++)
        put_counted(&file, "token");
    for (uint64_t i = 0; i < TENSORS; i++) {
        char *const key = key_of((int)i);
        put_counted(&file, key);
        buffer_add(&file, bytes_at((uint32_t[]){2, COLUMNS, 0, ROWS, 0, 0}, 6 * sizeof(uint32_t)));
        buffer_add(&file, bytes_at(&(uint64_t){i * TENSOR_BYTES}, sizeof(uint64_t)));
        free(key);
    }
    file_write(path, buffer_bytes(&file));
    file_overwrite(path, file.len + MOST_PADDING + (uint64_t)TENSORS * TENSOR_BYTES, bytes_at("", 1));
    buffer_free(&file);
}

static void write_npz(const char *path)
{
    static const char header[] = "\x93NUMPY\1\0\x40\0{'descr': '<f4', 'fortran_order': False, 'shape': (2000, 1250)}\n";
    struct zip_writer w = {.is_zip64 = true};
    file_write(path, bytes_of(""));
    for (int i = 0; i <= TENSORS; i++) {
        const uint64_t offset = w.skipped;
        char *const name = xformat("array_%d.npy", i);
        if (i < TENSORS)
            zip_writer_add_hole(&w, name, sizeof header - 1 + TENSOR_BYTES);
        else
            zip_writer_finish(&w);
        file_overwrite(path, offset, buffer_bytes(&w.out));
        if (i < TENSORS)
            file_overwrite(path, offset + w.out.len, bytes_at(header, sizeof header - 1));
        w.skipped += w.out.len;
        buffer_truncate(&w.out, 0);
        free(name);
    }
    buffer_free(&w.out);
}

/* As Keras 3 lays it out, with a kernel and a bias in each layer. The room for the elements is never written. */
static void write_hdf5(const char *path)
{
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_create_intermediate_group(linking, 1);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    for (int i = 0; i < TENSORS; i++) {
        char *const name = xformat("layers/dense_%d/vars/%d", i / 2, i % 2);
        H5Dclose(H5Dcreate2(file, name, H5T_IEEE_F32LE, space, linking, creation, H5P_DEFAULT));
        free(name);
    }
    H5Fclose(file);
}

/* What the pickle of a distributed checkpoint repeats. As in Python's, it is written once and then taken from the memo.
 */
static const char *const repeated[] = {
    "state_dict_metadata", "properties", "size",         "chunks",  "offsets", "sizes", "fqn", "offset",
    "relative_path",       "length",     "__0_0.distcp", "Metadata"};

static void put_repeated(struct buffer *out, const char *text)
{
    size_t index = 0;
    while (strcmp(repeated[index], text) != 0)
        index++;
    buffer_add(out, bytes_at((uint8_t[]){'h', (uint8_t)index}, 2));
}

static void put_object(struct buffer *out, const char *first_field)
{
    put_repeated(out, "Metadata");
    buffer_puts(out, ")\x81\x94}\x94(");
    put_repeated(out, first_field);
}

static void put_size(struct buffer *out, int64_t first, int64_t second)
{
    buffer_add(out, bytes_at((uint8_t[]){'h', COUNT_OF(repeated)}, 2));
    pickle_put_integer(out, first);
    pickle_put_integer(out, second);
    buffer_puts(out, "\x86\x94\x85\x94R\x94");
}

static void put_piece(struct buffer *chunks, struct buffer *places, const char *key, int64_t first_row, int64_t rows)
{
    put_object(chunks, "offsets");
    put_size(chunks, first_row, 0);
    put_repeated(chunks, "sizes");
    put_size(chunks, rows, COLUMNS);
    buffer_puts(chunks, "ub");
    put_object(places, "fqn");
    pickle_put_text(places, key);
    put_repeated(places, "offset");
    put_size(places, first_row, 0);
    buffer_puts(places, "ub");
    put_object(places, "relative_path");
    put_repeated(places, "__0_0.distcp");
    put_repeated(places, "offset");
    pickle_put_integer(places, first_row * COLUMNS * 4);
    put_repeated(places, "length");
    pickle_put_integer(places, rows * COLUMNS * 4);
    buffer_puts(places, "ub");
}

/* Listing reads only the metadata. Each of eight ranks has some rows of every tensor. */
static void write_distributed(const char *path)
{
    enum { RANKS = 8, OWN_ROWS = ROWS / RANKS };
    struct buffer tensors = {0}, places = {0};
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        pickle_put_text(&tensors, repeated[i]);
        buffer_putc(&tensors, '\x94');
    }
    buffer_puts(&tensors, "ctorch\nSize\n\x94");
    put_object(&tensors, "state_dict_metadata");
    buffer_puts(&tensors, "}(");
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        pickle_put_text(&tensors, key);
        put_object(&tensors, "properties");
        buffer_puts(&tensors, "cmetadata\nTensorProperties\n)\x81"
                              "ctorch\nfloat32\n\x85"
                              "b");
        put_repeated(&tensors, "size");
        put_size(&tensors, ROWS, COLUMNS);
        put_repeated(&tensors, "chunks");
        buffer_putc(&tensors, '(');
        for (int64_t rank = 0; rank < RANKS; rank++)
            put_piece(&tensors, &places, key, rank * OWN_ROWS, OWN_ROWS);
        buffer_puts(&tensors, "lub");
        free(key);
    }
    buffer_putc(&tensors, 'u');
    pickle_put_text(&tensors, "storage_data");
    buffer_puts(&tensors, "}(");
    buffer_add(&tensors, buffer_bytes(&places));
    buffer_puts(&tensors, "uub.");
    file_write(path, buffer_bytes(&tensors));
    buffer_free(&tensors);
    buffer_free(&places);
}

/* In a process of its own, since the peak memory of a command starts from that of the process that runs it. */
static void write_apart(void (*write)(const char *path), const char *path)
{
    const pid_t writer = fork();
    if (writer == 0) {
        write(path);
        _exit(EXIT_SUCCESS);
    }
    waitpid(writer, NULL, 0);
}

static void time_listing(const struct bench *b, const char *label, const char *path, uint64_t rows)
{
    const char *const list[] = {b->tftop, "--variables", "--format", "jsonl", path, NULL};
    expect_lines(list, rows);
    const struct cost cost = measure((struct command){list}, b->repeats);
    printf("%-40s %7.3f s %6.0f MB\n", label, cost.seconds, cost.peak_megabytes);
}

static void time_walk(const struct bench *b, const char *job, const char *ending)
{
    char *const data = xformat("%s/data", job);
    char *const label = xformat("beside 100,000 files *%s", ending);
    for (int i = 0; i < SAMPLES; i++) {
        char *const path = xformat("%s/sample_%d%s", data, i, ending);
        file_write(path, bytes_of(""));
        free(path);
    }
    time_listing(b, label, job, TENSORS);
    remove_tree(data);
    free(label);
    free(data);
}

void bench_listing(const struct bench *b)
{
    static const struct {
        const char *label, *name;
        void (*write)(const char *path);
    } files[] = {
        {"safetensors", "model.safetensors", write_safetensors},
        {"ONNX", "model.onnx", write_onnx},
        {"TFLite", "model.tflite", write_tflite},
        {"GGUF", "model.gguf", write_gguf},
        {"NumPy", "model.npz", write_npz},
        {"HDF5", "model.weights.h5", write_hdf5},
        {"distributed, from 8 ranks", ".metadata", write_distributed},
        {"PyTorch", "model.pt", write_pytorch},
    };
    char *const job = xformat("%s/listing", b->directory);
    printf("\n%-40s %9s %9s\n", "list 1,000 tensors, 10 GB", "tftop", "peak");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *const path = xformat("%s/%s", job, files[i].name);
        file_write(path, bytes_of(""));
        write_apart(files[i].write, path);
        time_listing(b, files[i].label, path, TENSORS);
        /* The last stays for the walks. */
        if (i + 1 < COUNT_OF(files))
            remove(path);
        free(path);
    }
    time_walk(b, job, ".pt");
    time_walk(b, job, ".jpg");
    remove_tree(job);
    free(job);
}
