/* Finding what a scope holds on a node. Changes go through undo.c. */
#include "scope/scope.h"

const dx_record *dx_find_record(const dx_scope *scope, dx_id node)
{
    uint32_t index = dx_map_get_index(&scope->record_of, node);
    return index != DX_NO_INDEX ? &scope->records.items[index] : NULL;
}
