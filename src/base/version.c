#include <dimexpr/core.h>

const char *dx_version(void)
{
    return DX_VERSION;
}
