"""Fast word splitting and case conversion."""

import re

ASCII_LOWERCASE = b"abcdefghijklmnopqrstuvwxyz"


def parse_word_set(words: str) -> frozenset[str]:
    """Return the set of whitespace-separated `words`."""
    return frozenset(words.split())


def make_filter_table(allowed_bytes: bytes) -> bytes:
    """Return a `bytes.translate` table that maps all but `allowed_bytes` to spaces.

    `translate` followed by `split` is the fastest way to tokenize a text.
    """
    table = bytearray(b" " * 256)
    for byte in allowed_bytes:
        table[byte] = byte
    return bytes(table)


_LETTER_FILTER = make_filter_table(ASCII_LOWERCASE)


def split_words(lowercase_text: str) -> list[str]:
    """Return each run of a to z, and each other letter (such as a Chinese character) singly."""
    if lowercase_text.isascii():
        return split_ascii_words(lowercase_text)
    return re.findall(r"[a-z]+|[^\W\d_]", lowercase_text)


def split_ascii_words(lowercase_text: str) -> list[str]:
    """Return each run of a to z."""
    return lowercase_text.encode("ascii", "replace").translate(_LETTER_FILTER).decode().split()


def lower_ascii(text: str) -> str:
    """Lowercase A to Z. Unlike `str.lower`, this preserves the length and thus every offset."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
