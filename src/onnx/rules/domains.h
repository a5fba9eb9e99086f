/* The tables of operators, which the engine is handed. */
#ifndef DXO_DOMAINS_H
#define DXO_DOMAINS_H

#include "onnx/engine/rule_tools.h"

extern const dxo_domain dxo_standard_domain;

/* All of them, and then NULL. */
extern const dxo_domain *const dxo_domains[];

#endif
