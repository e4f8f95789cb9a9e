"""From format 1, which stored classes by name and left constants in the code, to version 1 of each part."""

from typing import Any

_TAGS = {
    "ActionClassifier": "fusion-classifier",
    "ActionDetector": "detector",
    "BagRecipe": "bag-recipe",
    "Body": "body",
    "Calibration": "calibration",
    "Channel": "descriptor",
    "ChannelBank": "descriptor-bank",
    "Chi2SVM": "chi2-svm",
    "Codebook": "codebook",
    "Convolutions": "convolutions",
    "Course": "course",
    "Covariance": "covariance",
    "Estimate": "estimate",
    "Grid": "window-grid",
    "HLPFClassifier": "hlpf-classifier",
    "Heading": "heading",
    "JKRFClassifier": "jkrf-classifier",
    "JTMClassifier": "jtm-classifier",
    "JointOrder": "joint-order",
    "Layout": "joint-groups",
    "MapStyle": "map-style",
    "PlainHead": "plain-head",
    "PosePrior": "pose-prior",
    "Preparation": "preparation",
    "Projection": "projection",
    "Quantiles": "ranks",
    "Recipe": "jtm-recipe",
    "Rules": "window-rules",
    "Scaling": "scaling",
    "Selection": "selection",
    "Settings": "fusion-settings",
    "Skeleton": "skeleton",
    "Spread": "deviation",
    "Support": "support",
    "Vocabulary": "vocabulary",
    "WindowFeatures": "window-features",
    "WindowModel": "window-model",
    "Words": "words",
    # These three become one part, the facts.
    "Intake": "intake",
    "ReadOptions": "reading",
    "UsualClip": "usual",
}
_RENAMED = {
    "bar": "reject_threshold",
    "landmarks": "inducing",
    "layout": "joint_groups",
    "own_likeness_": "self_similarities_",
    "sharpness": "inverse_temperature",
}
_CONSTANTS: dict[str, dict[str, Any]] = {
    "descriptor-bank": {"samples": 24, "warp": 0.5},
    "descriptor": {"reflection": None},
    "bag-recipe": {"stride": 1},
    "body": {"landmarks": []},
    "support": {"steps": None},
    "jtm-recipe": {"mean": {"tuple": [0.485, 0.456, 0.406]}, "std": {"tuple": [0.229, 0.224, 0.225]}},
    "detector": {"frames_": None, "estimate_": None, "joint_": None},
    "course": {"parts": 6},
    "words": {"parts": 3},
    "covariance": {"faint": 0.02},
    "window-features": {"parts": 6, "past": {"tuple": [16, 8, 3, 0]}, "size_seconds": 2.0, "heading_seconds": 0.5},
    "window-model": {"mirror": 0.9, "length_prior": 0.12, "outputs": 2, "least_changes": None},
}
_CLEANING = {
    "ends": False,
    "glitch_seconds": 0.1,
    "jump": 0.2,
    "gap_seconds": 0.5,
    "wild": None,
    "anti_alias": False,
    "causal": False,
}


def migrate(value: Any) -> Any:
    match value:
        case list():
            return [migrate(item) for item in value]
        case {"kind": kind, "fields": fields, "fitted": fitted}:
            tag = _TAGS[kind]
            state = {_RENAMED.get(name, name): migrate(item) for name, item in (fields | fitted).items()}
            if tag == "descriptor-bank":
                state |= {"descriptors": state.pop("channels"), "step": max(1, round(0.1 * state["rate"]))}
            if tag == "scaling":  # format 1 applied them to sums and differences of mirror images, not to halves
                state["factors"] = {"tuple": [2 * factor for factor in state["factors"]["tuple"]]}
            if "preparation_" in state:
                _gather_facts(state)
                state["familiarity_"] = state["examples_"] = None
            return _part(tag, state | _CONSTANTS.get(tag, {}))
        case dict():
            return {key: migrate(item) for key, item in value.items()}
    return value


def _part(tag: str, state: dict[str, Any]) -> dict[str, Any]:
    return {"tag": tag, "version": 1, "state": state}


def _gather_facts(classifier: dict[str, Any]) -> None:
    preparation, reading = classifier["preparation_"]["state"], classifier.pop("reading_")["state"]
    intake, usual = preparation.pop("intake")["state"], reading["usual"]["state"]
    origins = {name: "given" for name in ("up", "channels", "fps", "image_size", "swap_sides") if reading[name]}
    facts = {
        "format": reading["format"],
        "skeleton": intake["skeleton"],
        "channels": usual["channels"],
        "up": intake["up"],
        # Format 1 wrote 30 for a rate that nobody knew.
        "fps": intake["fps"] if reading["fps"] or intake["fps"] != 30 else None,
        "units": "shares of the image" if intake["normalised"] else None,
        "image_size": reading["image_size"],
        "swap_sides": bool(reading["swap_sides"]),
        "tracking": None,
        "origins": {"mapping": origins | ({"fps": "overridden"} if usual["fps_overridden"] else {})},
    }
    cleaning = _CLEANING | ({} if preparation["normalise"] else {"glitch_seconds": 0})
    preparation |= {
        "facts": _part("facts", facts),
        "dims": intake["dims"],
        "pace": None,
        "rate": min(intake["fps"], 30.0),
        "cleaning": _part("cleaning", cleaning),
        "stream_cleaning": _part("cleaning", _CLEANING | {"glitch_seconds": 0, "gap_seconds": 0, "causal": True}),
    }
