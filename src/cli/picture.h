/* A picture of the arena: a box for each buffer, over the steps that it lives. */
#ifndef DX_CLI_PICTURE_H
#define DX_CLI_PICTURE_H

#include "snapshot.h"

/* A whole SVG document. */
void append_picture(buffer *svg, const open_sizes *sizes, const snapshot *taken);

#endif
