/* What kind of layer a group of ops is, and its main details. */
#include "graph/layers/finder.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct makeup {
    const struct node *lead; /* the op with the greatest role */
    const struct node *join; /* arithmetic on the data of two layers */
    const char *activation;
    const char *cell; /* LSTM or GRU, if the name of an op in a loop says so */
    uint32_t means;   /* how many ops take a mean of the data */
    bool takes_root;  /* an op takes a square root of the data */
    bool is_separable, normalizes, normalizes_by_data, recurs, drops;
};

static const char *type_of_op(const struct finder *f, const struct node *n)
{
    const char *const type = facts_of(f, n)->kind->type;
    const char *const colon = strrchr(n->op->text, ':');
    return type ? type : colon ? colon + 1 : n->op->text;
}

static bool has_type(const struct finder *f, const struct node *n, const char *type)
{
    return strcmp(type_of_op(f, n), type) == 0;
}

static bool joins_layers(const struct finder *f, const struct node *n)
{
    const struct node *const a = flow_data_source(f, n, 0);
    const struct node *const b = flow_data_source(f, n, 1);
    return a && b && facts_of(f, a)->group != facts_of(f, b)->group;
}

/* x * sigmoid(x) */
static bool is_swish(const struct finder *f, const struct node *n)
{
    const struct node *const user = has_type(f, n, "Sigmoid") && n->consumer_count ? n->consumers[0]->to : NULL;
    return user && has_type(f, user, "Mul") && facts_of(f, user)->group == facts_of(f, n)->group &&
           facts_of(f, n)->group->inputs.len == 1;
}

static struct makeup makeup_of(const struct finder *f, const struct group *g, const struct layer *layer)
{
    struct makeup m = {g->ops.at[0]};
    for (size_t i = 0; i < layer->op_count; i++) {
        const struct node *const n = layer->ops[i];
        const struct node_facts *const facts = facts_of(f, n);
        m.normalizes = m.normalizes || has_type(f, n, "Rsqrt");
        m.drops = m.drops || (node_has(n, OP_DRAWS_UNIFORM) && strcasestr(n->name->text, "dropout"));
        if (!facts->carries_data)
            continue;
        const enum role role = facts->kind->role;
        m.is_separable =
            m.is_separable || (facts_of(f, m.lead)->kind->product == DEPTHWISE && facts->kind->product == CONVOLUTION);
        m.lead = role <= facts_of(f, m.lead)->kind->role ? m.lead : n;
        m.join = role == ROLE_ARITHMETIC && layer->input_count > 1 && joins_layers(f, n) ? n : m.join;
        m.normalizes_by_data = m.normalizes_by_data || has_type(f, n, "Rsqrt");
        m.means += has_type(f, n, "Mean");
        m.takes_root = m.takes_root || has_type(f, n, "Sqrt");
        m.recurs = m.recurs || node_has(n, OP_LOOPS) || node_has(n, OP_LEAVES_LOOP);
        m.cell = strstr(n->name->text, "lstm_cell") ? "LSTM" : strstr(n->name->text, "gru_cell") ? "GRU" : m.cell;
        if (has_type(f, n, "Erf") || has_type(f, n, "Erfc") || strstr(n->name->text, "/Gelu/"))
            m.activation = "GELU";
        else if (role == ROLE_ACTIVATES)
            m.activation = is_swish(f, n) ? "Swish" : type_of_op(f, n);
    }
    return m;
}

struct hint {
    const char *words; /* separated by spaces */
    const char *type;
};

/* The type whose hint occurs in the last part of the layer's name, ignoring case and all but letters. */
static const char *type_by_name(const struct layer *layer, const struct hint *hints, const char *otherwise)
{
    const char *const slash = strrchr(layer->name->text, '/');
    char plain[128] = {0};
    size_t len = 0;
    for (const char *c = slash ? slash : layer->name->text; *c && len < sizeof plain - 1; c++)
        if (isalpha((uint8_t)*c))
            plain[len++] = (char)tolower((uint8_t)*c);
    for (; hints->type; hints++)
        for (struct bytes rest = bytes_of(hints->words), word; (word = bytes_cut(&rest, ' ')).len;)
            if (memmem(plain, len, word.data, word.len))
                return hints->type;
    return otherwise;
}

