"""What scikit-learn's tools ask of an estimator.

Its own base class is not used, since importing that takes longer than all the rest of labelling a clip.
"""

from __future__ import annotations

import inspect
from dataclasses import dataclass, fields
from typing import Any, Self

from jointwise.data import JointwiseError
from jointwise.data.errors import listed


@dataclass(repr=False, eq=False)
class Estimator:
    """A dataclass whose fields are its parameters, and whose fitted attributes end in ``_``."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. With ``deep``, also those of an estimator among them, as ``outer__inner``."""
        parameters = {field.name: getattr(self, field.name) for field in fields(self)}
        for outer, value in list(parameters.items()):
            if deep and isinstance(value, Estimator):
                parameters |= {f"{outer}__{inner}": each for inner, each in value.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Change parameters, named as ``get_params`` names them."""
        for name in sorted(parameters):  # an estimator is set before its own parameters are
            if name not in (known := self.get_params()):
                raise JointwiseError(f"{type(self).__name__} has no parameter {name!r}; it has {listed([*known], 40)}")
            outer, _, inner = name.partition("__")
            setattr(self, outer, known[outer].set_params(**{inner: parameters[name]}) if inner else parameters[name])
        return self

    def unfitted(self) -> Self:
        """A new estimator with the same parameters."""
        parameters = self.get_params(deep=False).items()
        return type(self)(
            **{name: each.unfitted() if isinstance(each, Estimator) else each for name, each in parameters}
        )

    def check_fitted(self) -> None:
        if not any(name.endswith("_") for name in vars(self)):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def get_metadata_routing(self) -> Any:
        """Where scikit-learn routes metadata, groups and weights reach every method that takes them."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "score"):
            taken = inspect.signature(getattr(self, method)).parameters if hasattr(self, method) else {}
            for name in {"groups", "sample_weight"} & set(taken):
                getattr(request, method).add_request(param=name, alias=True)
        return request

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(two_d_array=False, three_d_array=True, allow_nan=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=inputs)

    def __repr__(self) -> str:
        shown = ((field, repr(getattr(self, field.name))) for field in fields(self))
        changed = (f"{field.name}={value}" for field, value in shown if value != repr(field.default))
        return f"{type(self).__name__}({', '.join(changed)})"
