"""Distinguish a secret value from a variable, a placeholder, code or an ordinary word."""

import re

from evox_git.gates.words import parse_word_set

# Printable ASCII up to a quote or a separator, excluding trailing sentence punctuation.
_UNQUOTED = r"[!#-&(*+\--:=?-\[\]-_a-z{}~]{0,199}[!#-%*+\-/-9=@-Z^_a-z}~]"
_QUOTED = r"(?<=[\"'])[!#-&(-\[\]-~]{1,200}+(?=\\?[\"'])"
VALUE = rf"(?P<quote>\\?[\"'`“]|)(?P<value>{_QUOTED}|{_UNQUOTED})"
ASSIGNMENT = (
    r"\\?[\"'\]]{0,2}[ \t]{0,20}"
    r"(?::=|=>|[:=：](?![:=])|>(?=[^<\s]{1,200}</)|[\"'], ?(?=[\"']))[ \t]{0,20}"
)
# Name and value as two fields: `name: X` and `value: Y` in Kubernetes, `key="X" value="Y"` in XML.
TWO_FIELD_ASSIGNMENT = r"[\"']?,?\s{1,30}[\"']?value[\"']?[:=] ?"

_PLACEHOLDER_SUBSTRINGS = parse_word_set("""
    your example changeme change-me change_me changeit placeholder redacted dummy replace
    xxxx **** ... … 00000000 abcdefgh 1234567890 notreal not-a-real not_a_real ${ {{ $( %( #{
""")
_PLACEHOLDER_SYNTAX = r"[<{\[(`]|\}\}|\\?\$(?:[A-Za-z_][\w:]*|\d)(?![\w!#$%])|%\w+%|%s|[~.]{1,2}/"
# The words that make up sample values and well-known development defaults.
_SAMPLE_WORDS = parse_word_set("""
    a access account admin android api app ask auth bar base basic baz bearer change client correct
    credential credentials database db default demo dev development elastic empty enter env false
    fake file foo from goes guest here hidden id in include insecure invalid is key local login
    long masked me minio minioadmin mock my mysql name new nil no none not null oauth off old omit
    on only optional or origin pass passphrase passwd password pat plain postgres prompt pw pwd
    rabbitmq random raw real redis required root same sample secret secure set some stdin str
    string strong super test testing text the this tiger token true undefined unset user username
    value word wrong x xx xxx y yes mypassword mysecret mysecretpassword mypass mytoken testpass
    testpassword newpassword oldpassword supersecret userpass apikey
""")
# A value that only names its own kind. `admin123` is not one: real accounts have that password.
_NUMBERED_SAMPLE = r"(?:my|test)?[_-]?(?:secret|pass|password|token|key|test|abc)[_-]?123(?:45?6?)?"
_TECHNICAL_TERM = (
    r"(?:sha|md|utf|base|argon|pbkdf|aes|rsa|hs|rs|es|ed|x|v|tls|ssl|oauth|pkcs|scram-sha|http|"
    r"latin|iso|cp|u?int|ipv|python|ntlmv|wpa|fido)[-_#]?v?[\d.]+[a-z]{0,3}(?:[-_][a-z\d]+)?|"
    r"\d{1,4}[-+]?(?:[a-z]{1,10})?|\d+(?:[-.:]\d+)+|[a-z]{2,5}-?\d{3,5}:"
)
_CODE = (
    r"[A-Za-z_][\w.:]*[(\[<]|[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+[!?]?$|"
    r"--?[a-z]{2}[a-z-]*(?:=|$)|[a-z]+://|arn:|(?:file|env):|os\.environ|"
    r"[\w.-]*(?:/[a-z_.][a-z\d_.-]*)+/?$|[A-Za-z]:\\|@[a-z./]+$|[A-Za-z_]+=(?!=|$)"
)
_SLUG_WITH_SHORT_ID = r"(?:[a-z]++\d{0,4}[-_/]){2,}[0-9a-f]{7,12}"
_HEX_RUN = r"(?<![^\W_])(?=[a-fA-F]*+\d)[0-9a-fA-F]{12,}"
_DELIMITED_IDENTIFIER = r"[a-z]+(?:[-_./]+[a-z]+\d{0,3})+|[A-Z]+(?:_+[A-Z]+\d{0,3})+"
_VARIABLE_NAME = r"[A-Z_]+|[a-zA-Z_-]*(?i:pass(?:word|wd)?|secret|token|pwd|_pw)"
_WORD = r"[A-Z]?[a-z]{2,}|[A-Z]{4,}(?![a-z])"
_UNPRONOUNCEABLE = r"[^aeiouy]{5}|^[^aeiouy]+$|q[^ul]|[jvz][^aeiouy]|[^aeiouyn]x|[^aeiouynbd]j"
# A value is random if pronounceable words cover less than this share of its letters and digits.
_MIN_WORD_COVERAGE = 0.62


def is_placeholder(value: str) -> bool:
    """Return whether `value` is a variable reference, a template or a sample value."""
    lowercase_value = value.lower()
    if any(substring in lowercase_value for substring in _PLACEHOLDER_SUBSTRINGS):
        return True
    if re.match(_PLACEHOLDER_SYNTAX, value):
        # A random password can start with `$`, like a variable.
        return value[0] != "$" or value.isupper() or not is_random(value.lstrip("$"))
    if re.fullmatch(_NUMBERED_SAMPLE, value):
        return True
    return _SAMPLE_WORDS.issuperset(re.findall(r"[a-z]+|\d+", lowercase_value))


def is_random(value: str) -> bool:
    """Return whether `value` looks generated. An identifier consists mostly of words instead."""
    if len(value) < 8 or value.isdigit() or re.fullmatch(_SLUG_WITH_SHORT_ID, value):
        return False
    if re.search(_HEX_RUN, value):
        return True
    if re.fullmatch(_DELIMITED_IDENTIFIER, value):
        return False
    covered_length = sum(len(word) for word in re.findall(_WORD, value) if _is_pronounceable(word))
    return covered_length < _MIN_WORD_COVERAGE * sum(map(str.isalnum, value))


def _is_pronounceable(word: str) -> bool:
    return len(word) > 2 and not re.search(_UNPRONOUNCEABLE, word.lower())


def is_code(value: str) -> bool:
    """Return whether `value` is a call, an attribute, a path, a URL or a flag."""
    return not re.fullmatch(r"[\da-f.]+", value) and re.match(_CODE, value) is not None


def is_key(value: str) -> bool:
    """Return whether `value` looks like a generated secret."""
    return len(value) >= 12 and not is_placeholder(value) and is_random(value)


def is_password(value: str) -> bool:
    """Return whether `value` is neither a plain word nor code, and so suspicious even in prose."""
    if len(value) < 6 or "](" in value or is_placeholder(value) or is_code(value):
        return False
    if re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", value):
        return False
    has_regular_case = value.islower() or value.isupper() or value.istitle()
    is_scrambled = not has_regular_case and is_random(value)
    if re.fullmatch(_TECHNICAL_TERM, value.lower()):
        return is_scrambled and value.isalnum()
    return is_scrambled or re.search(r"\d|[a-zA-Z][!@#$%^&*][a-zA-Z]", value) is not None


def is_literal(value: str) -> bool:
    """Return whether `value` is any literal. Use this where only a password can occur."""
    if len(value) < 4 or not value.isascii() or is_placeholder(value) or is_code(value):
        return False
    return not re.fullmatch(_VARIABLE_NAME, value)


def starts_with_key(_match: re.Match[str], value: str) -> bool:
    """Validate a match of unbounded length by testing the start of `value` with `is_key`."""
    return is_key(value[:200])
