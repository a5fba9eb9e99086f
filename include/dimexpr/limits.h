/* Every limit on input. Past one, a call fails at once and its error names the limit. */
#ifndef DIMEXPR_LIMITS_H
#define DIMEXPR_LIMITS_H

#define DX_MAX_RANK 64                      /* axes in a shape */
#define DX_MAX_INPUTS 65536                 /* inputs of a program: in0 to in65535 */
#define DX_MAX_TEXT 67108864                /* bytes of source text, or of a compiled program */
#define DX_MAX_NESTING 10000                /* brackets open at once in source text */
#define DX_MAX_NODES 16777216               /* distinct nodes in a context */
#define DX_MAX_BUFFERS 1048576              /* buffers in a memory plan */
#define DX_MAX_PRINTED 67108864             /* bytes of text that one call prints */
#define DX_MAX_MESSAGE 896                  /* bytes of an error message; a longer one is cut */
#define DX_DEFAULT_MEMORY_LIMIT 2147483648U /* bytes in a context: dx_set_memory_limit */

#endif
