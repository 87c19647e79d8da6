"""A run as compiled code sees it: what the engine and a method's step share."""

from collections.abc import Callable

from core.compiled import Indices, Matrix, Struct, Vector, helper
from core.problems.objective import Objective

# A step returns RUNNING, or why it could not be taken. UNBOUNDED is a kind of `diverged`, and
# COLLAPSED of `stalled`. CONVERGED is for a method that minimises F plus a penalty of its own.
(
    RUNNING,
    DIVERGED,
    UNBOUNDED,
    GOAL,
    GRADIENT,
    PATTERN_ERROR,
    MAX_ITERATIONS,
    STALLED,
    SINGULAR,
    CANCELLED,
    VALIDATION,
    COLLAPSED,
    CONVERGED,
) = range(13)

# What a method can note for the inspector: a line search's (α, F), a golden section's
# (a, c, d, b, F(c), F(d)), Levenberg-Marquardt's (μ, F), a Wolfe search's (α, F, slope), and
# L-BFGS's (age, yᵀs, a, b) for each pair.
PROBE, SECTION, DAMPING, WOLFE_TRIAL, PAIR = range(5)
NOTE_WIDTH = 7


class RunState(Struct):
    objective: Objective
    size: int
    # A step moves x. The engine then brings F and its gradient up to date.
    x: Vector
    value: float
    gradient: Vector
    gradient_squares: float
    gradient_norm: float
    # A step sets this if it has done that itself, or has left x where it was.
    measured: int
    # F on the first row and on the latest, whichever point the run goes back to.
    first_value: float
    last_value: float
    # Updates made so far; −1 before the start has been evaluated.
    iteration: int
    # What the method has needed: points, gradients, and Hessians or Jacobians. A step counts its
    # own trials; if it makes any, the new x is one of them.
    evaluations: int
    gradients: int
    hessians: int
    stop: int
    seed: int

    # The method: both functions take this run and `method_state`, its settings and memory.
    method_state: Struct
    init: Callable[[Struct, Struct], None]
    step: Callable[[Struct, Struct], int]
    # A per-pattern method sets these: the error of the patterns that it is about to use, and
    # every how many iterations the whole problem is worth evaluating.
    pattern_error: float
    log_period: int
    # A method sets this while it uses no gradient, so that a small one is no reason to stop.
    searching: int

    # NaN turns a test off.
    goal: float
    gradient_tol: float
    # The gradient is divided by this for its test.
    faintness: Vector
    pattern_error_tol: float
    max_iterations: int

    # Where rows are held back: their error, now and at its best, with the iteration, F and x then.
    # After `patience` tests without a new best the run stops. If it is not 0, runs end at the best.
    validates: int
    validation: Objective
    patience: int
    failures: int
    validation_value: float
    best_validation: float
    best_iteration: int
    best_value: float
    best_x: Vector

    # Rows written and allowed. With no room at all, nothing is logged.
    log: Matrix
    rows: int
    room: int
    # `method_state` as plain numbers, and which of them are logged.
    method_numbers: Vector
    column_slots: Indices
    column_count: int

    # The inspector makes room here for the step that it replays.
    notes: Matrix
    note_count: int
    note_room: int


@helper
def note(run: RunState, kind: int, numbers: tuple[float, ...]) -> None:
    if run.note_count < run.note_room:
        run.notes[run.note_count, 0] = kind
        for k in range(len(numbers)):
            run.notes[run.note_count, 1 + k] = numbers[k]
        run.note_count += 1


@helper
def value_at(run: RunState, x: Vector) -> float:
    """F at a trial point."""
    run.evaluations += 1
    return run.objective.evaluate(run.objective, x, run.gradient, 0)
