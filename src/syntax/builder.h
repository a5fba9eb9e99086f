/* Running parsed text on a scope. */
#ifndef DX_SYNTAX_BUILDER_H
#define DX_SYNTAX_BUILDER_H

#include "syntax/function.h"
#include "syntax/tree.h"

/* What a `let`, an input or an output names. */
typedef struct dx_definition {
    dx_id symbol, node;
    uint64_t minus_ones;
} dx_definition;

typedef struct dx_builder {
    dx_scope *scope;
    dx_context *cx;
    dx_arena *arena;
    const dx_syntax *syntax;
    dx_value *stack; /* with room for the syntax's `most_values` */
    DX_VECTOR(dx_definition) definitions;
    dx_map definition_of;  /* from a symbol to its index in `definitions` */
    dx_map input_names;    /* from an input to the symbol that messages call it by */
    dx_map searched;       /* the nodes whose inputs are there */
    dx_map new_signatures; /* from an input or its name: see dx_parse_redeclaring */
    bool is_python;        /* the statement that is being built is */
    bool takes_new_names;  /* a name that is not declared is a symbol */
    bool is_in_signature;  /* and there it is being declared, whatever else it could mean */
    bool is_lone_list;     /* the text may be meant as a signature: see dx_parse */
    dx_id run_name;        /* the `lead` of a signature `[*lead, 4]` */
} dx_builder;

/* builder.c */

static inline dx_value dx_expression_value(dx_id node)
{
    return (dx_value){.form = DX_WRITTEN_EXPRESSION, .node = node};
}

/* Runs a statement's steps, and returns the values that they leave, or NULL on failure. They are
 * not admitted, and last until the next call. */
const dx_value *dx_build_values(dx_builder *builder, const dx_statement *statement);

/* The same for a statement with one value, which is admitted. */
const dx_value *dx_build_admitted(dx_builder *builder, const dx_statement *statement);

/* The same for a guard or clause. Leaves `scope->span` at the condition. */
dx_expr dx_build_condition(dx_builder *builder, const dx_statement *statement);

/* Defines `symbol`, unless it is 0, as the statement's value. */
void dx_run_let(dx_builder *builder, const dx_statement *statement, dx_id symbol);

/* names.c */

/* NULL for a name that is a symbol, or nothing yet. */
const dx_definition *dx_find_definition(dx_builder *builder, dx_id symbol);

void dx_define(dx_builder *builder, dx_definition definition);

/* A `let` or an output may stand for an input too, but is not its name. */
bool dx_is_name_of_input(const dx_builder *builder, dx_definition definition);

/* The symbol of the name that a statement declares, or 0 on failure. */
dx_id dx_declared_symbol(dx_builder *builder, const dx_statement *statement);

/* Whether the name is a definition, or a symbol that the scope has met. */
bool dx_is_declared(dx_builder *builder, dx_id symbol);

bool dx_is_path_step(const dx_syntax *syntax, const dx_syntax_step *step);

/* What a step's name means if it is not declared. The second gives INT64_MAX for `int_oo`, an axis
 * for `L['a'][0]` where `L['a']` is a shape, and otherwise 0. */
bool dx_may_be_none(const dx_builder *builder, const dx_syntax_step *step);
dx_id dx_implied_value(dx_builder *builder, const dx_syntax_step *step);

DX_COLD dx_id dx_refuse_name(dx_builder *builder, dx_id symbol, dx_span span);
DX_COLD dx_id dx_refuse_redeclaration(dx_builder *builder, dx_id symbol, dx_span span);

/* named_inputs.c */

/* Makes an input of each new name that a query uses as a shape. */
void dx_name_inputs(dx_builder *builder);

/* tensor_names.c */

/* Refuses, in a query whose inputs are named, what would take a tensor of Python's for its shape.
 */
void dx_check_tensor_names(dx_builder *builder);

/* conditions.c */

/* A `require` or `guard` statement, with the `else` after it if there is one. */
void dx_run_guard(dx_builder *builder, const dx_statement *statement);

/* Whether a statement's names and inputs are declared. The steps before `*checked` are known to be,
 * and it moves on. */
bool dx_has_its_names(dx_builder *builder, const dx_statement *statement, uint32_t *checked);

/* A `given` clause of a program. */
void dx_run_program_clause(dx_builder *builder, const dx_statement *statement);

/* input_statement.c */

void dx_run_input(dx_builder *builder, const dx_statement *statement);

/* statements.c */

void dx_run_statements(dx_builder *builder);

/* query.c */

/* Adds the clauses to the scope, and returns the expression. Leaves `scope->span` at it. */
dx_id dx_run_query(dx_builder *builder);

#endif
