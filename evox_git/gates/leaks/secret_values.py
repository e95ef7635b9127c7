"""Generated secrets that are recognized by their context: assignments, headers, flags and prose."""

import re

from evox_git.gates.leaks.keywords import RANDOM_RUN
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.leaks.values import (
    ASSIGNMENT,
    TWO_FIELD_ASSIGNMENT,
    VALUE,
    is_code,
    is_key,
    is_password,
    is_placeholder,
    starts_with_key,
)
from evox_git.gates.regexes import RegexPattern, get_text_after, get_text_before

_SECRET_NAME = (
    r"secret|token(?!i[sz])|passw|passphrase|credential|bearer|authoriz|authenticat|cookie|"
    r"licen[cs]e|(?<![a-z])(?:auth|log ?in|sign ?in|pat|hmac|totp|seed)(?![a-z])|"
    r"(?:api|access|private|signing|encryption|master|app|account|admin|service|subscription|"
    r"shared|client|live|prod|production|aes|routing|integration|write)[ _-]?key|fernet|client\(|"
    r"[a-z]auth(?![a-z])|(?<=[^ -~] )key|密钥|秘钥|私钥|令牌|凭证|凭据|密码|口令|授权码|激活码"
)
# Names of values that are random but public.
_PUBLIC_NAME = (
    r"(?:sha-?\d*|md5|h1|hash|digest|checksum|integrity|commit|rev|revision|ref|etag|nonce|"
    r"fingerprint|thumbprint|(?<![a-z])[gu]{0,2}id|[_-]id|(?:client|tenant|request|trace|key)id|"
    r"kid|request|trace|cursor|serial|tenant|version|ssh-\w+|nistp\d+|image|container|"
    r"(?:public|pub|publishable|site|cache|idempotency|partition|primary|foreign|object|"
    r"(?<![a-z])(?:file|row|sort|issue|node|component)|host|recv|gpg)[ _-]?(?:keys?|keytoken)|"
    r"signingkey|(?:page|next|continuation)[ _-]?token|"
    r"提交|哈希|指纹|公钥|编号)(?: is| was| of)?[^a-z\d]{0,6}$"
)
_UNAMBIGUOUS_SUFFIXES = ("secret", "secret_key", "api_key", "apikey", "_token", "密钥", "秘钥")
# The name of a secret instead of its value, as in Kubernetes.
_RESOURCE_NAME = r"[a-z]+(?:[-_/.][a-z]*\d{0,4})+"
_SLASH_SEPARATED_WORDS = r"[A-Za-z_-]+(?:/[A-Za-z_-]+){2,}"
_DIGEST_OR_OBJECT_ID = r"sha\d+-|[a-z]{2,8}_[A-Za-z\d]{14,28}$"
_TRAILING_SECRET_NAME = rf"(?:{_SECRET_NAME})\S{{0,12}}(?: \S{{1,10}}){{0,2}} ?\W?$"


def _ends_with_public_name(text: str) -> bool:
    return re.search(_PUBLIC_NAME, text[-40:]) is not None


def _is_assigned_secret(match: re.Match[str], value: str) -> bool:
    if is_code(value) or is_placeholder(value):
        return False
    if value.endswith(("-", "_")) and get_text_after(match, 3) == "...":  # only a key's prefix
        return False
    name = get_text_before(match, 30) + match["name"]
    if _ends_with_public_name(name) or re.search(r"arn:\S*$", get_text_before(match, 100)):
        return False
    if name.endswith(_UNAMBIGUOUS_SUFFIXES):
        if is_key(value):
            return True
        return len(value) >= 8 and is_password(value) and not re.fullmatch(_RESOURCE_NAME, value)
    if match["name"] == "key" and not re.search(_SECRET_NAME + "|_key$", name[-20:]):
        has_mixed_case = value not in (value.lower(), value.upper())
        return len(value) >= 20 and has_mixed_case and is_key(value)
    return is_key(value)


