/* ONNX Runtime's kinds of attention, and its rotary embeddings. */
#include "onnx/rules/microsoft.h"

/* The axes of the scores, which are those of a cache too, but that its last is a head's width. */
enum { BATCH, HEADS, QUERIES, KEYS, CACHED = QUERIES, HEAD_WIDTH = KEYS };

static void expect_score_bias(dxo_call *call, size_t index, dxo_list scores)
{
    dxo_expect(call, index,
               DXO_LIST(DXO_NOT_KNOWN, DXO_NOT_KNOWN, scores.at[QUERIES], scores.at[KEYS]));
    dxo_expect_to_broadcast(call, index, scores);
}

/* A mask as a vector has each sequence's end; or the ends and the starts; or three lists. */
static dx_expr is_mask(dxo_call *call, size_t index, dxo_list scores, bool may_have_starts)
{
    dx_expr batch = scores.at[BATCH], twice = dxo_add(call, batch, batch);
    dxo_list shapes[] = {DXO_LIST(batch), DXO_LIST(may_have_starts ? twice : batch),
                         DXO_LIST(dxo_plus(call, dxo_add(call, twice, batch), 2)),
                         DXO_LIST(batch, scores.at[KEYS]), dxo_remove(call, scores, HEADS)};
    dx_expr fits = dx_boolean(call->cx, false);

    for (size_t i = 0; i < DX_COUNT(shapes); i++)
        fits = dxo_or(call, fits, dxo_has_sizes(call, index, shapes[i]));
    return fits;
}

static void expect_projected_mask(dxo_call *call, size_t index, dxo_list scores)
{
    dx_expr one = dxo_number(call, 1), fits = is_mask(call, index, scores, true);
    const dxo_value *mask = dxo_optional_input(call, index);

    if (mask && mask->sizes.count == 4) {
        dx_expr most = mask->sizes.at[KEYS];

        fits = dxo_and(call, dxo_le(call, scores.at[KEYS], most),
                       dxo_has_sizes(call, index, DXO_LIST(scores.at[BATCH], one, most, most)));
    }
    /* One number for a whole sequence changes no softmax, and is passed over. */
    fits = dxo_or(call, fits, dxo_has_sizes(call, index, DXO_LIST(scores.at[BATCH], one)));
    fits = dxo_or(call, fits, dxo_has_sizes(call, index, DXO_LIST(one, one)));
    dxo_require(call, fits, "the mask does not fit the keys");
}

/* The input, the weights of queries, keys and values side by side, and their bias. The keys and
 * values have one cache. Returns the sizes of the scores. */
static dxo_list give_projected(dxo_call *call, size_t mask, size_t past)
{
    dxo_list x = dxo_sizes_of_rank(call, 0, 3), weights = dxo_sizes_of_rank(call, 1, 2);
    dx_expr heads = dxo_needed_int(call, "num_heads"), total = x.at[1];
    dxo_list widths =
        dxo_optional_attribute(call, "qkv_hidden_sizes")
            ? dxo_ints(call, "qkv_hidden_sizes", 3, 0)
            : dxo_filled(call, 3, dxo_divide_exactly(call, weights.at[1], dxo_number(call, 3)));
    dx_expr width = dxo_same(call, widths.at[0], widths.at[1]);
    dxo_list cache = DXO_LIST(dxo_number(call, 2), x.at[0], heads, DXO_NOT_KNOWN,
                              dxo_divide_exactly(call, width, heads));

    dxo_require_positive(call, width, "the heads are empty");
    dxo_divide_exactly(call, widths.at[2], heads);
    dxo_expect(call, 1,
               DXO_LIST(x.at[2], dxo_add(call, dxo_add(call, width, width), widths.at[2])));
    dxo_expect(call, 2, dxo_from(weights, 1));
    dxo_expect(call, past, cache);

    dx_expr kept = total;
    if (dxo_optional_input(call, past)) {
        dx_expr cached = dxo_sizes_of_rank(call, past, 5).at[1 + CACHED];

        dxo_same(call, width, widths.at[2]);
        kept = total = dxo_add(call, cached, total);
        if (dxo_int(call, "past_present_share_buffer", 0)) {
            kept = cached;
            total = dxo_add(call, dxo_integer(call, 6), x.at[1]);
        }
    }

    dxo_list scores = {dxo_copy(call, DXO_LIST(x.at[0], heads, x.at[1], total)), 4};
    expect_projected_mask(call, mask, scores);
    dxo_give(call, 0, dxo_replace(call, x, 2, widths.at[2]));
    dxo_give(call, 1, dxo_replace(call, cache, 1 + CACHED, kept));
    return scores;
}

