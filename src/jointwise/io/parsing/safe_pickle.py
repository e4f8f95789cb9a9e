"""Unpickling that builds only arrays and plain containers, and so never runs code from a file."""

import io
import math
import pickle
import pickletools
from collections import OrderedDict
from typing import Any

import numpy as np


class _Dtype:
    """Stands in for ``numpy.dtype``, whose own state could pass bytes off as pointers to objects."""

    def __init__(self, code: str, *_flags: object) -> None:
        self.plain = np.dtype(str(code))
        if self.plain.kind not in "biufSUO":
            raise pickle.UnpicklingError(f"it holds an array of type {code}, which is neither numbers nor text")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.plain = self.plain.newbyteorder(state[1])


class _Array(np.ndarray):
    """An array that takes its state only if the values are as many as its shape promises."""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        version, shape, dtype, fortran_order, values = state
        if len(values) != math.prod(shape) * (1 if dtype.plain.hasobject else dtype.plain.itemsize):
            raise pickle.UnpicklingError("an array holds fewer or more values than its shape promises")
        super().__setstate__((version, shape, dtype.plain, fortran_order, values))


def _from_buffer(values: bytes, dtype: _Dtype, shape: tuple[int, ...], order: Any, axes: Any = None) -> np.ndarray:
    flat = np.frombuffer(values, dtype.plain)
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)


_ALLOWED: dict[str, Any] = {
    "numpy.ndarray": None,  # only ever an argument of _reconstruct
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(0),
    "numpy.core.multiarray.scalar": lambda dtype, value: np.frombuffer(value, dtype.plain)[0] if value else "",
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _encoding: text.encode("latin1"),  # how protocol 2 spells bytes
    "builtins.bytes": lambda: b"",
    "builtins.set": set,
    "builtins.frozenset": frozenset,
    "collections.OrderedDict": OrderedDict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        spelled = f"{module}.{name}".replace("numpy._core", "numpy.core").replace("__builtin__", "builtins")
        if spelled not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, but only arrays and plain containers are read")
        return _ALLOWED[spelled]


def loads(data: bytes) -> Any:
    """The arrays, numbers, text and plain containers in a pickle. Anything else is a ``pickle.UnpicklingError``."""
    # The unpickler allocates for whatever length or memo index it is told, so these are checked first.
    for opcode, argument, _ in pickletools.genops(data):
        if opcode.name.endswith("PUT") and (argument or 0) > len(data):
            raise pickle.UnpicklingError("it refers to more objects than it can hold")
    return _Unpickler(io.BytesIO(data), encoding="latin1").load()
