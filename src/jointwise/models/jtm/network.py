"""The ConvNets, their pretrained weights, and the device that runs them."""

from __future__ import annotations

import logging
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import timm
import torch
import torchvision
from safetensors.torch import load_file
from timm.models import PretrainedCfg
from torch import nn

from jointwise.data import JointwiseError
from jointwise.models.jtm.recipes import Recipe


class PlaneNetworks(nn.Module):
    """A ConvNet for each plane. They may share everything but their last layer."""

    def __init__(self, recipe: Recipe, planes: int, classes: int, weights: str) -> None:
        super().__init__()
        self._colours = recipe.mean, recipe.std
        self.backbones = nn.ModuleList(_backbone(recipe, weights) for _ in range(1 if recipe.shared else planes))
        with torch.no_grad():
            width = self.backbones[0].eval()(torch.zeros(1, 3, recipe.style.size, recipe.style.size)).shape[1]
        self.heads = nn.ModuleList(nn.Linear(width, classes) for _ in range(planes))
        self.to(best_device(), memory_format=torch.channels_last)

    def forward(self, maps: np.ndarray) -> torch.Tensor:
        """``(clips, planes, classes)`` logits for ``(clips, planes, size, size, 3)`` uint8 maps."""
        device = best_device()
        mean, spread = (torch.tensor(values, device=device) * 255 for values in self._colours)
        images = ((torch.from_numpy(maps).to(device) - mean) / spread).permute(0, 1, 4, 2, 3)
        if len(self.backbones) == 1:
            features = self.backbones[0](images.flatten(0, 1)).unflatten(0, maps.shape[:2]).unbind(1)
        else:
            features = [backbone(images[:, plane]) for plane, backbone in enumerate(self.backbones)]
        return torch.stack([head(part) for head, part in zip(self.heads, features, strict=True)], dim=1)

    def logits(self, maps: np.ndarray) -> np.ndarray:
        """As ``forward``, for prediction: in float32, so that a clip scores alike alone and in a batch."""
        with torch.inference_mode():
            return self.eval()(maps).cpu().numpy()

    def freeze_depthwise(self) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups == layer.in_channels:
                layer.requires_grad_(False)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.detach().cpu().contiguous().numpy() for name, value in self.state_dict().items()}

    @classmethod
    def from_arrays(cls, recipe: Recipe, planes: int, classes: int, arrays: dict[str, np.ndarray]) -> PlaneNetworks:
        networks = cls(recipe, planes, classes, "random")
        networks.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        return networks.eval()


def suited_to_backbone(recipe: Recipe, size_is_given: bool) -> Recipe:
    """The recipe with the colours that its backbone expects, and with the backbone's own size if it takes no other."""
    if not timm.is_model(recipe.backbone):
        return recipe
    try:
        expected = timm.get_pretrained_cfg(recipe.backbone) or PretrainedCfg()
    except RuntimeError as error:
        raise JointwiseError(f"{recipe.backbone}: timm has no such weights; see timm.list_pretrained()") from error
    recipe, size = replace(recipe, mean=tuple(expected.mean), std=tuple(expected.std)), recipe.style.size
    try:
        with torch.no_grad():
            _backbone(recipe, "random").eval()(torch.zeros(1, 3, size, size))
    except (RuntimeError, AssertionError, JointwiseError) as error:
        needed = expected.input_size[-1]
        if size_is_given:
            raise JointwiseError(
                f"{recipe.backbone} cannot take maps of {size} pixels; give it a size of {needed}"
            ) from error
        return replace(recipe, style=replace(recipe.style, size=needed))
    return recipe


def _backbone(recipe: Recipe, weights: str) -> nn.Module:
    name = recipe.backbone
    if name != "alexnet" and not timm.is_model(name):
        raise JointwiseError(f"no backbone is called {name!r}; give alexnet or a name from timm.list_models()")
    file = None if weights in ("imagenet", "random") else _weights_file(Path(weights))
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its retries would bury the one-line error
    try:
        given = None if file is None else _tensors_in(file)
        if name == "alexnet":
            return _alexnet(recipe, weights == "imagenet", given)
        network = timm.create_model(
            name,
            pretrained=weights != "random",
            pretrained_cfg_overlay={"file": str(file)} if file else None,
            num_classes=0,
            drop_rate=recipe.dropout,
            **({"img_size": recipe.style.size} if _has_fixed_size(name) else {}),
        )
        # timm leaves whatever the file lacks at random, and says nothing.
        if given is not None and (lacking := dict(network.named_parameters()).keys() - given.keys()):
            raise KeyError(lacking)
        return network
    except Exception as error:  # each hub and file format has errors of its own
        if file:
            raise JointwiseError(f"{file}: these are not weights of {name}; name their `backbone`") from error
        raise JointwiseError(
            f"the ImageNet weights of {name} could not be downloaded ({type(error).__name__}); connect to the network, "
            "or put their .safetensors or .pth file in a folder and give `weights`"
        ) from error


def _has_fixed_size(name: str) -> bool:
    return bool(getattr(timm.get_pretrained_cfg(name), "fixed_input_size", False))


def _tensors_in(file: Path) -> dict[str, torch.Tensor]:
    return load_file(file) if file.suffix == ".safetensors" else torch.load(file, map_location="cpu", weights_only=True)


def _alexnet(recipe: Recipe, download: bool, given: dict[str, torch.Tensor] | None) -> nn.Module:
    network = torchvision.models.alexnet(weights="IMAGENET1K_V1" if download else None, dropout=recipe.dropout)
    if given is not None:
        network.load_state_dict(given)
    network.classifier[-1] = nn.Identity()
    return network


def _weights_file(place: Path) -> Path:
    if place.is_file():
        return place
    for pattern in ("*.safetensors", "*.pth", "*.bin"):
        if len(files := list(place.glob(pattern))) == 1:
            return files[0]
    raise JointwiseError(f"{place}: `weights` takes imagenet, random, or a folder with one .safetensors or .pth file")


@cache
def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def training_precision() -> torch.dtype:
    """Half precision on a GPU. On a CPU, bfloat16 only if a trial convolution shows it to be clearly faster."""
    device = best_device().type
    if device != "cpu":
        return torch.bfloat16 if device == "cuda" and torch.cuda.is_bf16_supported(False) else torch.float16

    def seconds(precision: torch.dtype) -> float:
        images = torch.ones(4, 64, 32, 32, dtype=precision).to(memory_format=torch.channels_last)
        kernels, trials = torch.ones(64, 64, 3, 3, dtype=precision), []
        for _ in range(12):
            start = time.perf_counter()
            nn.functional.conv2d(images, kernels)
            trials.append(time.perf_counter() - start)
        return min(trials)

    return torch.bfloat16 if seconds(torch.bfloat16) < 0.8 * seconds(torch.float32) else torch.float32
