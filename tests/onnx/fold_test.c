/* The nodes that folding leaves. python/tests/test_onnx_runtime.py runs folded models. */
#include "onnx/models.h"
#include "onnx/passes/model.h"

enum { TEXT = 2048, MOST_SHOWN = 16 };

#define SIZE(x, axis) "Gather(Shape(" #x "), " #axis ")"
#define AXIS(x, axis) "Unsqueeze(" SIZE(x, axis) ", [0])"

/* Spells a scalar size at such length that it is worth building anew, and reads it. */
#define FILLED(size) "y = ConstantOfShape(Unsqueeze(" PADDED(PADDED(PADDED(size))) ", [0])); out y"
#define FLOOR_OF(a, b) "Div(Sub(" a ", Mod(" a ", " #b ")), " #b ")"
#define PADDED(size) "Sub(Add(Sub(Add(" size ", 1), 1), 1), 1)"

/* A loop whose body makes the next state `t` from `s`. */
#define LOOP(type, statement)                                                     \
    "in x: " type ", k: i64[]; y = Loop(k, true, x, body={in i, c, s; " statement \
    "; out c, t}); out y"

/* `#2` is the output of the third node shown, and `^` is a tensor of an enclosing graph. */
static const struct {
    const char *model, *nodes;
} rows[] = {
    /* A size is computed once, from the first tensor that has it. */
    {"in x: f32[n, 4]; y = Tile(x, Concat(" AXIS(x, 1) ", [1], axis=0)); out y", "Tile(x,[4,1])"},
    {"in x: f32[n, m]; t = Neg(x); y = Range(0," SIZE(t, 1) ", 1); z = Range(1," SIZE(x,
                                                                                      1) ", 1); "
                                                                                         "out y, z",
     "Shape(x) Gather(#0,1) Range(0,#1,1) Range(1,#1,1)"},
    {"in x: f32[n, m];" FILLED(SIZE(x, 1)), "Shape<1,2>(x) ConstantOfShape(#0)"},
    {"opset 13; in x: f32[n, m];" FILLED(SIZE(x, 1)),
     "Shape(x) Gather(#0,[1]) ConstantOfShape(#1)"},
    {"in x: f32[n, m]; y = ConstantOfShape(Concat(" AXIS(x, 1) "," AXIS(x, 0) ", axis=0)); out y",
     "Shape(x) Gather(#0,[1,0]) ConstantOfShape(#1)"},
    {"in x: f32[n]; y = ConstantOfShape(Concat([2], [3]," AXIS(x, 0) ", axis=0)); out y",
     "Shape(x) Concat<0>([2,3],#0) ConstantOfShape(#1)"},
    {"in x: f32[n, m]; s = Add(" SIZE(x, 0) "," SIZE(
         x, 1) "); r = Range(0, s, 1); t = Neg(r);" FILLED("s") ", t",
     "Shape(x) Gather(#0,0) Gather(#0,1) Add(#1,#2) Range(0,#3,1) Neg(#4) Shape(#4) "
     "ConstantOfShape(#6)"},
    {"in x: f32[n]; t = NonZero(x);" FILLED(SIZE(t, 1)),
     "NonZero(x) Shape<1,2>(#0) ConstantOfShape(#1)"},

    /* Arithmetic, in the operators of the opset. Div rounds toward zero, and `//` does not. */
    {"in x: f32[n];" FILLED("Div(" SIZE(x, 0) ", 2)"), "Shape(x) Div(#0,[2]) ConstantOfShape(#1)"},
    {"in x: f32[n];" FILLED("Mod(" SIZE(x, 0) ", 3)"), "Shape(x) Mod(#0,[3]) ConstantOfShape(#1)"},
    {"in x: f32[n];" FILLED("Min(" SIZE(x, 0) ", 3)"), "Shape(x) Min(#0,[3]) ConstantOfShape(#1)"},
    {"in x: f32[n]; y = Range(" PADDED(PADDED("Div(Sub(" SIZE(x, 0) ", 5), 2)")) ", 9, 1); out y",
     "Shape(x) Gather(#0,0) Less(#1,5) Not(#2) Add(#1,1) Div(#4,2) Sub(#5,1) Div(#1,2) "
     "Where(#3,#6,#7) Sub(#8,2) Range(#9,9,1)"},

    {"in x: f32[n]; y = Range(" PADDED(PADDED(FLOOR_OF("Sub(1, Size(x))", 2))) ", 9, 1); out y",
     "Shape(x) Gather(#0,0) Less(1,#1) Not(#2) Div(#1,2) Sub(0,#4) Where(#3,0,#5) Range(#6,9,1)"},

    /* The order of terms does not matter. */
    {"in x: f32[a], w: f32[b], v: f32[c]; y = Range(0, Add(Add(Size(x), Size(w)), Size(v)), 1);"
     "z = Range(1, Add(Size(v), Add(Size(w), Size(x))), 1); out y, z",
     "Size(x) Size(w) Add(#0,#1) Size(v) Add(#2,#3) Range(0,#4,1) Range(1,#4,1)"},
    {"in x: f32[a], w: f32[b]; t = Concat(x, w, axis=0); y = ConstantOfShape(Add(Shape(w), "
     "Shape(x))); out t, y",
     "Concat<0>(x,w) Shape(#0) ConstantOfShape(#1)"},

    /* Outputs keep their names. */
    {"in x: f32[2, 3]; y = Shape(x); out y", "Identity([2,3])"},
    {"in x: f32[n]; y = Identity(Neg(x)); z = Identity(x); out y, z", "Neg(x) Identity(x)"},
    {"in x: f32[2]; y = Cast(Equal(Cast(Size(x), to=6), i32[](2)), to=1); out y", "Cast<1>(1)"},

    /* A constant target: by copying, by the result, and by broadcasting. */
    {"in x: f32[n, m]; y = Reshape(x, Concat(" AXIS(x, 0) ", [-1, 2], axis=0)); out y",
     "Reshape(x,[0,-1,2])"},
    {"in x: f32[n, 4]; y = Reshape(x, Concat(" AXIS(x, 0) ", [-1, 2], axis=0), allowzero=1); out y",
     "Reshape(x,[0,2,2])"},
    {"in x: f32[n, m, 4]; y = Reshape(x, Concat(Mul(" AXIS(x, 0) "," AXIS(
         x, 1) "), [4], axis=0)); out y",
     "Reshape(x,[-1,4])"},
    {"in x: f32[n, 1]; y = Expand(x, Concat(" AXIS(x, 0) ", [3], axis=0)); out y",
     "Expand(x,[1,3])"},
    /* [0, -1] would refuse an empty batch. */
    {"in x: f32[n, m, 2]; y = Reshape(x, Concat(" AXIS(x, 0) ", Mul(" AXIS(
         x, 1) ", [2]), axis=0), allowzero=1); out y",
     "Shape<0,1>(x) Shape<1,2>(x) Mul(#1,[2]) Concat<0>(#0,#2) Reshape<1>(x,#3)"},
    {"in x: f32[n, m]; y = Reshape(x, Concat(" AXIS(x, 0) ", [-1, 2], axis=0), allowzero=1); out y",
     "Shape<0,1>(x) Concat<0>(#0,[-1,2]) Reshape<1>(x,#1)"},

    /* Nodes that change nothing, and their neighbours that do. */
    {"in x: f32[n, m]; y = Neg(Cast(Pad(Slice(Expand(Reshape(x, Shape(x)), [1]), [0], Shape(x, "
     "end=1)),"
     "[0, 0, 0, 0]), to=1)); out y",
     "Neg(x)"},
    {"in x: f32[4]; y = Neg(Slice(x, [-1], [-5], [0], [-1])); out y",
     "Slice(x,[-1],[-5],[0],[-1]) Neg(#0)"},
    {"in x: f32[4]; y = Neg(Pad(x, [1, -1])); out y", "Pad(x,[1,-1]) Neg(#0)"},
    {"in x: f16[4]; y = Neg(Reshape(x, [4])); out y", "Reshape(x,[4]) Neg(#0)"},

    /* A node that may refuse an input stays, even if it is dead. */
    {"in x: f32[n]; t = Relu(Add(x, f32[1])); y = Neg(x); out y", "Neg(x)"},
    {"in x: f32[n], w: f32[m]; y = Neg(Reshape(x, Shape(w))); out y",
     "Shape(w) Reshape(x,#0) Neg(#1)"},
    {"in x: f32[n]; y = Size(MatMul(x, f32[3])); out y", "MatMul(x,_) Identity(1)"},
    {"in x: i64[3]; y = Shape(Gather(f32[9], x)); out y", "Gather(_,x) Identity([3])"},
    {"in x: f32[n]; y = Mul(Div(6, Sub(Size(x), 3)), 0); out y",
     "Size(x) Sub(#0,3) Div(6,#1) Identity(0)"},

    /* What is in doubt: an unknown operator, a default, and a size that runtimes differ on. */
    {"in x: f32[2]; info t: f32[2]; t = Novel(x); y = Shape(t); out y", "Novel(x) Shape(#0)"},
    {"in x: f32[4], _1: i64[1]; t = Reshape(x, i64[1](4)); y = Neg(t); out y",
     "Reshape(x,_1) Neg(#0)"},
    {"in x: f32[4]; y = Shape(Slice(x, [3], [2147483647], [0], [-1])); out y",
     "Constant() Constant() Constant() Constant() Slice(x,#0,#1,#2,#3) Shape(#4)"},
    {"opset 21; in x: f32[1, 1, 2]; y = Shape(MaxPool(x, kernel_shape=[1], strides=[2], "
     "ceil_mode=1)); out y",
     "MaxPool(x) Shape(#0)"},

    /* An integer that could wrap around is unknown, unless it is bounded. */
    {"in x: f32[n]; y = Neg(Reshape(x, Cast(Cast(Shape(x), to=6), to=7))); out y",
     "Shape(x) Cast<6>(#0) Cast<7>(#1) Reshape(x,#2) Neg(#3)"},
    {"in x: f32[n]; y = ConstantOfShape(Cast(Cast(Min(Shape(x), [9]), to=6), to=7)); out y",
     "Shape(x) Min(#0,[9]) ConstantOfShape(#1)"},
    {"in x: f32[n]; y = Sub(Add(Size(x), 9223372036854775807), Size(x)); out y",
     "Size(x) Add(#0,9223372036854775807) Sub(#1,#0)"},
    {"in x: f32[n]; t = Gather(f32[9], Cast(Expand(Size(x), [300]), to=6)); y = Less(Size(x), 9); "
     "out t, y",
     "Size(x) Expand(#0,[300]) Cast<6>(#1) Gather(_,#2) Less(#0,9)"},

    /* Subgraphs. */
    {"in x: f32[n], c: bool[]; t = If(true, then_branch={a = Tile(x, i64[1](2)); out a}, "
     "else_branch={a = Neg(x); out a});"
     "y = If(c, then_branch={a = Neg(t); out a}, else_branch={a = Abs(t); out a}); out y",
     "Tile(x,[2]) If(c){Neg(^)}{Abs(^)}"},
    {"in x: f32[n, 2]; y = If(Equal(" SIZE(x, 1) ", 2), then_branch={a = Neg(x); out a},"
                                                 "else_branch={a = Abs(x); out a}); out y",
     "Neg(x)"},
    {"in x: f32[n], c: bool[]; t = If(false, then_branch={a = Neg(x); out a}, else_branch={a = "
     "Tile(x, [2]); out a});"
     "y = If(c, then_branch={a = Neg(Reshape(t, Shape(t))); out a}, else_branch={a = Abs(t); out "
     "a}); out y",
     "Tile(x,[2]) If(c){Neg(^)}{Abs(^)}"},
    {"in x: f32[n], c: bool[]; t = If(c, then_branch={a = Neg(x); out a}, else_branch={a = Abs(x); "
     "out a});"
     "y = Neg(x); out y",
     "Neg(x)"},
    {"in x: f32[2], c: bool[]; t = If(c, then_branch={a = Reshape(x, [3]); out a}, else_branch={a "
     "= Neg(Identity(x)); out a});"
     "out t",
     "Reshape(c,[1]) Not(#0) Cast<7>(#1) Sub([2],#2) Reshape(#2,#3) Neg(x)"},
    {"in x: f32[2]; y = Loop(Size(x), true, x, body={in i, c, s; t = Concat(s, s, axis=0); u = "
     "Reshape(t, Shape(t));"
     "out c, u}); out y",
     "Loop(2,1,x){Concat<0>(s,s)}"},
    {"in x: f32[n, 2]; y = Loop(Size(x), true, x, body={in i, c, s; t = If(Equal(Shape(s, "
     "start=1), [1]),"
     "then_branch={a = Squeeze(s, [1]); out a}, else_branch={a = Neg(s); out a}); out c, t}); out "
     "y",
     "Size(x) Loop(#0,1,x){Neg(s)}"},
    {"in x: f32[2]; y = Loop(3, true, x, body={in i, c, s; t = If(Less(i, 2),"
     "then_branch={a = Abs(s); out a}, else_branch={a = Neg(s); out a}); out c, t}); out y",
     "Loop(3,1,x){Less(i,2) If(#0){Abs(s)}{Neg(s)}}"},
    {"in x: f32[2]; y = Loop(3, true, x, body={in i, c, s; t = If(Less(i, 3),"
     "then_branch={a = Abs(s); out a}, else_branch={a = Neg(s); out a}); out c, t}); out y",
     "Loop(3,1,x){Abs(s)}"},

    /* In a body, only what every iteration keeps is known: a size, a rank, or elements. */
    {LOOP("f32[2, 3]",
          "t = Concat(s, ConstantOfShape(Concat([1], Shape(s, start=1), axis=0)), axis=0)"),
     "Loop(k,1,x){ConstantOfShape([1,3]) Concat<0>(s,#0)}"},
    {LOOP("f32[2, 3]", "t = Concat(s, ConstantOfShape(Shape(s)), axis=0)"),
     "Loop(k,1,x){Shape(s) ConstantOfShape(#0) Concat<0>(s,#1)}"},
    {LOOP("f32[2, 3]", "t = Add(Transpose(s), Cast(Shape(s, end=1), to=1))"),
     "Loop(k,1,x){Transpose(s) Shape<1>(s) Cast<1>(#1) Add(#0,#2)}"},
    {LOOP("f32[2]", "t = Add(Unsqueeze(s, [0]), Cast(Size(Shape(s)), to=1))"),
     "Loop(k,1,x){Unsqueeze(s,[0]) Shape(s) Size(#1) Cast<1>(#2) Add(#0,#3)}"},
    {"in x: f32[2], k: i64[]; y, _, _ = Loop(k, true, x, 3, 3, body={in i, c, s, a, b; "
     "t = Add(s, Cast(Mul(Add(a, 1), b), to=1)); e = Identity(a); f = Add(b, 1); out c, t, e, f}); "
     "out y",
     "Loop(k,1,x,3,3){Mul(4,b) Cast<1>(#0) Add(s,#1) Identity(a) Add(b,1)}"},
    {"in x: f32[2], k: i64[]; y = Loop(k, true, SequenceEmpty(), body={in i, c, s; "
     "t = SequenceInsert(s, Reshape(x, Shape(x))); out c, t}); out y",
     "SequenceEmpty() Loop(k,1,#0){SequenceInsert(s,x)}"},
    {"in x: f32[2], k: i64[]; y = Loop(k, true, x, body={in i: i64[1], c, s; "
     "t = Add(s, Cast(Size(Shape(i)), to=1)); out c, t}); out y",
     "Loop(k,1,x){Cast<1>(1) Add(s,#0)}"},
    /* What the first iteration requires is not known before it. */
    {"in x: f32[n], k: i64[]; y = Loop(k, true, x, body={in i, c, s; t = Neg(Reshape(s, [4])); out "
     "c, t}); out y",
     "Loop(k,1,x){Reshape(s,[4]) Neg(#0)}"},
    {"in x: f32[n]; t = Loop(3, true, x, body={in i, c, s; a = Neg(s); out c, a}); y = Abs(x); out "
     "y",
     "Abs(x)"},
    {"in x: f32[n, m, 2]; y = Scan(x, num_scan_inputs=1, scan_input_axes=[1], body={in r; "
     "t = Tile(r, Concat([1], Shape(r, start=1), axis=0)); out t}); out y",
     "Scan(x){Tile(r,[1,2])}"},
    {"opset 8; in x: f32[b, n, 2]; y = Scan(, x, num_scan_inputs=1, body={in r; t = Tile(r, "
     "Shape(r)); out t}); out y",
     "Scan(,x){Tile(r,[2])}"},
    {"in x: seq f32[2]; y = SequenceMap(x, body={in r; t = Tile(r, Shape(r)); out t}); out y",
     "SequenceMap(x){Tile(r,[2])}"},
    /* ONNX Runtime may let this state grow. */
    {"in x: f32[n, m], w: f32[k]; y = Scan(w, x, num_scan_inputs=1, body={in s, r; t = Add(s, "
     "Identity(r)); out t}); out y",
     "Scan(w,x){Identity(r) Add(s,#0)}"},

    {"opset 6; in x: f32[2]; y = Shape(Identity(x)); out y", "Identity(x) Shape(#0)"},
    {"function F(a) { b = Identity(a); out b }; in x: f32[2]; y = Shape(my.F(x)); out y",
     "F(x) Identity([2])"},
};