void dxo_projected_attention(dxo_call *call)
{
    if (dxo_optional_input(call, 4) && dxo_optional_input(call, 5))
        dxo_refuse(call, "it may have a past or an attention_bias, and not both");
    expect_score_bias(call, 5, give_projected(call, 3, 4));
}

void dxo_quantized_attention(dxo_call *call)
{
    dx_expr columns = dxo_sizes_of_rank(call, 1, 2).at[1];

    dxo_require_positive(call, give_projected(call, 5, 8).at[BATCH], "the batch is empty");
    dxo_expect_scalars(call, 3, 4);
    dxo_expect_one_or_each(call, 4, columns);
    dxo_expect_scalars(call, 6, 7);
    dxo_expect_one_or_each(call, 7, columns);
}

/* What the first three inputs hold, however they are packed. */
typedef struct attention_sizes {
    dx_expr batch, heads, queries, keys, key_width, value_width;
} attention_sizes;

static attention_sizes read_heads(dxo_call *call)
{
    dxo_list query = dxo_sizes_of_least_rank(call, 0, 3);
    dx_expr heads = dxo_needed_int(call, "num_heads"), three = dxo_number(call, 3);
    attention_sizes found = {
        query.at[0], heads, query.at[1], query.at[1], query.at[query.count - 1], DXO_NOT_KNOWN};

    if (!dxo_optional_input(call, 1) && query.count == 5) {
        dxo_expect(call, 0, DXO_LIST(found.batch, found.queries, heads, three, found.key_width));
        found.value_width = found.key_width;
        return found;
    }
    found.value_width = found.key_width =
        dxo_divide_exactly(call, dxo_sizes_of_rank(call, 0, 3).at[2],
                           dxo_optional_input(call, 1) ? heads : dxo_mul(call, heads, three));
    if (!dxo_optional_input(call, 1))
        return found;

    dxo_list key = dxo_sizes_of_least_rank(call, 1, 3);
    found.keys = key.at[key.count == 4 ? CACHED : 1];
    if (key.count == 5) {
        dxo_expect(call, 1,
                   DXO_LIST(found.batch, found.keys, heads, dxo_number(call, 2), found.key_width));
    } else if (key.count == 4) {
        dxo_expect(call, 1, DXO_LIST(found.batch, heads, found.keys, found.key_width));
        dxo_any_input(call, 2);
        dxo_expect(call, 2, key);
    } else {
        dxo_expect(call, 1, dxo_replace(call, query, 1, found.keys));
        dxo_expect(call, 2, DXO_LIST(found.batch, found.keys, DXO_NOT_KNOWN));
        found.value_width = dxo_divide_exactly(call, dxo_sizes_of_rank(call, 2, 3).at[2], heads);
    }
    return found;
}

/* Where the two operators of separate heads have their other inputs. The values' cache follows the
 * keys', and then comes how much of both is filled. */
typedef struct attention_inputs {
    size_t bias, mask, score_bias, past, beams;
} attention_inputs;

