/* The operators of ai.onnx.ml, whose sizes mostly come from the lengths of their attributes. */
#include "onnx/rules/domains.h"
#include "onnx/rules/rules.h"

/* Of a list of any kind; 0 if the node has none. */
static int64_t attribute_length(const dxo_call *call, const char *name)
{
    const dxo_attribute *list = dxo_optional_attribute(call, name);

    return list ? (int64_t)(list->integers.rank + list->real_count + list->text_count) : 0;
}

static dx_dims attribute_integers(const dxo_call *call, const char *name)
{
    const dxo_attribute *list = dxo_optional_attribute(call, name);

    return list ? list->integers : (dx_dims){0};
}

static dx_expr attribute_sum(dxo_call *call, const char *name)
{
    dxo_list terms = dxo_numbers(call, attribute_integers(call, name));
    dx_expr sum = dxo_number(call, 0);

    for (size_t i = 0; i < terms.count; i++)
        sum = dxo_add(call, sum, terms.at[i]);
    return sum;
}

typedef struct samples {
    dx_expr count, features;
} samples;

/* A row is a sample, and a vector is just one. */
static samples samples_in(dxo_call *call, size_t index)
{
    if (dxo_sizes_of_least_rank(call, index, 1).count == 1)
        return (samples){dxo_number(call, 1), call->inputs[index]->sizes.at[0]};

    dxo_list x = dxo_sizes_of_rank(call, index, 2);
    return (samples){x.at[0], x.at[1]};
}

/* Requires a list to have a number for each feature, in each of some rows. */
static void expect_features(dxo_call *call, samples x, const char *list, dx_expr rows)
{
    dxo_require(call,
                dxo_equals(call, dxo_mul(call, x.features, rows), attribute_length(call, list)),
                "the input has not as many features as the model");
}

static int64_t label_count(const dxo_call *call)
{
    return attribute_length(call, "classlabels_strings") +
           attribute_length(call, "classlabels_ints") +
           attribute_length(call, "classlabels_int64s");
}

/* A label for each sample, and its scores. */
static void give_classes(dxo_call *call, samples x, int64_t scores)
{
    call->types[0] = attribute_length(call, "classlabels_strings") > 0 ? DXO_STRING : DXO_INT64;
    call->types[1] = DXO_FLOAT;
    dxo_give(call, 0, DXO_LIST(x.count));
    dxo_give(call, 1, DXO_LIST(x.count, dxo_number(call, scores)));
}

/* Two classes may share one row of coefficients. */
static void linear_classifier(dxo_call *call)
{
    samples x = samples_in(call, 0);
    int64_t rows = attribute_length(call, "intercepts");

    expect_features(call, x, "coefficients", dxo_number(call, rows));
    give_classes(call, x, rows == 1 && label_count(call) == 2 ? 2 : rows);
}

static void linear_regressor(dxo_call *call)
{
    samples x = samples_in(call, 0);
    dx_expr targets = dxo_number(call, dxo_int(call, "targets", 1));

    expect_features(call, x, "coefficients", targets);
    dxo_give(call, 0, DXO_LIST(x.count, targets));
}

/* With support vectors and without probabilities, each pair of classes has a score. */
static void svm_classifier(dxo_call *call)
{
    samples x = samples_in(call, 0);
    dx_expr vectors = attribute_sum(call, "vectors_per_class");
    int64_t classes = label_count(call);
    bool is_linear = dxo_is(call, vectors, 0),
         has_pairs = !is_linear && attribute_length(call, "prob_a") == 0;

    expect_features(call, x, is_linear ? "coefficients" : "support_vectors",
                    is_linear ? dxo_number(call, classes) : vectors);
    give_classes(call, x, !has_pairs ? classes : classes > 2 ? classes * (classes - 1) / 2 : 2);
}

static void svm_regressor(dxo_call *call)
{
    samples x = samples_in(call, 0);
    int64_t vectors = dxo_int(call, "n_supports", 0);

    expect_features(call, x, vectors > 0 ? "support_vectors" : "coefficients",
                    dxo_number(call, vectors > 0 ? vectors : 1));
    dxo_give(call, 0, DXO_LIST(x.count, dxo_number(call, 1)));
}

/* The samples, which have each feature that a branch reads. ONNX Runtime reads only the first
 * feature of a vector. */
static samples samples_for_trees(dxo_call *call)
{
    samples x = samples_in(call, 0);
    dx_dims features = attribute_integers(call, "nodes_featureids");
    const dxo_attribute *modes = dxo_optional_attribute(call, "nodes_modes");
    int64_t last = 0;

    for (size_t i = 0; i < features.rank; i++) {
        bool is_leaf =
            modes && i < modes->text_count && dx_is_same_text(modes->texts[i], dx_string("LEAF"));

        last = !is_leaf && features.dims[i] > last ? features.dims[i] : last;
    }
    if (call->inputs[0]->sizes.count == 1)
        x.features = dxo_min(call, x.features, dxo_number(call, 1));
    dxo_require(call, dxo_lt(call, dxo_number(call, last), x.features),
                "a tree reads a feature that the input lacks");
    return x;
}

static void tree_classifier(dxo_call *call)
{
    give_classes(call, samples_for_trees(call), label_count(call));
}

static void tree_regressor(dxo_call *call)
{
    dxo_give(call, 0, DXO_LIST(samples_for_trees(call).count, dxo_needed_int(call, "n_targets")));
}

