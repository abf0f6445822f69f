"""Python names for users' symbols, which may be keywords or hold any character."""

import builtins
import keyword
import re
from collections.abc import Iterable

_USED_BY_TEMPLATES = {"torch", "math", "nn", "self", "given", "weights", "variables", "coords", "lengths", "seed"}
_USED_BY_TEMPLATES |= {"layers", "domain", "holds", "real_parts", "Tensor", "Any", "Sequence", "Mapping"}
# Parameters become attributes of an nn.Module, whose other methods all start with "register_".
_MODULE_METHODS = """
    T_destination add_module apply bfloat16 buffers call_super_init children cpu cuda double dump_patches extra_repr
    forward get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict modules mtia
    named_buffers named_children named_modules named_parameters parameters requires_grad_ set_extra_state
    set_submodule share_memory state_dict to to_empty train training xpu zero_grad
"""
_RESERVED = {*keyword.kwlist, *dir(builtins), *_USED_BY_TEMPLATES, *_MODULE_METHODS.split()}


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    """`name` as an ASCII identifier. Underscores are added until it is neither reserved nor `taken`."""
    text = re.sub(r"[^A-Za-z0-9_]", lambda match: f"u{ord(match[0]):x}", name.replace("'", "_prime")).lstrip("_")
    text = text if text[:1].isalpha() and not text.startswith("register_") else f"v{text}"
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
