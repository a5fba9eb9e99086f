"""What a new user tries first. `install` runs this where only the package is installed."""

from pathlib import Path

import dimexpr

assert (Path(dimexpr.__file__).parent / "_core.pyi").exists()

half = dimexpr.compile("in0.d0 * in0.d1 // 2")
assert half((3, 4)) == 6

scope = dimexpr.Scope()
n = scope.symbol("n")
assert repr(scope.simplify(n // 4 // 2)) == "n // 8"
assert scope.prove(n % 8 < 8)

shapes = dimexpr.onnx.infer_shapes(Path(__file__).with_name("flatten.onnx"))
assert str(shapes["y"]) == "(batch, 3 * width)"

point = dimexpr.Point(11, dimexpr.Extent(["host", "gpu"], [2, 8]))
assert dict(point) == {"host": 1, "gpu": 3}
