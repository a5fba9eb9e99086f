/*
 * A tracer with a cache. It traces a function that branches on a size, keeps each trace's shapes
 * and guards as a program, and traces again only when no program accepts the inputs.
 */
#include <dimexpr/dimexpr.h>

#include <inttypes.h>
#include <stdio.h>

enum { MOST_TRACES = 8, WORDS = 256, CHUNK = 1024 };

/*
 * The shapes of this function:
 *
 *     def embed(tokens, table):                 # [batch, length], [words, width]
 *         if tokens.shape[1] > 1024:
 *             tokens = pad_and_split(tokens)    # [batch * chunks, 1024]
 *         return table[tokens]
 */
static dx_expr embed(dx_context *cx, dx_scope *scope, dx_expr tokens, dx_expr table)
{
    dx_expr chunk = dx_constant(cx, CHUNK);
    dx_expr sizes[] = {dx_dim(cx, tokens, 0), dx_dim(cx, tokens, 1), dx_dim(cx, table, 1)};
    bool is_long;

    dx_decide(scope, dx_gt(cx, sizes[1], chunk), dx_string("embed.py:2"), &is_long);
    if (is_long) {
        sizes[0] = dx_mul(cx, sizes[0], dx_ceildiv(cx, sizes[1], chunk));
        sizes[1] = chunk;
    }
    return dx_list(cx, sizes, 3);
}

/* The ids are whatever tells the host's tensors apart, such as their addresses. */
static dx_program *trace(const dx_dims *inputs, dx_error *error)
{
    const uint64_t ids[] = {7001, 7002};
    dx_context *cx = dx_context_new(NULL);
    dx_scope *scope = dx_scope_new(cx);
    dx_expr tokens = dx_trace_tensor(scope, ids[0], inputs[0]);
    dx_expr table = dx_trace_tensor(scope, ids[1], inputs[1]);

    dx_add_output(scope, dx_string("embedded"), embed(cx, scope, tokens, table));
    dx_map_inputs(scope, ids, 2);
    dx_program *program = dx_compile(scope);

    dx_take_error(cx, error); /* one check for all the calls above */
    dx_scope_free(scope);
    dx_context_free(cx);
    return program;
}

typedef struct trace_cache {
    dx_program *programs[MOST_TRACES];
    size_t count;
} trace_cache;

/* A miss means another trace. Any other failure is a bad input, which dx_run will describe. */
static const dx_program *find_or_trace(trace_cache *cache, const dx_dims *inputs, dx_error *error)
{
    int64_t work[WORDS];

    for (size_t i = 0; i < cache->count; i++)
        if (dx_accepts(cache->programs[i], inputs, 2, NULL, 0, work, WORDS) != DX_MISS)
            return cache->programs[i];
    dx_program *program = trace(inputs, error);
    if (program && cache->count == MOST_TRACES)
        dx_program_free(cache->programs[--cache->count]);
    if (program)
        cache->programs[cache->count++] = program;
    return program;
}

static bool call(trace_cache *cache, int64_t batch, int64_t length)
{
    const int64_t tokens[] = {batch, length}, table[] = {50257, 768};
    const dx_dims inputs[] = {{tokens, 2}, {table, 2}};
    size_t traces = cache->count;
    int64_t work[WORDS];
    dx_error error;

    const dx_program *program = find_or_trace(cache, inputs, &error);
    if (!program || dx_run(program, inputs, 2, NULL, 0, work, WORDS, &error) != DX_OK) {
        printf("error: %s\n", error.message);
        return false;
    }
    const int64_t *sizes = dx_output_dims(program, work, 0).dims;
    printf("%s [%" PRId64 ", %" PRId64 "] -> [%" PRId64 ", %" PRId64 ", %" PRId64 "]\n",
           cache->count > traces ? "traced" : "cached", batch, length, sizes[0], sizes[1],
           sizes[2]);
    return true;
}

int main(void)
{
    trace_cache cache = {0};
    bool ran = call(&cache, 1, 128) && call(&cache, 8, 512) && call(&cache, 2, 3000) &&
               call(&cache, 0, 1024) && call(&cache, 4, 1025);

    printf("5 calls, %zu traces\n", cache.count);
    for (size_t i = 0; i < cache.count; i++)
        dx_program_free(cache.programs[i]);
    return ran && cache.count == 2 ? 0 : 1;
}