/* `given` is assumed, and `bound` is a name that the host sets to 4. */
static const struct {
    const char *model, *given, *bound, *nodes, *accepted, *refused;
} fixing_rows[] = {
    {"in x: f32[n, 0], w: f32[m, 2]; y = Shape(Concat(x, w, axis=1)); out y", "n == 4 and m == 4",
     NULL, "Identity([4,2])", "x.d0 == 4, w.d0 == 4", "x.d0 == 5, w.d0 == 5"},
    {"in x: f32[n]; y = Range(0, Size(x), 2); out y", NULL, "n", "Identity([0,2])", "x.d0 == 4",
     "x.d0 == 5"},
    {"in x: f32[?]; y = Neg(x); out y", "x_d0 == 4", NULL, "Neg(x)", "x.d0 == 4", "x.d0 == 5"},
    {"in x: f32[n]; y = Slice(x, [3], [2147483647], [0], [-1]); out y", NULL, "n", NULL,
     "x.d0 == 4", "x.d0 == 5"},
    {"opset 6; in x: f32[n]; y = Identity(x); out y", NULL, "n", "Identity(x)", "x.d0 == 4",
     "x.d0 == 5"},
    {"in x: f32[n]; y = Neg(Slice(x, [0], [8])); out y", "n <= 8", NULL,
     "Neg(x) Shape(x) Less([8],#1) Not(#2) Cast<7>(#3) Sub([2],#4) Reshape(#4,#5) Gather(#6,[0]) "
     "Concat<0>([0],#7) Gather(#8,[0]) "
     "Reshape(#0,#9)",
     "n == 8", "n == 9"},
    {"in x: f32[n], k: i64[]; y = If(Greater(k, 3), then_branch={a = Neg(x); out a}, "
     "else_branch={a = Abs(x); out a}); out y",
     NULL, "k", NULL, "k == 4", "k == 5"},
    {"in x: f32[n, m]; y = Novel(x); out y: f32", "n % 4 == 0, n != m", NULL, NULL,
     "n == 8, m == 4", "n == 4, m == 4"},
    {"in x: f32[n]; y = Neg(x); out y", "(n - 5) // 2 == -1", NULL, NULL, "n == 4", "n == 2"},
    {"in x: f32[n, m]; y = Neg(x); out y", "abs(n - m) >= ceildiv(n, 3)", NULL, NULL,
     "n == 4, m == 6", "n == 4, m == 5"},
    {"opset 9; in x: f32[n, m]; y = Neg(x); out y", "min(n, m) % 3 > -max(n, m) + 5", NULL, NULL,
     "n == 2, m == 4", "n == 3, m == 5"},
    {"in x: f32[n, m]; y = Neg(x); out y", "(m > 8 if n > 2 else align(m, 4) < n + 3)", NULL, NULL,
     "n == 2, m == 4", "n == 3, m == 4"},
};

