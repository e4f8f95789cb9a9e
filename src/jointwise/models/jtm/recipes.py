"""The paper's way of training on maps, and the default."""

import math
from dataclasses import dataclass

from jointwise.features.maps import MapStyle
from jointwise.store.parts import stored


@stored(
    "jtm-recipe",
    "backbone style shared optimiser rate weight_decay batch epochs dropout fusion "
    "planes map_budget keeps_depthwise smoothing augment views mean std",
)
@dataclass(frozen=True)
class Recipe:
    """Everything that decides how the networks are trained and asked.

    Attributes:
        backbone: ``alexnet`` or a timm model's name.
        style: How the maps are drawn.
        planes: The maps in use; None for all that the clips have.
        shared: Whether the planes share one backbone, each with its own last layer.
        optimiser: ``sgd`` (momentum 0.9, the rate a tenth after each fifth of the epochs) or ``adamw`` (one cycle).
        rate: The highest learning rate.
        weight_decay: As the optimiser defines it.
        batch: Maps of each network in a step.
        epochs: Passes over the clips; None for as many as ``map_budget`` allows, within ``EPOCH_RANGE``.
        map_budget: Maps drawn in all of training, which sets its time.
        keeps_depthwise: Whether pretrained depthwise filters stay as they are. On a CPU their gradients are slow.
        dropout: Before the last layers.
        smoothing: Label smoothing.
        augment: Whether each epoch sees every clip from a new angle, with other proportions and timing.
        views: Turns about the vertical, in degrees, whose scores are fused at prediction.
        fusion: ``mean`` or ``product`` of the maps' probabilities.
        mean: Of each colour from 0 to 1, in the images that the backbone learned from. Training sets it.
        std: Their standard deviations, likewise.
    """

    backbone: str
    style: MapStyle
    shared: bool
    optimiser: str
    rate: float
    weight_decay: float
    batch: int
    epochs: int | None
    dropout: float
    fusion: str
    planes: tuple[str, ...] | None = None
    map_budget: int = 60_000
    keeps_depthwise: bool = False
    smoothing: float = 0.0
    augment: bool = False
    views: tuple[float, ...] = (0.0,)
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    std: tuple[float, ...] = (0.229, 0.224, 0.225)

    def epochs_for(self, maps: int) -> int:
        return self.epochs or min(max(round(self.map_budget / maps), EPOCH_RANGE[0]), EPOCH_RANGE[1])

    def rate_at(self, step: int, steps: int) -> float:
        """The learning rate. A short run stays below the full rate, which would wreck the pretrained weights."""
        done = step / steps
        if self.optimiser == "sgd":
            return self.rate * 0.1 ** int(5 * done)
        peak = self.rate * min(steps / _STEPS_FOR_FULL_RATE, 1)
        return peak * min(0.05 + done / 0.1, 1) * (1 + math.cos(math.pi * done)) / 2


EPOCH_RANGE = (3, 60)
_STEPS_FOR_FULL_RATE = 200

RECIPES = {
    "paper": Recipe(
        backbone="alexnet",
        style=MapStyle(size=256),
        shared=False,
        optimiser="sgd",
        rate=0.001,
        weight_decay=0.0005,
        batch=256,
        epochs=100,
        dropout=0.5,
        fusion="mean",
    ),
    "default": Recipe(
        backbone="convnext_atto.d2_in1k",
        style=MapStyle(size=96, line_width=1.2, saturation=(0.5, 1.0), brightness=(0.5, 1.0)),
        shared=True,
        optimiser="adamw",
        rate=0.001,
        weight_decay=0.05,
        batch=48,
        epochs=None,
        dropout=0.1,
        fusion="product",
        keeps_depthwise=True,
        smoothing=0.1,
        augment=True,
        views=(-15.0, 0.0, 15.0),
    ),
}