static const struct hint norms[] = {{"layernorm ln", "LayerNorm"},    {"groupnorm", "GroupNorm"},
                                    {"instancenorm", "InstanceNorm"}, {"rmsnorm", "RMSNorm"},
                                    {"batchnorm bn", "BatchNorm"},    {0}};
static const struct hint recurrent[] = {{"lstm", "LSTM"}, {"gru", "GRU"}, {"rnn", "RNN"}, {0}};
static const struct hint made_of_arithmetic[] = {{"prelu", "PReLU"},
                                                 {"upsampling", "Upsample"},
                                                 {"rescaling", "Rescale"},
                                                 {"normalization", "Normalize"},
                                                 {"crossentropy", "CrossEntropy"},
                                                 {"loss", "Loss"},
                                                 {"hardswish", "HardSwish"},
                                                 {0}};

/* As in `Conv2d[3]`. Empty if the scope is not a PyTorch module. */
static struct bytes torch_class(const struct group *g)
{
    struct bytes own = g->key ? scope_own_name(g->key) : bytes_of("");
    return bytes_ends(own, "]") && scope_is_layer(g->key) ? bytes_cut(&own, '[') : bytes_of("");
}

static const char *type_of_lead(const struct finder *f, const struct node *n, const struct layer *layer)
{
    const enum product product = facts_of(f, n)->kind->product;
    const char *const type = type_of_op(f, n);
    const uint32_t rank = node_input(n, 0) ? node_input(n, 0)->shape.rank : 0;
    const struct tensor *const axes = node_input(n, 1) ? node_constant(node_input(n, 1)->node) : NULL;
    if ((product == MATRIX_PRODUCT || product == EINSUM) && !(flow_data_source(f, n, 0) && flow_data_source(f, n, 1)))
        return "Dense";
    if (strcmp(type, "Gather") == 0 && !flow_data_source(f, n, 0))
        return "Embedding";
    if ((has_type(f, n, "Mean") || has_type(f, n, "Max")) && rank > 3 && axes && axes->count == rank - 2)
        return has_type(f, n, "Mean") ? "GlobalAvgPool" : "GlobalMaxPool";
    return strcmp(type, "Reshape") == 0 && rank > 2 && layer->shape.rank == 2 ? "Flatten" : type;
}

/* Clears the parts of *m that the returned type already implies. */
static const char *type_of(const struct finder *f, const struct layer *layer, struct makeup *m)
{
    const enum role role = facts_of(f, m->lead)->kind->role;
    const char *whole = m->recurs || (role == ROLE_MULTIPLIES && layer->op_count > 32)
                            ? type_by_name(layer, recurrent,
                                           m->cell     ? m->cell
                                           : m->recurs ? "Loop"
                                                       : NULL)
                            : NULL;
    whole = !whole && role <= ROLE_OTHER && !m->normalizes ? type_by_name(layer, made_of_arithmetic, NULL) : whole;
    if (whole) {
        *m = (struct makeup){m->lead};
        return whole;
    }
    if (graph_dialect(f->graph)->spells_out_norms && role == ROLE_REDUCES && m->takes_root && m->means)
        return m->means > 1 ? "LayerNorm" : "RMSNorm";
    /* Llama calls its RMS norms layernorm. */
    if (role == ROLE_NORMALIZES && strcmp(type_of_op(f, m->lead), "RMSNorm") == 0)
        return "RMSNorm";
    if (role == ROLE_NORMALIZES || (m->normalizes && role < ROLE_POOLS))
        return type_by_name(layer, norms,
                            role == ROLE_NORMALIZES ? type_of_op(f, m->lead)
                            : m->normalizes_by_data ? "Normalize"
                                                    : "BatchNorm");
    if (role > ROLE_ACTIVATES)
        return m->is_separable ? "SeparableConv" : type_of_lead(f, m->lead, layer);
    if (m->drops || m->join)
        return m->drops ? "Dropout" : type_of_op(f, m->join);
    const char *const type = m->activation ? m->activation : type_of_lead(f, m->lead, layer);
    m->activation = NULL;
    return type;
}

void details_add_sizes(struct buffer *out, const char *mark, const int64_t *sizes, size_t count)
{
    bool agree = true;
    for (size_t i = 1; i < count; i++)
        agree = agree && sizes[i] == sizes[0];
    count = *mark && agree && count ? sizes[0] != 1 : count;
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%s%" PRId64, i ? "x" : out->len ? " " : "", i ? "" : mark, sizes[i]);
}

