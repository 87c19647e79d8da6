"""What compiled code is written with: kernels, helpers, structs and their array types.

Only `compiler` and the `numba_*` modules import Numba, and only when a kernel is not in the store,
so an ordinary launch does not pay for it.
"""

from core.compiled.kernel import Kernel, helper, kernel
from core.compiled.structs import Indices, LaneMatrix, Matrix, Struct, Vector

__all__ = ["Indices", "Kernel", "LaneMatrix", "Matrix", "Struct", "Vector", "helper", "kernel"]
