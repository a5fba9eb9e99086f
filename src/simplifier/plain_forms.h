/* Forms so plain that the simplifier can spell them without a look at how they were written. */
#ifndef DX_SIMPLIFIER_PLAIN_FORMS_H
#define DX_SIMPLIFIER_PLAIN_FORMS_H

#include "form/form.h"

/* Whether `p` is `k * x + c`, or that around a quotient of such. */
bool dx_is_plain_chain(const dx_polynomial *p);

/* Whether `p` is a shallow formula of products, quotients and minima, with no variable twice. */
bool dx_repeats_nothing(const dx_polynomial *p);

/* Whether no node that was read stood for another, as a solved variable or a decided choice does.
 */
bool dx_has_read_as_written(const dx_workspace *workspace);

#endif
