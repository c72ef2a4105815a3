"""JSON for people to read, which cannot command the terminal that shows it."""

import json
import re
from typing import Any

# Those that JSON's own rules leave unescaped.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_text(value: Any, **layout: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, **layout)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