static void give_heads(dxo_call *call, attention_sizes sizes, attention_inputs at)
{
    dx_expr total = sizes.keys, kept = total;
    dx_expr key_columns = dxo_mul(call, sizes.heads, sizes.key_width);
    dx_expr value_columns = dxo_mul(call, sizes.heads, sizes.value_width);

    dxo_require_positive(call, sizes.key_width, "the heads are empty");
    if (dxo_has_both(call, at.past, at.past + 1)) {
        dx_expr cached = dxo_sizes_of_rank(call, at.past, 4).at[CACHED];

        dxo_expect(call, at.past, DXO_LIST(sizes.batch, sizes.heads, cached, sizes.key_width));
        dxo_expect(call, at.past + 1,
                   DXO_LIST(sizes.batch, sizes.heads, cached, sizes.value_width));
        kept = total = dxo_add(call, cached, sizes.keys);
        if (dxo_optional_input(call, at.past + 2)) {
            dxo_expect_scalars(call, at.past + 2, at.past + 3);
            kept = cached;
            total = dxo_size(call, dxo_add(call, dxo_integer(call, at.past + 2), sizes.keys));
            dxo_require(call, dxo_le(call, total, kept), "the cache is full");
        }
    }

    dxo_list scores = DXO_LIST(sizes.batch, sizes.heads, sizes.queries, total);
    dxo_expect(call, at.bias,
               DXO_LIST(dxo_add(call, dxo_add(call, key_columns, key_columns), value_columns)));
    dxo_require(call, is_mask(call, at.mask, scores, false), "the mask does not fit the keys");
    expect_score_bias(call, at.score_bias, scores);
    if (dxo_optional_input(call, at.beams) && dxo_optional_input(call, at.past + 2)) {
        dxo_list beams = dxo_sizes_of_rank(call, at.beams, 3);

        dxo_same(call, dxo_mul(call, beams.at[0], beams.at[1]), sizes.batch);
        dxo_same(call, beams.at[2], kept);
    }
    dxo_give(call, 0, DXO_LIST(sizes.batch, sizes.queries, value_columns));
    dxo_give(call, 1, DXO_LIST(sizes.batch, sizes.heads, kept, sizes.key_width));
    dxo_give(call, 2, DXO_LIST(sizes.batch, sizes.heads, kept, sizes.value_width));
    dxo_give(call, 3, scores);
}

void dxo_multi_head_attention(dxo_call *call)
{
    give_heads(call, read_heads(call),
               (attention_inputs){.bias = 3, .mask = 4, .score_bias = 5, .past = 6, .beams = 9});
}

void dxo_decoder_attention(dxo_call *call)
{
    attention_sizes sizes = read_heads(call);

    /* No size needs this value, so it is not made a parameter. */
    if (dxo_optional_input(call, 8))
        dxo_leave_unchecked(call, "beam_width must fit the batch");
    if (dxo_optional_input(call, 5) && dxo_int(call, "past_present_share_buffer", 0))
        dxo_any_input(call, 7);
    dxo_same(call, sizes.queries, dxo_number(call, 1));
    dxo_same(call, sizes.key_width, sizes.value_width);
    give_heads(call, sizes,
               (attention_inputs){.mask = 3, .score_bias = 4, .past = 5, .beams = 9, .bias = 10});
}

/* Where groups of query heads share keys and values. Without keys, the first input holds all three.
 * Returns a head's width. */
static dx_expr grouped_head_width(dxo_call *call, dxo_list query)
{
    dx_expr heads = dxo_needed_int(call, "num_heads"),
            groups = dxo_needed_int(call, "kv_num_heads");
    dx_expr held =
        dxo_optional_input(call, 1) ? heads : dxo_add(call, heads, dxo_add(call, groups, groups));

    dxo_divide_exactly(call, heads, groups);
    return dxo_divide_exactly(call, query.at[query.count - 1], held);
}

static void require_multiple(dxo_call *call, dx_expr size, int64_t factor)
{
    dxo_divide_exactly(call, size, dxo_number(call, factor));
}

/* The tables of cosines and sines, at `index` and after it. */
static void expect_group_rotation(dxo_call *call, size_t index, dx_expr total, dx_expr width)
{
    if (!dxo_has_both(call, index, index + 1) && !dxo_int(call, "do_rotary", 0))
        return;

    dxo_list table = dxo_sizes_of_rank(call, index, 2);
    dx_expr half = table.at[1];

    dxo_expect(call, index + 1, table);
    require_multiple(call, width, 16);
    require_multiple(call, half, 8);
    dxo_require(call, dxo_le(call, dxo_add(call, half, half), width),
                "the rotation is wider than a head");
    dxo_require(call, dxo_le(call, total, table.at[0]),
                "the sequence is longer than the table of rotations");
}

