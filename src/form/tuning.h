/* The algebra's tunable limits. They trade time for power: past one, an answer is weaker, and never
 * wrong. docs/algebra.md lists those that a user can meet. */
#ifndef DX_FORM_TUNING_H
#define DX_FORM_TUNING_H

/* The normal form. An expression past one of these stays as written, or is an unknown value. */
enum {
    DX_MAX_DEPTH = 40, /* of nested quotients, minima and choices */
    DX_MOST_TERMS = 128,
    DX_MOST_TERMS_PAST_ALLOWANCE = 6,
    DX_MOST_FACTORS = 64,
    DX_HIGHEST_EXPANDED_POWER = 16,
    DX_MOST_MINIMUM_OPERANDS = 16,
    DX_MOST_JOINED = 32,           /* operands of one `and` or `or` */
    DX_MOST_NESTING = 64,          /* of rules that call one another, which share the stack */
    DX_MOST_QUOTIENT_NESTING = 96, /* the same for division, which no form can do without */
};

/* The allowance, in steps, for reading or spelling. Past it only the cheapest rules run. */
enum {
    DX_STEPS_FOR_AN_ATOM = 8,
    DX_FIRST_ALLOWANCE = 20000,
    DX_EARLY_NODES = 2000,
    DX_EARLY_NODE_ALLOWANCE = 200, /* more for each of those nodes */
    DX_NODE_ALLOWANCE = 10,        /* and for each after them */
    DX_SEARCH_ALLOWANCE = 200000,  /* for the forms of a search's cases and lemmas */
};

/* Rewriting, and the search for a range. */
enum {
    DX_MOST_TERMS_TO_SPLIT = 12,   /* of a numerator, into high and low digits */
    DX_MOST_DIGITS = 8,            /* the same for a comparison */
    DX_MOST_COMPARED_OPERANDS = 4, /* of a minimum, to compare one by one */
    DX_MOST_TERMS_TO_NARROW = 8,   /* of a fact, to narrow each one's range */
    DX_MOST_RELATED_POWERS = 8,   /* in one division, that are written as multiples of each other */
    DX_MOST_REWRITING_ROUNDS = 4, /* through the equalities */
    DX_DEEPEST_BRANCH = 4,        /* that is read again under its condition */
    DX_LARGEST_BRANCH = 200,      /* the same, in operations */
    DX_NODE_RANGE_FUEL = 48,      /* operators that the ranges of nodes are found through */
    DX_RANGE_FUEL = 48,           /* polynomials that one search for a bound may visit */
    DX_LARGEST_RATIO = 1 << 16,   /* that is sought between a numerator and its divisor */
    DX_FACTS_IN_A_ROW = 2,        /* that one such bound may combine */
};

/* From a form back to an expression. */
enum {
    DX_SMALLEST_WORTH_SPELLING_FIRST = 6, /* operations */
    DX_DEEPEST_SPELLED_FIRST = 2,         /* the atoms of such a form */
    DX_MOST_PASSES = 4,                   /* of simplifying a result again */
    DX_SMALLEST_TO_REPEAT = 3,            /* operations */
    DX_LARGEST_TO_REPEAT = 1000,
    DX_SPELLING_FUEL = 48,
    DX_MOST_TERMS_TO_SEARCH = 32,
    DX_MOST_TERMS_OF_A_PART = 3,      /* of a sum, that is searched before the whole is */
    DX_SMALLEST_WORTH_COLLECTING = 5, /* operations */
    DX_MOST_COLLECTED_TERMS = 256,    /* of a sum, that the later ones are compared with */
    DX_MOST_ATOMS_TO_TRY = 3,
    DX_MOST_PEELS = 4,
    DX_DEEPEST_REARRANGING = 6,
    DX_MOST_FITTING_VALUES = 32, /* of the nodes below one, that may show a new step to fit */
    DX_OVERFLOW_FUEL = 600,      /* steps, atoms and comparisons to show that for one spelling */
};

/* The facts that a question uses. Guards come by the thousand, and one that is left unproved costs
 * only a check, so they get fewer. */
enum {
    DX_MOST_FACTS = 96,
    DX_MOST_FACTS_OF_A_VARIABLE = 32, /* so that one with many leaves room for the others */
    DX_FACTS_FOR_A_GUARD = 32,
    DX_CROWD_OF_FACTS = 64, /* in a scope, past which a guard uses only the next */
    DX_FACTS_IN_A_CROWD = 8,
    DX_MOST_FACTS_SCANNED = 256,  /* of a variable, for the small equalities that come first */
    DX_FEW_FACTS = 8,             /* in a scope, which simplifying reads whatever their size */
    DX_FACT_SIZE_FOR_A_NODE = 16, /* past that, the operations of facts that it reads */
    DX_MOST_FINGERPRINTED = 64,   /* operations of a comparison, to find the facts on it */
    DX_FACTS_FOR_LEARNING = 8,    /* a fact is read again whenever it is used */
    DX_LARGEST_TRIED_FACT = 32, /* operations, of one that is tried at a variable's least values */
    DX_MOST_TRIED_VALUES = 128,
    DX_LARGEST_FACT = 100000, /* operations; any question near it would have to read it */
};

