/* The tables of operators, which the engine is handed. */
#ifndef DXO_DOMAINS_H
#define DXO_DOMAINS_H

#include "onnx/engine/rule_tools.h"

extern const dxo_domain dxo_standard_domain, dxo_ml_domain;

/* ONNX Runtime's: those that it adds to ONNX's domain, com.microsoft and com.microsoft.nchwc. */
extern const dxo_domain dxo_unofficial_domain, dxo_microsoft_domain, dxo_blocked_domain;

/* All of them, and then NULL. */
extern const dxo_domain *const dxo_domains[];

#endif