/* Gives the first output, checks the keys and values, and returns the sizes of a cache. */
static dxo_list give_grouped(dxo_call *call, dx_expr keys, dx_expr cached)
{
    dxo_list query = dxo_sizes_of_rank(call, 0, 3);
    dx_expr width = grouped_head_width(call, query), groups = dxo_needed_int(call, "kv_num_heads");

    require_multiple(call, width, 8);
    dxo_has_both(call, 1, 2);
    for (size_t i = 1; i <= 2; i++)
        dxo_expect(call, i, DXO_LIST(query.at[0], keys, dxo_mul(call, groups, width)));
    dxo_give(call, 0,
             dxo_replace(call, query, 2, dxo_mul(call, dxo_needed_int(call, "num_heads"), width)));
    return (dxo_list){dxo_copy(call, DXO_LIST(query.at[0], groups, cached, width)), 4};
}

/* The inputs of GroupQueryAttention, after the queries, keys and values. */
enum {
    GROUP_PAST_KEY = 3,
    GROUP_PAST_VALUE,
    GROUP_LAST_KEYS,
    GROUP_TOTAL,
    GROUP_COSINES,
    GROUP_POSITIONS = 9,
    GROUP_SCORE_BIAS,
    GROUP_SINKS,
    GROUP_KEY_SCALE,
    GROUP_VALUE_SCALE,
    GROUP_QUERY_COUNTS = 16
};

static void expect_cache_scale(dxo_call *call, size_t index, const char *attribute, dxo_list cache)
{
    bool is_for_each = dxo_text_is(call, attribute, "PER_CHANNEL");

    if (is_for_each || dxo_text_is(call, attribute, "PER_TENSOR"))
        dxo_same(call, dx_numel(call->cx, dxo_input(call, index)->shape),
                 is_for_each ? dxo_mul(call, cache.at[HEADS], cache.at[HEAD_WIDTH])
                             : dxo_number(call, 1));
}

/* A cache grows by the new keys, or is a buffer with room for them, or keeps only the latest. */
static void give_group_caches(dxo_call *call, dxo_list cache, dx_expr keys, dx_expr total)
{
    dx_expr cached = cache.at[CACHED], kept = cached;
    int64_t bits = dxo_int(call, "kv_cache_bit_width", 0);

    expect_cache_scale(call, GROUP_KEY_SCALE, "k_quant_type", cache);
    expect_cache_scale(call, GROUP_VALUE_SCALE, "v_quant_type", cache);
    if (bits == 4)
        cache = dxo_replace(call, cache, HEAD_WIDTH,
                            dxo_ceildiv(call, cache.at[HEAD_WIDTH], dxo_number(call, 2)));
    dxo_expect(call, GROUP_PAST_KEY, cache);
    dxo_expect(call, GROUP_PAST_VALUE, cache);
    if (dxo_int(call, "sliding_window_cache", 0)) {
        dxo_require(call, dxo_le(call, dxo_needed_int(call, "local_window_size"), cached),
                    "the cache is shorter than the window");
    } else {
        kept = dxo_max(call, cached, total);
        dxo_expect_indices(call, GROUP_LAST_KEYS, kept);
        if (!dxo_optional_input(call, GROUP_QUERY_COUNTS))
            dxo_require(call,
                        dxo_or(call, dxo_le(call, total, cached),
                               dxo_eq(call, total, dxo_add(call, cached, keys))),
                        "the total length does not fit the cache");
    }
    if (!dxo_optional_input(call, GROUP_PAST_KEY) && bits != 0)
        call->types[1] = call->types[2] = 0; /* only the file tells how it is quantized */
    dxo_give_like(call, 2, dxo_give(call, 1, dxo_replace(call, cache, CACHED, kept)));
}

