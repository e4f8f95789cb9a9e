"""The classifiers by the names that ``--method`` takes."""

from dataclasses import fields
from typing import Any

from jointwise.data import JointwiseError
from jointwise.models.bag_of_words import HLPFClassifier, JKRFClassifier
from jointwise.models.base import ClipClassifier
from jointwise.models.fusion import ActionClassifier
from jointwise.models.jtm.classifier import JTMClassifier, require_cnn_extra

METHODS: dict[str, type[ClipClassifier]] = {
    "fusion": ActionClassifier,
    "jkrf": JKRFClassifier,
    "hlpf": HLPFClassifier,
    "jtm": JTMClassifier,
}


def make_classifier(method: str, **parameters: Any) -> ClipClassifier:
    """A method's classifier. Parameters that are None keep their default."""
    if method not in METHODS:
        raise JointwiseError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if method == "jtm":
        require_cnn_extra()
    given = {name: value for name, value in parameters.items() if value is not None}
    if foreign := set(given) - {field.name for field in fields(METHODS[method])}:
        raise JointwiseError(f"the method {method} takes no `{min(foreign)}`; leave it out, or choose another `method`")
    return METHODS[method](**given)