/* What is declared for each tensor with a name of one letter. A size that is a name is quoted. */
static const struct {
    const char *model, *given, *shapes;
} shape_rows[] = {
    {"in x: f32[n, m]; y = Neg(x); out y", "n == 4", "x[4,'m']y[4,'m']"},
    {"in x: f32[n], c: bool[]; y = If(c, then_branch={a = Concat(x, x, axis=0); out a},"
     "else_branch={b = Neg(x); out b}); out y",
     NULL, "x['n']c[]a['n + n']b['n']y['n + n if c != 0 else n']"},
    {"in x: f32[n, 2]; y = Loop(3, true, x, body={in i, c, s; t = Concat(s, x, axis=0); out c, "
     "t}); out y",
     NULL, "x['n',2]i[]s['Loop_3',2]t['Loop_3 + n',2]y['4 * n',2]"},
    /* If it does not iterate, ONNX Runtime gives whatever sizes it knows. */
    {"in x: f32[n], k: i64[]; y = Loop(k, true, body={in i, c; t = Neg(x); out c, t}); out y",
     "n == 4", "x['4']k[]"},
};

typedef struct shown_graph {
    dx_writer writer;
    const dxo_node *nodes[TEXT];
    size_t count;
} shown_graph;

static void show_constant(dx_writer *writer, const dxo_stored_tensor *tensor)
{
    size_t count = tensor->dims.rank > 0 ? (size_t)tensor->dims.dims[0] : 1;
    int64_t elements[MOST_SHOWN];

    if (count > MOST_SHOWN || !dxo_read_stored(tensor, count, elements)) {
        dx_write(writer, "_");
        return;
    }
    dx_write(writer, tensor->dims.rank > 0 ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        dx_write(writer, i > 0 ? "," : "");
        dx_write_integer(writer, elements[i]);
    }
    dx_write(writer, tensor->dims.rank > 0 ? "]" : "");
}

