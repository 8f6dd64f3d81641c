"""An ONNX graph of doubles, built with Python's own arithmetic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


class Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._known: dict[tuple[str, tuple[int, ...], bytes], str] = {}

    def call(self, operator: str, *inputs: Any, **attributes: Any) -> "Tensor":
        """Add a node. An input that is not a tensor becomes a constant."""
        names = [x.name if isinstance(x, Tensor) else self._constant(x) for x in inputs]
        output = f"evenodds_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return Tensor(self, output)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self._known:
            self._known[key] = f"evenodds_constant_{len(self.constants)}"
            self.constants.append(numpy_helper.from_array(array, self._known[key]))
        return self._known[key]


@dataclass(frozen=True)
class Tensor:
    graph: Graph
    name: str

    __array_ufunc__ = None  # so that an array on the left hands its arithmetic over

    def call(self, operator: str, *others: Any, **attributes: Any) -> "Tensor":
        return self.graph.call(operator, self, *others, **attributes)

    def __add__(self, other: Any) -> "Tensor":
        return self.call("Add", other)

    def __sub__(self, other: Any) -> "Tensor":
        return self.call("Sub", other)

    def __mul__(self, other: Any) -> "Tensor":
        return self.call("Mul", other)

    def __truediv__(self, other: Any) -> "Tensor":
        return self.call("Div", other)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> "Tensor":
        return self.graph.call("Sub", other, self)

    def __rtruediv__(self, other: Any) -> "Tensor":
        return self.graph.call("Div", other, self)

    def where(self, condition: "Tensor", otherwise: Any) -> "Tensor":
        return self.graph.call("Where", condition, self, otherwise)

    def clip(self, low: float, high: float) -> "Tensor":
        return self.call("Max", low).call("Min", high)

    def sum_rows(self) -> "Tensor":
        return self.call("ReduceSum", np.array([1], np.int64))

    def max_rows(self) -> "Tensor":
        return self.call("ReduceMax", axes=[1])

    def look_up(self, table: Any) -> "Tensor":
        """The table's entry at each of these indices."""
        return self.graph.call("Gather", np.ascontiguousarray(table), self)

    def count_below(self, edges: Any) -> "Tensor":
        """How many of the sorted edges lie below each value, by a binary search."""
        steps = max(1, len(edges).bit_length())
        padded = np.concatenate([[-np.inf], edges, np.full(2**steps - len(edges), np.inf)])
        count: Any = np.int64(0)
        for step in 2 ** np.arange(steps, dtype=np.int64)[::-1]:
            probe = count + step
            edge = self.graph.call("Gather", padded, probe)
            count = self.graph.call("Where", self.call("Greater", edge), probe, count)
        found: Tensor = count
        return found
