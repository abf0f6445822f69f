"""Python names for users' symbols, which may be keywords or hold any character."""

import builtins
import keyword
import re
from collections.abc import Iterable

_USED_BY_TEMPLATES = {"torch", "math", "nn", "self", "given", "weights", "variables", "coords", "lengths", "seed"}
# Parameters become attributes of an nn.Module.
_MODULE_METHODS = {"apply", "cpu", "cuda", "double", "forward", "half", "ipu", "to", "train", "training", "xpu"}
_RESERVED = {*keyword.kwlist, *dir(builtins), *_USED_BY_TEMPLATES, *_MODULE_METHODS}


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    """`name` as an ASCII identifier. Underscores are added until it is neither reserved nor `taken`."""
    text = re.sub(r"[^A-Za-z0-9_]", lambda match: f"u{ord(match[0]):x}", name.replace("'", "_prime")).lstrip("_")
    text = text if text[:1].isalpha() else f"v{text}"
    taken = set(taken)
    while text in _RESERVED or text in taken:
        text += "_"
    return text


def identifiers(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A different identifier for each name."""
    chosen: dict[str, str] = {}
    for name in names:
        chosen[name] = identifier(name, [*taken, *chosen.values()])
    return chosen


def class_name(words: str) -> str:
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", words)) + "Neurons"