static void show_input(shown_graph *shown, const dxo_node *node, const dxo_variable *input)
{
    size_t place = 0;

    while (place < shown->count && shown->nodes[place] != input->producer)
        place++;
    if (input->initializer && !input->is_overridable)
        show_constant(&shown->writer, input->initializer);
    else if (!input->producer)
        dx_write_text(&shown->writer, input->name);
    else if (input->graph != node->graph)
        dx_write(&shown->writer, "^");
    else
        dx_write_format(&shown->writer, "#%zu", place);
}

static void show_graph(shown_graph *shown, const dxo_graph *graph)
{
    dx_writer *writer = &shown->writer;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const dxo_node *node = graph->nodes.items[i];
        const dxo_attribute *attributes = node->attributes.items;
        bool has_integers = !node->has_subgraphs && node->attributes.count > 0 &&
                            attributes[0].kind == DXO_ATTRIBUTE_INT;

        dx_write(writer, i > 0 ? " " : "");
        dx_write_text(writer, node->op->name);
        for (size_t k = 0; has_integers && k < node->attributes.count; k++) {
            dx_write(writer, k > 0 ? "," : "<");
            dx_write_integer(writer, attributes[k].integer);
        }
        dx_write(writer, has_integers ? ">(" : "(");
        for (size_t k = 0; k < node->input_count; k++) {
            dx_write(writer, k > 0 ? "," : "");
            if (node->inputs[k])
                show_input(shown, node, node->inputs[k]);
        }
        dx_write(writer, ")");
        for (size_t k = 0; node->has_subgraphs && k < node->attributes.count; k++) {
            if (!attributes[k].graph)
                continue;
            dx_write(writer, "{");
            show_graph(shown, attributes[k].graph);
            dx_write(writer, "}");
        }
        shown->nodes[shown->count++] = node;
    }
}

