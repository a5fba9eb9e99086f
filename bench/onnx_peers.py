"""The Python half of the benchmark's ONNX rows.

onnx_peers.py time FILE...    for each file, a line of nanoseconds for each of PEERS; empty if it fails
onnx_peers.py python FILE...  the same for FROM_PYTHON, which needs the package dimexpr
onnx_peers.py memory FILE DIMEXPR  writes a 1 GB model; prints the peak bytes of dimexpr and onnx.load
"""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

MOST_SECONDS = 1

onnx = import_module("onnx")


def by_onnx(data: bytes) -> object:
    return onnx.shape_inference.infer_shapes(data, data_prop=True)


def written_by_onnx(data: bytes) -> object:
    """What that calls, without parsing the bytes that it gets."""
    return onnx.shape_inference.C.infer_shapes(data, False, False, True)


def by_onnx_runtime(data: bytes) -> object:
    script = import_module("onnxruntime.tools.symbolic_shape_infer")
    return script.SymbolicShapeInference.infer_shapes(onnx.load_from_string(data), auto_merge=True)


def by_onnx_shape_inference(data: bytes) -> object:
    model = import_module("onnx_ir").from_proto(onnx.load_from_string(data))
    return import_module("onnx_shape_inference").infer_symbolic_shapes(model)


def by_dimexpr(data: bytes) -> object:
    return sys.modules["dimexpr.onnx"].infer_shapes(data)


def written_by_dimexpr(data: bytes) -> object:
    return sys.modules["dimexpr.onnx"].annotate(data)


PEERS = (written_by_onnx, by_onnx, by_onnx_runtime, by_onnx_shape_inference)
FROM_PYTHON = (written_by_dimexpr, written_by_onnx, by_dimexpr, by_onnx)


class TooSlow(BaseException):
    """No peer catches this."""


def give_up(*_: object) -> None:
    raise TooSlow


def times_of(infer: Callable[[bytes], object], data: bytes) -> list[int]:
    """None if the peer fails on the model. One that is too slow counts as if it ended then."""
    times: list[int] = []
    # Not the process's clock, which moves only in whole ticks while the timer is set.
    start = time.thread_time_ns()
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        while len(times) < 3 or sum(times) < 3e7:
            start = time.thread_time_ns()
            infer(data)
            times.append(time.thread_time_ns() - start)
    except TooSlow:
        return times[-1:] or [time.thread_time_ns() - start]
    except Exception:
        return []
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return times[1:]  # the first warms its caches


def write_heavy_model(path: str) -> None:
    """256 matrices of 4 MB in a row."""
    helper, side, count = onnx.helper, 1024, 256
    real = onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [helper.make_node("MatMul", [f"t{i}", f"w{i}"], [f"t{i + 1}"]) for i in range(count)],
        "heavy",
        [helper.make_tensor_value_info("t0", real, ["n", side])],
        [helper.make_tensor_value_info(f"t{count}", real, ["n", side])],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)])
    for i in range(count):
        weights = bytes(4 * side * side)
        model.graph.initializer.add(name=f"w{i}", data_type=real, dims=[side] * 2, raw_data=weights)
    onnx.save(model, path)


def peak_bytes_of(*command: str) -> int:
    """A child starts with its parent's peak, so the parent must not have held the model."""
    _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, command[0], list(command)), 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return int(usage.ru_maxrss) * 1024


def print_times(contenders: Iterable[Callable[[bytes], object]], paths: Iterable[str]) -> None:
    for path in paths:
        for infer in contenders:
            print(*times_of(infer, Path(path).read_bytes()))


def main(job: str, path: str, *rest: str) -> None:
    logging.disable()
    if job == "time":
        for peer in ("onnxruntime.tools.symbolic_shape_infer", "onnx_shape_inference"):
            import_module(peer)
        print_times(PEERS, (path, *rest))
    elif job == "python":
        import_module("dimexpr.onnx")
        print_times(FROM_PYTHON, (path, *rest))
    elif job == "write":
        write_heavy_model(path)
    else:
        subprocess.run([sys.executable, __file__, "write", path], check=True)
        print(peak_bytes_of(rest[0], "compile", path, "--all", "-o", os.devnull))
        print(peak_bytes_of(sys.executable, "-c", "import onnx, sys; onnx.load(sys.argv[1])", path))
        os.remove(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
