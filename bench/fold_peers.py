"""The Python half of the benchmark's rows on folding.

fold_peers.py model FILE DIMEXPR   a line for the original, dimexpr, onnxslim and onnxsim: size nodes,
                                   and nanoseconds to fold, to load and to run; 0 for what failed
fold_peers.py memory FILE DIMEXPR  writes a 1 GB model; prints the peak bytes of the three tools
"""

import logging
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from onnx_peers import peak_bytes_of

PEERS = ("onnxslim", "onnxsim")
FILLERS = ("ConstantOfShape", "Expand", "Range", "Tile")
OPEN_SIZE = 64

numpy, onnx = import_module("numpy"), import_module("onnx")


def subgraphs_of(node: Any) -> list[Any]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def stored_tensors(graph: Any) -> Iterator[Any]:
    yield from graph.initializer
    for node in graph.node:
        yield from (attribute.t for attribute in node.attribute if attribute.HasField("t"))
        for inner in subgraphs_of(node):
            yield from stored_tensors(inner)


def size_nodes_in(graph: Any, is_size: dict[str, bool]) -> int:
    """Those that read a shape, or only sizes and constants. `is_size` is False for a constant."""
    is_size = is_size | {tensor.name: False for tensor in graph.initializer}
    lengths: set[str] = set()
    count = 0
    for node in graph.node:
        kinds = {is_size.get(name) for name in node.input if name}
        # One that fills a tensor as long as a list of sizes still computes only with sizes.
        fills = node.op_type in FILLERS and not lengths.issuperset(node.input)
        if inner := subgraphs_of(node):
            count += sum(size_nodes_in(each, is_size) for each in inner)
        elif kinds <= {False}:
            is_size |= dict.fromkeys(node.output, False)
        elif node.op_type in ("Shape", "Size") or not (None in kinds or fills):
            if node.op_type == "Shape" and kinds == {True}:
                lengths.update(node.output)
            is_size |= dict.fromkeys(node.output, True)
            count += 1
    return count


def write_completed(path: str, copy: str, command: str) -> None:
    """A workload may lack its weights, and the ranks of its outputs, which onnxsim needs."""
    model, random = onnx.load(path, load_external_data=False), numpy.random.default_rng(0)
    for tensor in stored_tensors(model.graph):
        if tensor.data_location == tensor.EXTERNAL:
            kind = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            weights = random.uniform(0.01, 0.02, tuple(tensor.dims)).astype(kind)
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights, tensor.name))
    with silence():
        shaped = subprocess.check_output([command, "compile", path, "--emit", "onnx", "-o", "-"])
    for output, inferred in zip(model.graph.output, onnx.load_from_string(shaped).graph.output):
        found = inferred.type.tensor_type
        if found.HasField("shape") and not output.type.tensor_type.HasField("shape"):
            open_axes = onnx.TensorShapeProto(dim=[{}] * len(found.shape.dim))
            output.type.tensor_type.shape.CopyFrom(open_axes)
    onnx.save(model, copy)


@contextmanager
def silence() -> Iterator[None]:
    """The benchmark reads both streams, and the peers' C++ writes to them too."""
    sys.stdout.flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    with open(os.devnull, "w") as nowhere:
        for stream in kept:
            os.dup2(nowhere.fileno(), stream)
    try:
        yield
    finally:
        sys.stdout.flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)


def fold_by_peer(peer: str, path: str, folded: str) -> None:
    tool, model = import_module(peer), onnx.load(path)
    with silence():
        onnx.save(tool.slim(model) if peer == "onnxslim" else tool.simplify(model)[0], folded)


def cpu_nanoseconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time_ns() + (children.ru_utime + children.ru_stime) * 1e9


def least_time_of(work: Callable[[], object], turns: int) -> int:
    times = []
    for _ in range(turns):
        start = cpu_nanoseconds()
        work()
        times.append(cpu_nanoseconds() - start)
    return int(min(times))


def times_in_onnx_runtime(path: str) -> tuple[int, int]:
    """To load the model, and to run it on a batch of 1 whose other open sizes are OPEN_SIZE."""
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    graph = onnx.load(path).graph
    stored, feed = {tensor.name for tensor in graph.initializer}, {}
    for value in (value for value in graph.input if value.name not in stored):
        kind = value.type.tensor_type
        sizes = [axis.dim_value or (OPEN_SIZE if i else 1) for i, axis in enumerate(kind.shape.dim)]
        feed[value.name] = numpy.ones(sizes, onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type))
    with suppress(Exception):  # ONNX Runtime's errors share no narrower base
        session = runtime.InferenceSession(path, options)
        loading = least_time_of(lambda: runtime.InferenceSession(path, options), 3)
        return loading, least_time_of(lambda: session.run(None, feed), 20)
    return 0, 0


def measure(tool: str, command: str) -> tuple[int, ...]:
    """The peers are timed without their imports, and dimexpr with the start of its process."""
    original, folded = "original.onnx", f"{tool}.onnx"

    def fold() -> None:
        if tool in PEERS:
            fold_by_peer(tool, original, folded)
        else:
            subprocess.run([command, "fold", original, "-o", folded], check=True, capture_output=True)

    try:
        folding = 0 if folded == original else least_time_of(fold, 2)
    except Exception:
        if tool not in PEERS:
            raise
        return size_nodes_in(onnx.load(original).graph, {}), 0, 0, 0
    with silence():
        times = (0, 0) if tool in PEERS else times_in_onnx_runtime(folded)
    return size_nodes_in(onnx.load(folded).graph, {}), folding, *times


def main(job: str, path: str, argument: str) -> None:
    logging.disable()
    if not all(map(find_spec, PEERS)):
        return  # no output says that they are missing
    if job == "model":
        write_completed(path, "original.onnx", argument)
        for tool in ("original", "dimexpr", *PEERS):
            print(*measure(tool, argument))
    elif job in PEERS:
        fold_by_peer(job, path, argument)
    else:
        writer = os.path.join(os.path.dirname(__file__), "onnx_peers.py")
        subprocess.run([sys.executable, writer, "write", path], check=True)
        with silence():
            ours = peak_bytes_of(argument, "fold", path, "-o", os.devnull)
        print(ours)
        for peer in PEERS:
            print(peak_bytes_of(sys.executable, __file__, peer, path, os.devnull))
        os.remove(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