static void expect_nodes(const char *expected)
{
    char text[TEXT] = "";
    shown_graph shown = {.writer = dx_writer_on(text, TEXT)};

    show_graph(&shown, model->graphs.graph);
    ck_assert_msg(strcmp(text, expected) == 0, "%s, and not %s", text, expected);
}

static void show_shapes(dx_writer *writer, const dxo_graph *graph)
{
    for (size_t i = 0; i < graph->variables.count; i++) {
        const dxo_variable *variable = graph->variables.items[i];
        const dxo_node *node = variable->producer;

        for (size_t k = 0; node && k < node->attributes.count; k++)
            if (node->attributes.items[k].graph)
                show_shapes(writer, node->attributes.items[k].graph);
        if (variable->name.length > 1 || !variable->declared.has_rank)
            continue;
        dx_write_format(writer, "%c[", variable->name.data[0]);
        for (size_t k = 0; k < variable->declared.rank; k++) {
            const dxo_axis_type *axis = &variable->declared.axes[k];

            dx_write(writer, k > 0 ? "," : "");
            if (dxo_is_fixed_axis(axis))
                dx_write_integer(writer, axis->size);
            else
                dx_write_format(writer, "'%.*s'", DX_SHOW(axis->name));
        }
        dx_write(writer, "]");
    }
}

