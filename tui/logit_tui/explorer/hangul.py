"""In Hangul input mode, a letter key acts by its place on the two-set keyboard."""

import unicodedata

_KEYS = dict(
    zip(
        "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ",
        "qwertyuiopasdfghjklzxcvbnmQWERTOP",
        strict=True,
    )
)
_VOWELS = {
    "ㅘ": "ㅗㅏ",
    "ㅙ": "ㅗㅐ",
    "ㅚ": "ㅗㅣ",
    "ㅝ": "ㅜㅓ",
    "ㅞ": "ㅜㅔ",
    "ㅟ": "ㅜㅣ",
    "ㅢ": "ㅡㅣ",
}


def strokes(character: str) -> str:
    """The letters that were pressed, one a key, which the input method may have joined."""
    if not ("가" <= character <= "힣" or "ㄱ" <= character <= "ㅣ"):
        return ""
    names = (unicodedata.name(part).split()[-1] for part in unicodedata.normalize("NFD", character))
    letters = (unicodedata.lookup(f"HANGUL LETTER {one}") for n in names for one in n.split("-"))
    return "".join(_VOWELS.get(letter, letter) for letter in letters)


def key_at(letter: str) -> str:
    return _KEYS[letter]