void dxo_group_query_attention(dxo_call *call)
{
    dxo_list query = dxo_sizes_of_rank(call, 0, 3);
    dx_expr batch = query.at[0], length = query.at[1], heads = dxo_needed_int(call, "num_heads");
    dx_expr total = dxo_size(call, dxo_integer(call, GROUP_TOTAL));
    dx_expr keys = dxo_optional_input(call, 1) ? dxo_sizes_of_rank(call, 1, 3).at[1] : length;
    bool has_past = dxo_has_both(call, GROUP_PAST_KEY, GROUP_PAST_VALUE);
    dxo_list cache = give_grouped(call, keys,
                                  has_past ? dxo_sizes_of_rank(call, GROUP_PAST_KEY, 4).at[CACHED]
                                           : dxo_number(call, 0));
    dxo_list scores = DXO_LIST(batch, heads, length, total);

    /* A layer that shares another's cache has no keys of its own. */
    dxo_require(call, dxo_or(call, dxo_eq(call, keys, length), dxo_equals(call, keys, 0)),
                "there must be a key for each query, or none");
    dxo_require_positive(call, batch, "the batch is empty");
    dxo_require_positive(call, length, "the sequence is empty");
    dxo_require(call, dxo_le(call, length, total), "the sequence is longer than the total length");
    if (dxo_optional_input(call, GROUP_QUERY_COUNTS))
        dxo_leave_unchecked(call, "the values of query_seqlens must fit the cache");
    else
        dxo_require(call,
                    dxo_or(call, dxo_equals(call, batch, 1),
                           dxo_or(call, dxo_equals(call, length, 1), dxo_eq(call, length, total))),
                    "several tokens may follow a past only in a batch of 1");
    dxo_expect(call, GROUP_QUERY_COUNTS, DXO_LIST(batch));
    dxo_expect_scalars(call, GROUP_TOTAL, GROUP_TOTAL + 1);
    expect_group_rotation(call, GROUP_COSINES, total, cache.at[HEAD_WIDTH]);
    dxo_expect(call, GROUP_POSITIONS, DXO_LIST(batch, DXO_NOT_KNOWN));
    if (dxo_optional_input(call, GROUP_POSITIONS))
        dxo_require(call, dxo_le(call, length, dxo_sizes_of_rank(call, GROUP_POSITIONS, 2).at[1]),
                    "a token has no position");
    expect_score_bias(call, GROUP_SCORE_BIAS, scores);
    dxo_expect(call, GROUP_SINKS, DXO_LIST(heads));
    give_group_caches(call, cache, keys, total);
    dxo_give(call, 3, scores);
    dxo_same(call, dxo_product(call, dxo_sizes_of_least_rank(call, GROUP_LAST_KEYS, 1)), batch);
}

void dxo_sparse_attention(dxo_call *call)
{
    enum { PAST_KEY = 3, PAST_VALUE, ROWS, COLUMNS, TOTAL, KEY_COUNTS, COSINES };
    dxo_list cache = give_grouped(call, dxo_sizes_of_rank(call, 0, 3).at[1],
                                  dxo_sizes_of_rank(call, PAST_KEY, 4).at[CACHED]);
    dxo_list rows = dxo_sizes_of_rank(call, ROWS, 2), columns = dxo_sizes_of_rank(call, COLUMNS, 2);
    dx_expr blocks = dxo_plus(call, rows.at[1], -1), total = dxo_integer(call, TOTAL);
    dx_expr covered = dxo_mul(call, blocks, dxo_needed_int(call, "sparse_block_size"));

    dxo_divide_exactly(call, dxo_needed_int(call, "num_heads"),
                       dxo_same(call, rows.at[0], columns.at[0]));
    dxo_require(call, dxo_le(call, columns.at[1], dxo_mul(call, blocks, blocks)),
                "a layout has more columns than blocks");
    dxo_require(call, dxo_le(call, total, dxo_min(call, covered, cache.at[CACHED])),
                "the sequence is longer than the layout or the cache");
    dxo_expect(call, PAST_KEY, cache);
    dxo_expect(call, PAST_VALUE, cache);
    dxo_expect(call, KEY_COUNTS, dxo_before(cache, 1));
    dxo_require(call, dxo_not(call, dxo_is_empty(call, dxo_sizes_of_rank(call, 0, 3))),
                "the queries are empty");
    dxo_leave_unchecked(call, "the values of its layout and lengths must fit the sizes");
    if (dxo_int(call, "do_rotary", 0))
        expect_group_rotation(call, COSINES, total, cache.at[HEAD_WIDTH]);
    dxo_give_like(call, 2, dxo_give(call, 1, cache));
}