/* Afterwards `model` is what was written. */
static void reload(void)
{
    size_t size = dx_onnx_save(model, NULL, 0, &failure);
    bytes file = {malloc(size + 1), size};

    ck_assert_uint_eq(dx_onnx_save(model, file.data, size, NULL), size);
    ck_assert_msg(load_bytes(file), "%s", failure.message);
}

/* In a scope of its own. */
static dx_onnx_fold_report fold_and_reload(const char *given, const char *bound)
{
    dx_scope *own = dx_scope_new(cx);
    dx_onnx_fold_report report;

    if (given)
        dx_onnx_assume(model, dx_string(given), NULL);
    if (bound)
        dx_bind_symbol(own, dx_symbol(cx, dx_string(bound)), 4);
    ck_assert_msg(dx_onnx_fold(model, own, &report, &failure) == DX_OK, "%s", failure.message);
    dx_scope_free(own);
    reload();
    return report;
}

static void expect_no_further_change(const char *given, const char *bound)
{
    dx_onnx_fold_report report = fold_and_reload(given, bound);

    ck_assert_uint_eq(report.nodes_after, report.nodes_before);
}

START_TEST(folding_leaves_these_nodes)
{
    ck_assert_msg(load(rows[_i].model), "%s", failure.message);
    fold_and_reload(NULL, NULL);
    expect_nodes(rows[_i].nodes);
    expect_no_further_change(NULL, NULL);
    expect_nodes(rows[_i].nodes);
}
END_TEST