static void extract_features(dxo_call *call)
{
    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);
    dx_expr count = dxo_product(call, dxo_sizes(call, 1));

    dxo_require(call, dxo_at_least(call, count, 1), "it needs an index");
    dxo_expect_indices(call, 1, x.at[x.count - 1]);
    dxo_give(call, 0,
             x.count == 1 ? DXO_LIST(dxo_number(call, 1), count)
                          : dxo_replace(call, x, x.count - 1, count));
}

/* Each input is cut or padded to the width that is listed for it. */
static void join_features(dxo_call *call)
{
    dxo_list first = dxo_sizes_of_least_rank(call, 0, 1);
    dx_expr count = first.count == 1 ? dxo_number(call, 1) : first.at[0];

    dxo_ints(call, "inputdimensions", call->input_count, 0);
    dxo_require(call, dxo_at_least(call, count, 1), "there is no sample");
    for (size_t i = 1; i < call->input_count; i++) {
        dxo_list other = dxo_sizes_of_least_rank(call, i, 1);

        dxo_same(call, count, other.count == 1 ? dxo_number(call, 1) : other.at[0]);
    }
    dxo_give(call, 0, DXO_LIST(count, attribute_sum(call, "inputdimensions")));
}

static void scale_features(dxo_call *call)
{
    dxo_give_like(call, 0, dxo_input(call, 0));

    dxo_list x = dxo_sizes_of_least_rank(call, 0, 1);
    if (attribute_length(call, "scale") > 1)
        expect_features(call, (samples){.features = x.at[x.count > 1]}, "scale",
                        dxo_number(call, 1));
}

static void encode_one_hot(dxo_call *call)
{
    dxo_list x = dxo_sizes(call, 0);
    int64_t categories =
        attribute_length(call, "cats_int64s") + attribute_length(call, "cats_strings");

    dxo_give(call, 0, dxo_insert(call, x, x.count, dxo_number(call, categories)));
}

/* Without a list of values, strings become integers, and integers strings. */
static void map_labels(dxo_call *call)
{
    const dxo_attribute *values = dxo_optional_attribute(call, "values_tensor");
    const dxo_value *x = dxo_input(call, 0);

    if (values && values->tensor)
        call->types[0] = values->tensor->element_type;
    else if (dxo_optional_attribute(call, "values_floats"))
        call->types[0] = DXO_FLOAT;
    else if (dxo_optional_attribute(call, "values_int64s"))
        call->types[0] = DXO_INT64;
    else if (dxo_optional_attribute(call, "values_strings"))
        call->types[0] = DXO_STRING;
    else
        call->types[0] = x->type == DXO_STRING ? DXO_INT64 : x->type == DXO_INT64 ? DXO_STRING : 0;
    dxo_give_like(call, 0, x);
}

static void cast_map(dxo_call *call)
{
    call->types[0] = dxo_text_is(call, "cast_to", "TO_STRING")  ? DXO_STRING
                     : dxo_text_is(call, "cast_to", "TO_INT64") ? DXO_INT64
                                                                : DXO_FLOAT;
    dxo_give(call, 0,
             DXO_LIST(dxo_number(call, 1), dxo_text_is(call, "map_form", "SPARSE")
                                               ? dxo_number(call, dxo_int(call, "max_map", 1))
                                               : DXO_NOT_KNOWN));
}

static void vectorize_map(dxo_call *call)
{
    int64_t words =
        attribute_length(call, "string_vocabulary") + attribute_length(call, "int64_vocabulary");

    dxo_give(call, 0, DXO_LIST(dxo_number(call, 1), dxo_number(call, words)));
}

/* A sequence of maps, one for each sample. */
static void zip_map(dxo_call *call)
{
    samples x = samples_in(call, 0);

    dxo_same(call, x.features, dxo_number(call, label_count(call)));
    dxo_set_output(call, 0, dxo_sequence_like(call, dxo_unknown(call, 0), x.count));
}

static const dxo_row ml_operators[] = {
    {"ArrayFeatureExtractor", .rule = extract_features},
    {"Binarizer", .rule = dxo_same_shape},
    {"CastMap", .rule = cast_map, .types = {DXO_BY_RULE}},
    {"CategoryMapper", .rule = map_labels, .types = {DXO_BY_RULE}},
    {"DictVectorizer", .rule = vectorize_map, .types = {DXO_BY_RULE}},
    {"FeatureVectorizer", .rule = join_features, .types = {DXO_FLOAT}},
    {"Imputer", .signature = "[?, ...] -> in0"},
    {"LabelEncoder", .rule = map_labels, .types = {DXO_BY_RULE}},
    {"LinearClassifier", .rule = linear_classifier, .types = {DXO_BY_RULE}},
    {"LinearRegressor", .rule = linear_regressor, .types = {DXO_FLOAT}},
    {"Normalizer", .signature = "[?] | [?, ?] -> in0", .types = {DXO_FLOAT}},
    {"OneHotEncoder", .rule = encode_one_hot, .types = {DXO_FLOAT}},
    {"SVMClassifier", .rule = svm_classifier, .types = {DXO_BY_RULE}},
    {"SVMRegressor", .rule = svm_regressor, .types = {DXO_FLOAT}},
    {"Scaler", .rule = scale_features, .types = {DXO_FLOAT}},
    {"TreeEnsemble", .rule = tree_regressor},
    {"TreeEnsembleClassifier", .rule = tree_classifier, .types = {DXO_BY_RULE}},
    {"TreeEnsembleRegressor", .rule = tree_regressor, .types = {DXO_FLOAT}},
    {"ZipMap", .rule = zip_map, .types = {DXO_BY_RULE}},
};

const dxo_domain dxo_ml_domain = {"ai.onnx.ml", 1, 5, ml_operators, DX_COUNT(ml_operators)};
