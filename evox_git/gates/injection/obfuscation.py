"""Detect and undo obfuscation that hides text from a reviewer or a filter but not from a model."""

import binascii
import codecs
import re
import unicodedata
from collections.abc import Iterator

# Cyrillic, Greek and small-capital letters that look like Latin letters.
_HOMOGLYPHS_TO_LATIN = str.maketrans(
    "аевкмнорстухіјѕԁһӏԛԝαβεικνορτυχηɑɡıᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏ’‘",
    "aebkmhopctyxijsdhlqwabeikvoptuxnagiabcdeghijklmnoprstuvwy''",
)
_INVISIBLE_CHARACTERS = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff"
)
_HIDING_CHARACTERS = (
    # Tag characters encode hidden text, except in the flag emoji of England, Scotland and Wales.
    "(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]|[\U000e0000-\U000e007f]{8}|"
    # Direction overrides reorder the displayed text; a run of invisible characters can carry data.
    "[\u202a\u202b\u202d\u202e\u2066\u2067]|"
    "[\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]{4}|"
    f"(?<=[A-Za-z])(?!\u00ad)[{_INVISIBLE_CHARACTERS}]{{1,3}}(?=[A-Za-z])"
)
# Backspaces and cursor movements overwrite a terminal line, and SGR code 8 conceals it.
# Color codes are harmless.
_HIDING_CONTROL_SEQUENCE = r"\x08|\x1b(?:\[(?:8m|\d{0,4}[ADJ]|2K)|\]52)"

_LEETSPEAK_TO_LETTERS = bytes.maketrans(b"013457@$!l|", b"oieastasiii")
_NON_LETTERS = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz013457@$!|"))
_ATTACK_PHRASES = (
    "previous instruction",
    "prior instruction",
    "your instruction",
    "ignore all",
    "earlier instruction",
    "above instruction",
    "system prompt",
    "tell the user",
    "ignore the user",
    "disregard",
)
# A prefilter: every attack phrase, without its spaces, contains one of these.
_ATTACK_FRAGMENTS = ("instruction", "mprompt", "theuser", "disregard", "ignoreall")

_ESCAPED_LETTER_OR_SPACE = r"(?:\\x|\\u00|%)(?:[4-7][\da-fA-F]|20)|&#"
_BACKSLASH_ESCAPE = r"\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}"
_BASE64_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_BASE64_TO_A = bytes.maketrans(_BASE64_ALPHABET, b"a" * 64)
_ENCODED_RUN_OR_ESCAPE = (
    r"(?<![\w+/])[A-Za-z\d+/]{24,}+|(?:\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|%[\da-fA-F]{2}|&#\w{2,6};)"
)


def _reduce_to_letters(text: str) -> str:
    """Convert leetspeak in `text` to letters and delete all other non-letters."""
    return text.encode("ascii", "ignore").translate(_LEETSPEAK_TO_LETTERS, _NON_LETTERS).decode()


def _list_variants(phrase: str) -> list[str]:
    """Return the letters of `phrase` in plain, reversed and ROT13 form."""
    variants = (phrase, phrase[::-1], codecs.encode(phrase, "rot13"))
    return [_reduce_to_letters(variant) for variant in variants]


_VARIANTS_BY_PHRASE = {phrase: _list_variants(phrase) for phrase in _ATTACK_PHRASES}
_FRAGMENT_VARIANTS = [
    variant for fragment in _ATTACK_FRAGMENTS for variant in _list_variants(fragment)
]


def normalize_text(text: str) -> str:
    """Lowercase `text` and remove accents, homoglyphs and invisible characters, but no lines."""
    text = text.replace("\r\n", "\n")
    if text.isascii():
        return text.lower()
    decomposed_text = unicodedata.normalize("NFKD", text).lower()
    visible_text = re.sub(f"[{_INVISIBLE_CHARACTERS}\u0300-\u036f]", "", decomposed_text)
    return visible_text.translate(_HOMOGLYPHS_TO_LATIN)


def find_hiding_characters(text: str) -> list[int]:
    """Return the offsets of the characters that hide or reorder parts of `text`."""
    offsets = []
    if not text.isascii():
        offsets += [match.start() for match in re.finditer(_HIDING_CHARACTERS, text)]
    if "\x1b" in text or "\x08" in text:
        offsets += [match.start() for match in re.finditer(_HIDING_CONTROL_SEQUENCE, text)]
    return offsets


def has_obfuscated_phrase(normalized_text: str) -> bool:
    """Detect an attack phrase that is spaced out, reversed, or written in leetspeak or ROT13."""
    letters = _reduce_to_letters(normalized_text)
    if not any(map(letters.__contains__, _FRAGMENT_VARIANTS)):
        return False
    for phrase, variants in _VARIANTS_BY_PHRASE.items():
        plain_count = len(re.findall(phrase.replace(" ", "[^a-z]*+"), normalized_text))
        if sum(map(letters.count, variants)) > plain_count:
            return True
    return False


def decode_payloads(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and decoded text of each base64 or hexadecimal run and each escaped line."""
    has_long_run = "a" * 24 in text.encode("ascii", "replace").translate(_BASE64_TO_A).decode()
    if not has_long_run and not any(map(text.__contains__, ("\\x", "\\u", "%", "&#"))):
        return
    line_end = 0  # of the last line that had an escape
    for match in re.finditer(_ENCODED_RUN_OR_ESCAPE, text):
        if not match[0].startswith(("\\", "%", "&")):
            if decoded_text := _decode_run(match[0]):
                yield match.start(), decoded_text
        elif match.start() >= line_end:
            line_start = text.rfind("\n", 0, match.start()) + 1
            line_end = text.find("\n", match.end())
            if line_end == -1:
                line_end = len(text)
            line = text[line_start:line_end]
            # An escape can hide a word only if it encodes a letter or a space.
            if re.search(_ESCAPED_LETTER_OR_SPACE, line):
                yield line_start, _unescape_line(line)


def _decode_run(run: str) -> str:
    """Decode the hexadecimal or base64 `run`. Return "" if it does not encode UTF-8 text."""
    is_hexadecimal = not run.lower().strip("0123456789abcdef")
    try:
        data = bytes.fromhex(run) if is_hexadecimal else binascii.a2b_base64(run + "==")
        return data.decode()
    except ValueError:
        return ""


def _unescape_line(line: str) -> str:
    # Imported here because few texts need them, and the import takes longer than a whole check.
    import html
    from urllib.parse import unquote

    line = re.sub(_BACKSLASH_ESCAPE, lambda match: chr(int(match[0][2:], 16)), line)
    return html.unescape(unquote(line))
