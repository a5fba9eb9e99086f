/* Compiler extensions, which DX_PORTABLE turns all off, and assertions. */
#ifndef DX_BASE_COMPILER_H
#define DX_BASE_COMPILER_H

#if defined(__GNUC__) && !defined(DX_PORTABLE)
#define DX_EXTENSIONS 1
#if defined(__MINGW32__) && !defined(__clang__) /* where `printf` names Microsoft's, without %zu \
                                                 */
#define DX_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define DX_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif
#define DX_NOINLINE __attribute__((noinline))
#define DX_COLD __attribute__((cold, noinline))
#define DX_INLINE inline __attribute__((always_inline))
#define DX_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#else
#define DX_EXTENSIONS 0
#define DX_PRINTF(text, first)
#define DX_NOINLINE
#define DX_COLD
#define DX_INLINE inline
#define DX_UNLIKELY(condition) (condition)
#endif

/* For invariants, never for bad input. Without DX_ASSERTIONS the condition is compiled, and not
 * evaluated. The tests run optimized, so NDEBUG has no say. */
#ifdef DX_ASSERTIONS
#undef NDEBUG
#include <assert.h>
#define DX_ASSERT assert
#else
#define DX_ASSERT(condition) ((void)(0 && (condition)))
#endif

#define DX_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
