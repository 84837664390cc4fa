"""Sizes past which the package refuses at once, before memory is taken."""

MODEL_COLUMNS = 2_000
FACTOR_LEVELS = 500
# Of a streamed table that time or absorb brings into memory.
HELD_CELLS = 200_000_000
# Rows times columns of one simulated data set that is held whole.
SIMULATED_NUMBERS = 20_000_000
FOLDS = 100
SEGMENTS = 100
IMPUTATIONS = 200
IMPUTED_COLUMNS = 200
# Rows times model columns.
IMPUTED_CELLS = 4_000_000
KEPT_DRAWS = 5_000_000
BEST_SUBSET_TERMS = 40
SAMPLED_ORDERS = 1_000_000
RESAMPLED_NUMBERS = 100_000_000
# Past this, the specification curve is sampled.
EXACT_SPECIFICATION_TERMS = 20
# Past these, Shapley shares come from sampled orders.
EXACT_SHAPLEY_TERMS = 25
EXACT_SHAPLEY_HIERARCHY = 2**20