START_TEST(folding_declares_these_shapes)
{
    char text[TEXT] = "";
    dx_writer writer = dx_writer_on(text, TEXT);

    ck_assert_msg(load(shape_rows[_i].model), "%s", failure.message);
    fold_and_reload(shape_rows[_i].given, NULL);
    show_shapes(&writer, model->graphs.graph);
    ck_assert_msg(strcmp(text, shape_rows[_i].shapes) == 0, "%s, and not %s", text,
                  shape_rows[_i].shapes);
}
END_TEST

/* Whether the model's own requirements allow these clauses. */
static bool accepts(const char *clauses)
{
    dx_scope *own = dx_scope_new(cx);

    ck_assert_int_eq(dx_onnx_infer(model, own, 0, &failure), DX_OK);

    bool is_accepted =
        dx_parse_statements(
            own, dx_string(dxo_format(&model->arena, "and given %s", clauses).data)) == DX_OK;
    dx_take_error(cx, NULL);
    dx_scope_free(own);
    return is_accepted;
}

START_TEST(a_folded_model_holds_its_inputs_to_what_was_given)
{
    ck_assert(load(fixing_rows[_i].model) && accepts(fixing_rows[_i].refused));
    fold_and_reload(fixing_rows[_i].given, fixing_rows[_i].bound);
    if (fixing_rows[_i].nodes)
        expect_nodes(fixing_rows[_i].nodes);
    expect_no_further_change(NULL, NULL);
    if (!fixing_rows[_i].nodes)
        expect_no_further_change(fixing_rows[_i].given, fixing_rows[_i].bound);
    ck_assert(accepts(fixing_rows[_i].accepted));
    ck_assert(!accepts(fixing_rows[_i].refused));
}
END_TEST

