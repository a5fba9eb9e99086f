/* All of dimexpr. A host that links only the runtime includes runtime.h instead. */
#ifndef DIMEXPR_DIMEXPR_H
#define DIMEXPR_DIMEXPR_H

#include <dimexpr/algebra.h>
#include <dimexpr/compile.h>
#include <dimexpr/context.h>
#include <dimexpr/expr.h>
#include <dimexpr/list.h>
#include <dimexpr/memory.h>
#include <dimexpr/parse.h>
#include <dimexpr/runtime.h>
#include <dimexpr/scope.h>
#include <dimexpr/shape.h>
#include <dimexpr/sizes.h>
#include <dimexpr/trace.h>

#endif