def _is_secret_in_prose(match: re.Match[str], value: str) -> bool:
    if (value.isalpha() and value.islower()) or get_text_after(match, 1) in ("(", "{"):
        return False
    sentence_prefix = get_text_before(match, 70).rpartition(". ")[2]
    if not re.search(_SECRET_NAME + r"|\bkey\b", sentence_prefix):
        return False
    if not is_key(value) or is_code(value) or re.fullmatch(_SLASH_SEPARATED_WORDS, value):
        return False
    if _ends_with_public_name(sentence_prefix) or re.match(_DIGEST_OR_OBJECT_ID, value):
        return False
    if re.search(r"://\S*$|\w@$", sentence_prefix) or "-----" in sentence_prefix:
        return False
    # Hashes and ids look the same, so such a value counts only directly after a secret's name.
    if re.search(r"[0-9a-f]{12}", match[0]) or value.isupper():
        return re.search(_TRAILING_SECRET_NAME, sentence_prefix) is not None
    return value.lower() != value or re.fullmatch(r"[a-z\d]+", value) is not None


_SECRET_VALUE = LeakRule(
    "secret-value",
    cause="The text contains a literal value where a secret is expected.",
    patterns=(
        RegexPattern(
            "assignment",
            r"(?P<name>secret|token|key(?:[_-]base|-data)?|auth|"
            r"credentials?|sess(?:ion)?(?:_?id)?|salt|pepper|_pat|_sk|密钥|"
            rf"秘钥|令牌|凭证|凭据)(?:{ASSIGNMENT}|{TWO_FIELD_ASSIGNMENT}){VALUE}",
            keywords=(
                "secret token key auth cred sess salt pepper _pat _sk 密钥 秘钥 令牌 凭证 凭据"
            ),
            validator=_is_assigned_secret,
            example="API_KEY={{alnum:32}}",
            counterexample="cache_key={{hex:32}}",
        ),
        RegexPattern(
            "written-to-key-file",
            r"\b(?P<value>[\da-f]{32,128}+)[\"'`]? (?:in|into|to|>) \S{0,60}\.key\b",
            keywords=".key",
            fallback=True,
            example="echo {{hex:32}} > config/master.key",
            counterexample="echo {{hex:32}} > build/checksum.txt",
        ),
        RegexPattern(
            "flag",
            rf"-(?:token|secret|api-?key|access-key|secret-key|auth-?key|account-key) {VALUE}",
            keywords="token secret key",
            validator=lambda _, value: is_key(value) and not is_code(value),
            fallback=True,
            example="deploy --token {{alnum:32}}",
            counterexample="deploy --token $DEPLOY_TOKEN",
        ),
        RegexPattern(
            "prose",
            r"(?<![\w+/-])[\w+/-]{20,400}+={0,2}",
            keywords=RANDOM_RUN,
            validator=_is_secret_in_prose,
            fallback=True,
            example="The API key we use is {{alnum:32}}.",
            counterexample="The API key was rotated in commit {{hex:40}}.",
        ),
    ),
)
_AUTH_HEADER = LeakRule(
    "auth-header",
    cause="The text contains a credential in a header or a cookie.",
    patterns=(
        RegexPattern(
            "authorization",
            r"(?:bearer|authorization\W{1,6}(?:[a-z-]{3,12} )?)[ ]?"
            r"(?P<value>[\w+/.~:-]{12,}+={0,2})",
            keywords="bearer authorization",
            validator=lambda _, value: is_key(value[:200]) and not is_code(value),
            example="Authorization: Bearer {{alnum:32}}",
            counterexample="Authorization: Bearer $ACCESS_TOKEN",
        ),
        RegexPattern(
            "cookie",
            r"(?:cookie[^\n=]{1,40}|sid|sessid|remember\w{0,20})=(?P<value>[\w%+/.:-]{16,}+={0,2})",
            keywords="cookie sid= sessid= remember",
            validator=starts_with_key,
            example="Cookie: sid={{alnum:32}}",
            counterexample="Cookie: sid=<session-id>",
        ),
    ),
)
RULES = (_SECRET_VALUE, _AUTH_HEADER)