void dxo_paged_attention(dxo_call *call)
{
    enum { KEY_CACHE = 3, VALUE_CACHE, STARTS, PAST_LENGTHS, BLOCK_TABLE };
    dxo_list query = dxo_sizes_of_rank(call, 0, 2), cache = dxo_sizes_of_rank(call, KEY_CACHE, 4);
    dx_expr width = grouped_head_width(call, query), groups = dxo_needed_int(call, "kv_num_heads");
    dx_expr batch = dxo_sizes_of_rank(call, BLOCK_TABLE, 2).at[0];
    int64_t value_width = dxo_int(call, "v_head_size", 0);

    for (size_t i = 1; i <= 2; i++)
        dxo_expect(call, i, DXO_LIST(query.at[0], dxo_mul(call, groups, width)));
    dxo_same(call, cache.at[2], groups);
    dxo_expect(call, VALUE_CACHE, cache);
    dxo_expect(call, STARTS, DXO_LIST(dxo_plus(call, batch, 1)));
    dxo_expect(call, PAST_LENGTHS, DXO_LIST(batch));
    dxo_note_gpu_inputs(call);
    dxo_give(
        call, 0,
        DXO_LIST(query.at[0], dxo_mul(call, dxo_needed_int(call, "num_heads"),
                                      value_width > 0 ? dxo_number(call, value_width) : width)));
    dxo_give_like(call, 2, dxo_give(call, 1, cache));
}

/* The input is [batch, length, heads * width] or [batch, heads, length, width], and the tables have
 * a row for each position. Returns [batch, length]. */
static dxo_list give_rotated(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes_of_least_rank(call, 0, 3), table = dxo_sizes_of_rank(call, 2, 2);
    int64_t given = dxo_int(call, "rotary_embedding_dim", 0), heads = dxo_int(call, "num_heads", 0);
    dx_expr rotated = dxo_add(call, table.at[1], table.at[1]), width = rotated;

    if (x.count > 3)
        width = dxo_sizes_of_rank(call, 0, 4).at[HEAD_WIDTH];
    else if (heads > 0)
        width = dxo_divide_exactly(call, x.at[2], dxo_number(call, heads));
    else
        dxo_divide_exactly(call, x.at[2], width);
    dxo_expect(call, 3, table);
    dxo_require(call, dxo_le(call, dxo_number(call, given), width),
                "rotary_embedding_dim is wider than a head");
    dxo_require(
        call,
        dxo_or(call, dxo_eq(call, table.at[1], dxo_floordiv(call, width, dxo_number(call, 2))),
               dxo_and(call, dxo_equals(call, rotated, given), dx_boolean(call->cx, given > 0))),
        "the table of rotations does not fit a head");
    if (!dxo_int(call, "is_packed_batching", 0))
        dxo_require(call, dxo_le(call, x.at[x.count - 2], table.at[0]),
                    "the sequence is longer than the table of rotations");
    return (dxo_list){dxo_copy(call, DXO_LIST(x.at[0], x.at[x.count - 2])), 2};
}

/* The positions are one for each token, or only the first. */
void dxo_rotation(dxo_call *call)
{
    dxo_list tokens = give_rotated(call);
    dx_expr end = dxo_sizes_of_rank(call, 2, 2).at[0];

    if (dxo_sizes(call, 1).count < 2) {
        dxo_expect_scalars(call, 1, 2);
        end = dxo_plus(call, dxo_sub(call, end, tokens.at[1]), 1);
    } else {
        dxo_expect(call, 1, tokens);
    }
    dxo_expect_indices(call, 1, end);
}

/* Each token has a position in time, height and width. */
void dxo_multimodal_rotation(dxo_call *call)
{
    dxo_list tokens = give_rotated(call), table = dxo_sizes_of_rank(call, 2, 2);
    dxo_list sections = dxo_ints(call, "mrope_section", 3, 0);
    int64_t given = dxo_int(call, "rotary_embedding_dim", 0);

    dxo_same(call, dxo_add(call, dxo_add(call, sections.at[0], sections.at[1]), sections.at[2]),
             given > 0 ? dxo_number(call, given / 2) : table.at[1]);
    dxo_expect(call, 1, dxo_insert(call, tokens, 0, dxo_number(call, 3)));
    dxo_expect_indices(call, 1, table.at[0]);
}
