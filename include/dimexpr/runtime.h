/* The half of dimexpr that links without the compiler. */
#ifndef DIMEXPR_RUNTIME_H
#define DIMEXPR_RUNTIME_H

#include <dimexpr/core.h>
#include <dimexpr/dims.h>
#include <dimexpr/labels.h>
#include <dimexpr/layout.h>
#include <dimexpr/program.h>

#endif