/* An attribute that has a number for each axis, less the batch and the channels. */
static void add_spatial(struct buffer *out, const char *mark, const struct node *n, const char *key, bool is_1d)
{
    const union attr_item *const format = node_item(n, "data_format", ATTR_STRING, 0);
    const size_t first = format && bytes_starts(format->text, "NC") ? 2 : 1;
    int64_t sizes[3];
    size_t count = 0;
    for (; count < COUNT_OF(sizes) && node_item(n, key, ATTR_INT, count + 2); count++)
        sizes[count] = node_item(n, key, ATTR_INT, first + count)->integer;
    details_add_sizes(out, mark, sizes + (is_1d && count), count - (is_1d && count));
}

static void add_window(struct buffer *out, const struct finder *f, const struct node *n, const struct layer *layer)
{
    const struct op_kind *const kind = facts_of(f, n)->kind;
    const struct shape kernel = node_input(n, 1) ? node_input(n, 1)->shape : (struct shape){0};
    /* TensorFlow runs a 1-D window as a 2-D one. */
    const bool is_1d = layer->shape.rank == 3;
    uint64_t count;
    if (kind->role == ROLE_POOLS)
        add_spatial(out, "", n, "ksize", is_1d);
    else if (kind->product < CONVOLUTION || kind->product == UNCOUNTED_PRODUCT)
        return;
    else if (kernel.rank > 2 && kernel.rank < 6 && shape_count(kernel, &count))
        details_add_sizes(out, "", kernel.sizes + (is_1d && kernel.rank == 4),
                          kernel.rank - 2 - (is_1d && kernel.rank == 4));
    add_spatial(out, "/", n, "strides", is_1d);
    add_spatial(out, "d", n, "dilations", is_1d);
}

/* A Keras option such as [3, 3]. */
static void add_listed(struct buffer *out, const char *mark, const struct node *n, const char *key)
{
    const union attr_item *const item = node_item(n, key, ATTR_VERBATIM, 0);
    int64_t sizes[3];
    size_t count = 0;
    for (const char *c = item ? (const char *)item->text.data : ""; *c && count < COUNT_OF(sizes); c++)
        if (isdigit((uint8_t)*c) && (c == (const char *)item->text.data || !isdigit((uint8_t)c[-1])))
            sizes[count++] = strtoll(c, NULL, 10);
    details_add_sizes(out, mark, sizes, count);
}

void details_add_word(struct buffer *out, struct bytes word)
{
    buffer_repeat(out, " ", out->len && word.len);
    for (size_t i = 0; i < word.len; i++)
        if (isalnum(word.data[i]) || word.data[i] == '_' || word.data[i] == '.')
            buffer_putc(out, (char)tolower(word.data[i]));
}

static void add_keras_details(struct buffer *out, const struct node *n)
{
    add_listed(out, "", n, "kernel_size");
    add_listed(out, "", n, "pool_size");
    add_listed(out, "/", n, "strides");
    add_listed(out, "d", n, "dilation_rate");
    static const char *const words[] = {"units", "rate", "activation"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const union attr_item *const item = node_item(n, words[i], ATTR_VERBATIM, 0);
        if (item && item->text.len < 32 && !strstr((const char *)item->text.data, "linear"))
            details_add_word(out, item->text);
    }
}

void layer_describe(const struct finder *f, const struct group *g, struct layer *layer)
{
    struct buffer details = {0};
    struct makeup m = makeup_of(f, g, layer);
    if (g->is_input) {
        layer->type = name_of("Input");
    } else if (graph_dialect(f->graph)->nodes_are_layers) {
        layer->type = g->ops.at[0]->op;
        add_keras_details(&details, g->ops.at[0]);
    } else if (torch_class(g).len && node_has(m.lead, OP_TORCH)) {
        layer->type = name_intern(torch_class(g));
    } else {
        layer->type = name_of(type_of(f, layer, &m));
        if (layer_dialect_of(f->graph)->add_details)
            layer_dialect_of(f->graph)->add_details(&details, f, m.lead);
        else
            add_window(&details, f, m.lead, layer);
        details_add_word(&details, bytes_of(m.activation ? m.activation : ""));
    }
    layer->details = details.len ? name_intern(buffer_bytes(&details)) : NULL;
    buffer_free(&details);
}