START_TEST(checks_can_be_added_without_folding)
{
    ck_assert(load("in x: f32[n]; t = Identity(x); u = Shape(x); y = Neg(t); out y"));
    dx_onnx_assume(model, dx_string("n % 2 == 0"), NULL);
    ck_assert_int_eq(dx_onnx_add_checks(model, scope, 0, &failure), DX_OK);
    ck_assert(dx_is_valid(tensor_named("t").shape) && dx_is_valid(tensor_named("u").shape));
    reload();
    ck_assert(accepts("n == 4") && !accepts("n == 5"));
}
END_TEST

START_TEST(before_ir_version_4_a_constant_is_a_node)
{
    bytes file = model_from_text("in x: f32[2, 3]; y = ConstantOfShape(Shape(x)); out y");

    file.data[1] = 3;
    ck_assert(load_bytes(file));
    fold_and_reload(NULL, NULL);
    expect_no_further_change(NULL, NULL);
    expect_nodes("Constant() ConstantOfShape(#0)");
}
END_TEST

START_TEST(what_cannot_be_folded_is_an_error)
{
    ck_assert_int_eq(dx_onnx_fold(NULL, scope, NULL, &failure), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_onnx_add_checks(NULL, scope, 0, &failure), DX_ERROR_ARGUMENT);
    ck_assert(load("opset 6; in x: f32[n]; y = Neg(x); out y"));
    dx_onnx_assume(model, dx_string("n % 2 == 0"), NULL);
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "arithmetic of opset 6");

    ck_assert(load("in x: f32[n]; out x"));
    dx_onnx_assume(model, dx_string("n > 2"), NULL);
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "the model has no node");

    ck_assert(load("in x: f32[n]; y = Neg(x); out y"));
    dx_onnx_assume(model, dx_string("m > 2"), NULL);
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_NAME, "'m'");

    ck_assert(load("in x: f32[2]; y = Reshape(x, [3]); out y"));
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_SHAPE, "Reshape -> y cannot run");

    ck_assert(load("in x: f32[n, 2, 3], w: f32[n, 2, 4]; y = Concat(x, w, axis=1); out y"));
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_SHAPE, "Concat -> y cannot run");

    ck_assert(load("in x: f32[n, m]; y = Neg(x); out y"));
    dx_onnx_assume(model, dx_string("n % m == 0"), NULL);
    dx_onnx_fold(model, scope, NULL, &failure);
    expect_failure(DX_ERROR_ARGUMENT, "could not check 'n % m == 0'");
    ck_assert_uint_eq(dx_onnx_save(model, NULL, 0, NULL), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    use_models(tests);
    tcase_add_loop_test(tests, folding_leaves_these_nodes, 0, COUNT(rows));
    tcase_add_loop_test(tests, a_folded_model_holds_its_inputs_to_what_was_given, 0,
                        COUNT(fixing_rows));
    tcase_add_loop_test(tests, folding_declares_these_shapes, 0, COUNT(shape_rows));
    tcase_add_test(tests, checks_can_be_added_without_folding);
    tcase_add_test(tests, before_ir_version_4_a_constant_is_a_node);
    tcase_add_test(tests, what_cannot_be_folded_is_an_error);
}
