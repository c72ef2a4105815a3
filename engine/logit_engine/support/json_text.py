"""JSON for people to read, which cannot command the terminal that shows it."""

import json
import re
from typing import Any

# Those that JSON's own rules leave unescaped.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_text(value: Any, **layout: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, **layout)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def json_file(value: Any) -> bytes:
    return json_text(value, indent=2).encode(errors="replace") + b"\n"


def readable_json(value: Any, indent: str = "") -> str:
    """Indented, but with each innermost list or object on one line."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    if not any(isinstance(item, dict | list) for item in items):
        return json_text(value)
    keys = (
        [f"{json_text(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    )
    lines = (
        key + readable_json(item, indent + "  ") for key, item in zip(keys, items, strict=True)
    )
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{indent}  " + f",\n{indent}  ".join(lines) + f"\n{indent}{closing}"
