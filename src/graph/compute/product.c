/* Blocks of both matrices are copied into the order in which they are used, and stay in the cache while each tile of
 * the result is summed in registers. */
#include "graph/compute/product.h"

#include "graph/compute/elements.h"

enum { TILE_ROWS = 4, TILE_COLUMNS = 2 * LANES, BLOCK_ROWS = 256, BLOCK_DEPTH = 256, WORK_PER_PRODUCT = 1024 };

/* Copies `count` lines, side by side, into a panel that is `width` wide. The rest of it repeats the first line. */
__attribute__((always_inline)) static inline void pack(float *panel, size_t width, const float *from,
                                                       const size_t *lines, size_t count, const size_t *along,
                                                       size_t depth)
{
    const float *starts[TILE_COLUMNS];
    bool is_contiguous = true;
    for (size_t i = 0; i < width; i++) {
        starts[i] = from + lines[i < count ? i : 0];
        is_contiguous = is_contiguous && starts[i] == starts[0] + i;
    }
    for (size_t k = 0; is_contiguous && k < depth; k++)
        memcpy(panel + k * width, starts[0] + along[k], width * sizeof *panel);
    for (size_t i = 0; !is_contiguous && i < width; i += LANES)
        for (size_t k = 0; k < depth; k++)
            *(lanes *)(panel + k * width + i) =
                (lanes){starts[i][along[k]], starts[i + 1][along[k]], starts[i + 2][along[k]], starts[i + 3][along[k]]};
}

static inline void multiply_tile(lanes tile[TILE_ROWS][2], const float *a, const float *b, size_t depth)
{
    lanes left0 = {0}, left1 = {0}, left2 = {0}, left3 = {0};     /* NOLINT(readability-isolate-declaration) */
    lanes right0 = {0}, right1 = {0}, right2 = {0}, right3 = {0}; /* NOLINT(readability-isolate-declaration) */
    for (size_t k = 0; k < depth; k++, a += TILE_ROWS, b += TILE_COLUMNS) {
        const lanes left = *(const lanes *)b;
        const lanes right = *(const lanes *)(b + LANES);
        left0 += a[0] * left, right0 += a[0] * right;
        left1 += a[1] * left, right1 += a[1] * right;
        left2 += a[2] * left, right2 += a[2] * right;
        left3 += a[3] * left, right3 += a[3] * right;
    }
    tile[0][0] = left0, tile[0][1] = right0;
    tile[1][0] = left1, tile[1][1] = right1;
    tile[2][0] = left2, tile[2][1] = right2;
    tile[3][0] = left3, tile[3][1] = right3;
}

/* Multiplies the packed block of `a`, which starts at `first_row`, by the panel of `b` that starts at `column`. */
static void multiply_panel(const struct product *p, size_t first_row, size_t first_k, size_t depth, size_t column)
{
    const size_t rows = MIN(BLOCK_ROWS, p->rows - first_row);
    const size_t width = MIN(TILE_COLUMNS, p->columns - column);
    const size_t *const columns = p->out.columns + column;
    float panel[BLOCK_DEPTH * TILE_COLUMNS];
    pack(panel, TILE_COLUMNS, floats_of(p->b.array) + p->b.start, p->b.columns + column, width, p->b.rows + first_k,
         depth);
    bool is_contiguous = width == TILE_COLUMNS;
    for (size_t j = 1; j < width; j++)
        is_contiguous = is_contiguous && columns[j] == columns[0] + j;
    for (size_t row = 0; row < rows; row += TILE_ROWS) {
        lanes tile[TILE_ROWS][2];
        multiply_tile(tile, p->packed + row * depth, panel, depth);
        for (size_t i = 0; i < MIN(TILE_ROWS, rows - row); i++) {
            float *const out = floats_of(p->out.array) + p->out.start + p->out.rows[first_row + row + i];
            for (size_t half = 0; is_contiguous && half < 2; half++)
                *(lanes *)(out + columns[0] + half * LANES) += tile[i][half];
            for (size_t j = 0; !is_contiguous && j < width; j++)
                out[columns[j]] += tile[i][j / LANES][j % LANES];
        }
    }
}

static void multiply_floats(const struct product *p)
{
    for (size_t first_row = 0; first_row < p->rows; first_row += BLOCK_ROWS) {
        const size_t rows = MIN(BLOCK_ROWS, p->rows - first_row);
        for (size_t k = 0; k < p->depth; k += BLOCK_DEPTH) {
            const size_t depth = MIN(BLOCK_DEPTH, p->depth - k);
            for (size_t row = 0; row < rows; row += TILE_ROWS)
                pack(p->packed + row * depth, TILE_ROWS, floats_of(p->a.array) + p->a.start,
                     p->a.rows + first_row + row, rows - row, p->a.columns + k, depth);
            for (size_t column = 0; column < p->columns; column += TILE_COLUMNS)
                multiply_panel(p, first_row, k, depth, column);
        }
    }
}

static struct number element(const struct matrix *m, size_t row, size_t column)
{
    return array_number(m->array, m->start + m->rows[row] + m->columns[column]);
}

/* Integers wrap around. */
static void multiply_numbers(const struct product *p)
{
    struct array out = *p->out.array;
    const bool is_real = has_floats(&out);
    for (size_t i = 0; i < p->rows; i++) {
        for (size_t j = 0; j < p->columns; j++) {
            struct number sum = element(&p->out, i, j);
            for (size_t k = 0; k < p->depth; k++) {
                if (is_real)
                    sum.real += number_real(element(&p->a, i, k)) * number_real(element(&p->b, k, j));
                else
                    sum.natural += element(&p->a, i, k).natural * element(&p->b, k, j).natural;
            }
            array_store(&out, p->out.start + p->out.rows[i] + p->out.columns[j], sum);
        }
    }
}

void product_add(struct product *p, struct arena *scratch)
{
    if (p->a.array->dtype != DTYPE_FLOAT32 || p->b.array->dtype != DTYPE_FLOAT32 ||
        p->out.array->dtype != DTYPE_FLOAT32) {
        multiply_numbers(p);
        return;
    }
    if (!p->packed)
        p->packed = arena_alloc(scratch, BLOCK_ROWS * MIN(BLOCK_DEPTH, p->depth) * sizeof *p->packed);
    multiply_floats(p);
}

double product_work(double rows, double depth, double columns, enum dtype dtype)
{
    const bool is_fast = dtype_info(dtype)->class == CLASS_FLOAT && dtype != DTYPE_FLOAT64;
    return WORK_PER_PRODUCT + (is_fast ? (rows + TILE_ROWS) * (depth + TILE_COLUMNS) * (columns + TILE_COLUMNS)
                                       : rows * depth * columns * 4 * WORK_PER_ELEMENT);
}

size_t *even_offsets(size_t count, size_t step, struct arena *scratch)
{
    size_t *const offsets = ARENA_NEW(scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        offsets[i] = i * step;
    return offsets;
}
