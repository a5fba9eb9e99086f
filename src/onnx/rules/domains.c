#include "onnx/rules/domains.h"

const dxo_domain *const dxo_domains[] = {&dxo_standard_domain,  &dxo_unofficial_domain,
                                         &dxo_microsoft_domain, &dxo_blocked_domain,
                                         &dxo_ml_domain,        NULL};
