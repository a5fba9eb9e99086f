#include "onnx/rules/domains.h"

const dxo_domain *const dxo_domains[] = {&dxo_standard_domain, NULL};