/* Heights, in nodes, for the summaries of a tall expression: see simplifier/summary.h. */
enum {
    DX_LOWEST_SEGMENTED = 256,
    DX_LOWEST_SUMMARIZED = 64,
    DX_BAND = 32,                 /* segments end at its multiples, and are one to two of it tall */
    DX_WIDEST_EDGE = 4,           /* nodes that a segment may end on */
    DX_MOST_FOLLOWED_BOUNDS = 32, /* of data-dependent sizes, before the rest are summarized */
};

/* Steps of the work for each guard: see policy/effort.h. */
enum {
    DX_MOST_EXCESS_STEPS = 2000000,
    DX_USUAL_STEPS = 1000, /* of an attempt, which are not charged */
    DX_STEPS_WORTH_A_PROOF = 20000,
    DX_STEPS_REPAID_BY_A_SKIP = 50,
    /* Simplifying each link of a chain that does not shrink would be quadratic. Past this many
     * operations, that is left to whoever simplifies or compiles the end of the chain. */
    DX_LARGEST_SIMPLIFIED_LINK = 256,
    DX_SMALL_CONDITION = 12, /* operations, that a throttled scope still works on */
};

/* Shares of a scope's budget. */
enum {
    DX_GUARDS_PER_BUDGET = 32,
    DX_BOUND_ATTEMPTS_PER_BUDGET = 32,
    DX_SHARES_WITH_PROBES = 8, /* one is kept for probes, in case the solver uses up the rest */
};

/* The search over cases, and its solver. */
enum {
    DX_DEEPEST_CASE = 160,         /* bounds the recursion */
    DX_DEEPEST_PRODUCT_SPLIT = 14, /* since splitting on values need never end */
    DX_PRODUCT_SPLIT_STEPS = 500,  /* charged for each such split */
    DX_MOST_TERMS_TO_FACTOR = 24,
    DX_LARGEST_SPLIT_MODULUS = 8, /* for a case of each residue of a factor */
    DX_NARROW_ENOUGH = 64,        /* values of a factor, to split on it first */
    DX_LEMMA_ROUNDS = 6,          /* in one case */
    DX_MULTIPLYING_STEPS = 6,     /* charged for each term of a lemma */
    DX_MOST_LEMMA_TERMS = 24,     /* of a row that is multiplied by a bound */
    DX_MOST_TERMS_OF_A_PAIR = 3,  /* and of one that is multiplied by a row */
    DX_PROPAGATION_ROUNDS = 4,
    DX_MOST_NESTED_GAPS = 24,
    DX_MOST_CANDIDATES = 64, /* to eliminate next, so that a sparse system takes linear time */
    DX_EXACT_RANKS = 3,      /* of an input of unknown rank, that each get a case */
};

/* Probes, which try points. */
enum {
    DX_PROBE_COUNT = 40,
    DX_WIDEST_PROBE = 20,   /* bits */
    DX_LONGEST_LINE = 44,   /* bits */
    DX_FARTHEST_PROBE = 60, /* bits, for a bound */
    DX_NEAREST_FAR_PROBE = 8,
    DX_SMALL_ENOUGH = 16, /* for a point that is shown */
};

/* The periodic set of values that a condition leaves one variable. */
enum {
    DX_LONGEST_PERIOD = 1 << 30,
    DX_LONGEST_FACTORED_PERIOD = 1 << 14, /* that is tried as several moduli */
    DX_STEPS_TO_RESPELL = 1 << 18,        /* for one simplified condition */
    DX_STEPS_TO_SOLVE = 1 << 22,          /* for one size of a program */
    DX_SHORTEST_PERIODIC = 2,             /* operations, as in `n % 2 == 0`: not worth respelling */
    DX_LARGEST_TO_RESPELL = 1000,         /* operations */
    DX_LARGEST_PRUNED_DEMAND = 32, /* operations, of a pruned guard that a size's rule uses */
    DX_MOST_SPELLED_PARTS = 4,     /* ranges of residues, exceptions or alternatives */
    DX_MOST_LISTED_MEMBERS = 4,
    DX_SHORTEST_LEAP = 256, /* values that the search for a nearest size rules out together */
    DX_MOST_LEAPS = 4096,   /* that one such search tries */
};

/* Pruning. */
enum {
    DX_PRUNING_BLOCK = 64,                      /* guards */
    DX_MOST_TRIED_ALTERNATIVES = 16,            /* of one rule on sizes */
    DX_MOST_LEARNED_FOR_ALTERNATIVES = 1 << 14, /* conditions, to shorten all such rules */
};

#endif
