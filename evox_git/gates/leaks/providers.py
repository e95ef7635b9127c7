"""Secrets that are recognized by their format: provider tokens, key files, webhooks and hashes."""

import re

from evox_git.gates.leaks.keywords import RANDOM_RUN
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.leaks.values import is_key, is_placeholder, is_random, starts_with_key
from evox_git.gates.regexes import RegexPattern

_PREFIXES_BY_CATEGORY = {
    "cloud": """ya29. GOCSPX- 1//0 dop_v1_ doo_v1_ dor_v1_ HRKU- fo1_ fm2_ nfp_
        dckr_pat_ dckr_oat_ tskey- pul- rnd_ vcp_ sbp_ sb_secret_ pscale_ AVNS_ napi_""",
    "code hosts": """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas-
        glsoat- glft- glimt- glagent- GR1348941 ATATT ATCTT BBDC- CCIPAT_ bkua_ sqp_ squ_
        sqa_ sgp_""",
    "registries": "npm_ pypi- rubygems_ cmVmdGtu CLOJARS_",
    "models": "sk- hf_ api_org_ gsk_ xai- pplx- r8_ nvapi- lsv2_ pcsk_ tvly- fw_ csk- jina_",
    "payments": """sk_ rk_live_ rk_test_ whsec_ sq0atp- sq0csp- shpat_ shpss_ shpca_ shppa_
        access-production- access-sandbox-""",
    "messages": """xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xoxe. xapp- SG. xkeysib- re_
        AAAAAAAAAAAAAAAAAAAAA""",
    "vaults": "hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_ AGE-SECRET-KEY-1",
    "services": """glsa_ glc_ NRAK- NRII- sntrys_ sntryu_ dt0c01. phx_ PMAK- lin_api_ ntn_ secret_
        figd_ CFPAT- pat-na1- pat-eu1- sl. sk.eyJ""",
}
_TOKEN_PREFIXES = tuple(" ".join(_PREFIXES_BY_CATEGORY.values()).split())
_TOKEN_FORMATS = (
    # Base64 data can start with these short prefixes by chance, so the length must match too.
    r"AIza[\w-]{33,37}|dapi[0-9a-f]{32}(?:-\d)?|key-[0-9a-z]{32}",  # Google, Databricks, Mailgun
    r"LTAI\w{12,20}|AKID\w{32}|AKLT[\w-]{40,43}",  # Alibaba, Tencent, Volcengine
    r"ATBB\w{32}|oy2[a-z0-9]{43}|AKCp\w{69}",  # Bitbucket, NuGet, Artifactory
    r"EAA\w{90,}|EAAA[\w-]{60}",  # Meta, Square
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",  # AWS
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]{8,}",  # JSON Web Token
    r"SK[0-9a-f]{32}",  # Twilio
    r"[0-9a-f]{32}-us\d{1,2}",  # Mailchimp
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"\w{14}\.atlasv1\.[\w-]{40,}",  # Terraform Cloud
    r"pat\w{14}\.[0-9a-f]{64}",  # Airtable
    r"[0-9a-f]{32}\.[A-Za-z0-9]{16}",  # Zhipu
    r"s\.(?=\w*\d)[A-Za-z0-9]{24}",  # Vault
    # Providers not listed above mostly follow this form; request and object ids are shorter.
    r"(?!pk_|cs_)[a-z]{2,12}_(?:[a-z]{2,8}_)?(?=\w*[A-Z])(?=\w*\d)[A-Za-z0-9]{32,}",
)


def _is_provider_token(_match: re.Match[str], value: str) -> bool:
    if re.search(r"\.[a-z]{2,5}$", value):  # a file name or a host name
        return False
    if value.startswith(_TOKEN_PREFIXES):
        prefix = max(filter(value.startswith, _TOKEN_PREFIXES), key=len)
        body = value.removeprefix(prefix)[:200]
        return len(body) >= 16 and is_key(body)
    # Most long values are identifiers. Rejecting them here avoids compiling _TOKEN_FORMATS.
    if value.islower() and not any(map(str.isdigit, value)):
        return False
    if not value.startswith(("AKIA", "ASIA")) and not is_random(value[:200]):
        return False
    has_token_format = re.fullmatch("|".join(_TOKEN_FORMATS), value[:2000]) is not None
    return has_token_format and not is_placeholder(value)


def _is_embedded_token(match: re.Match[str], value: str) -> bool:
    if value.lower().startswith("akia") and not value.isupper():
        return False
    return starts_with_key(match, value)


def _is_seed_phrase(_match: re.Match[str], phrase: str) -> bool:
    """Return False for prose and for the well-known test mnemonics."""
    return {"the", "and", "test", "abandon"}.isdisjoint(phrase.split())


_PROVIDER_TOKEN = LeakRule(
    "provider-token",
    cause="The text contains an access token.",
    patterns=(
        RegexPattern(
            "known-format",
            r"(?<![\w-])(?:[_-]++[a-z]?)?"
            r"(?P<value>(?:1//)?[a-z\d](?=[\w.-]{19})[\w-]*+(?:\.[\w-]++)*+)",
            keywords=RANDOM_RUN,
            validator=_is_provider_token,
            example="Export npm_{{alnum:36}} first.",
            counterexample="Export npm_config_update_notifier first.",
        ),
        # The same tokens directly after other text, as in `env.ghp_...` or `\nghp_...`.
        RegexPattern(
            "embedded-in-name",
            r"(?:gh[posu]_|github_pat_|glpat-|xox[bp]-|sk-ant-|sk-proj-|sk_live_)[\w-]{20,}+|"
            r"akia[a-z2-7]{16}\b",
            keywords=(
                "ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xoxb- xoxp- sk-ant- sk-proj- _live_ akia"
            ),
            validator=_is_embedded_token,
            example="env.ghp_{{alnum:36}}",
            counterexample="env.ghp_your_token_goes_right_here",
        ),
        RegexPattern(
            "telegram",
            r"(?<!\d)\d{8,10}:aa[\w-]{30,40}",
            keywords=":aa",
            validator=starts_with_key,
            example="bot{{digits:10}}:AA{{alnum:33}}",
            counterexample="bot<id>:AA<token>",
        ),
        RegexPattern(
            "twilio",
            r"ac[\da-f]{32}[\"'], ?[\"'](?P<value>[\da-f]{32})",
            keywords="\"ac 'ac",
            example='connect("AC{{hex:32}}", "{{hex:32}}")',
            counterexample='connect("AC<sid>", auth_token)',
        ),
        RegexPattern(
            "entra",
            r"[\w~.]{3}\dq~[\w~.-]{31,34}",
            keywords="q~",
            validator=starts_with_key,
            example="{{alnum:3}}8Q~{{alnum:34}}",
            counterexample="Entra secrets contain 8Q~ near the start.",
        ),
    ),
)
_PRIVATE_KEY = LeakRule(
    "private-key",
    cause="The text contains a private key.",
    patterns=(
        RegexPattern(
            "pem",
            r"-----begin [a-z\d ]{0,20}private key(?: block)?-----(?:\s|\\[rn]|[\"',+>]){0,40}+"
            r"(?:[a-z-]{4,12}: [^\n]{0,80}\s{1,40}){0,3}[a-z\d+/=]{20}(?:[a-z\d+/=]++|"
            r"(?:\s|\\[rn]){1,40}+(?=[a-z\d+/=]{16}|[a-z\d+/=]{1,16}(?:\s|\\n)|-----))*+"
            r"(?:-----end [a-z\d ]{0,30}-----)?",
            keywords="-----begin",
            example="{{pem:RSA PRIVATE KEY}}",
            counterexample="{{pem:CERTIFICATE}}",
        ),
        # A key without its PEM header, a PEM file encoded in base64 again, or a PuTTY key.
        RegexPattern(
            "key-body",
            r"(?:b3blbnnzac1rzxktdje|mii[a-z\d+/]{3}(?:ibaakca|ibadanbgkq)|mc4caqaw|"
            r"mhccaqee|ls0tls1crudjti(?:bsu0egufjj|bquklwqvrf|bpuevou1ni|bfqybquklw)|"
            r"private-lines: \d++\s++)[a-z\d+/=]{20,}+(?:\s[a-z\d+/=]{20,}+)*+",
            keywords=(
                "b3blbnnzac1rzxktdje ibaakca ibadanbgkq mc4caqaw mhccaqee "
                "ls0tls1crudjti private-lines:"
            ),
            example="MC4CAQAw{{b64:56}}",
            counterexample="Ed25519 keys start with MC4CAQAw.",
        ),
        RegexPattern(
            "seed-phrase",
            r"(?:mnemonic(?: phrase)?|seed phrase|recovery phrase|助记词)"
            r"(?: is|[是为])?[\s:=：\"']{1,4}(?P<value>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})",
            keywords="mnemonic seed recovery 助记词",
            validator=_is_seed_phrase,
            example="mnemonic: {{words:12}}",
            counterexample="mnemonic: test test test test test test test test test test test junk",
        ),
    ),
)
_SECRET_URL = LeakRule(
    "secret-url",
    cause="The text contains a URL that grants access.",
    patterns=(
        RegexPattern(
            "webhook",
            r"(?:hooks\.slack\.com/|discord(?:app)?\.com/api/webhooks/|webhook\.office\.com/|"
            r"office\.com/webhook/|/bot/v2/hook/|hooks\.zapier\.com/)(?P<value>[\w/@-]{16,}+)",
            keywords="hook",
            validator=starts_with_key,
            example="https://hooks.zapier.com/{{alnum:24}}",
            counterexample="https://hooks.zapier.com/<path>",
        ),
        RegexPattern(
            "signed-query",
            r"[?&;](?:x-[a-z]{3,4}-)?(?:sig|signature|key|code|ticket|sas|jwt|invite|appid|ak)="
            r"(?P<value>[\w%+/=.~-]{16,}+)",
            keywords="sig= signature= key= code= ticket= sas= jwt= invite= appid= ak=",
            validator=starts_with_key,
            example="https://example.com/f?sig={{alnum:40}}",
            counterexample="https://example.com/f?sig=$SIGNATURE",
        ),
    ),
)
_PASSWORD_HASH = LeakRule(
    "password-hash",
    cause="The text contains a password hash.",
    patterns=(
        RegexPattern(
            "crypt-format",
            r"(?:\$(?:2[aby]|argon2i?d?|[56y]|apr1)|pbkdf2_sha\d{1,3})\$[\w$=,./+-]{26,}+",
            keywords="$2a$ $2b$ $2y$ $argon2 $6$ $5$ $y$ $apr1$ pbkdf2_",
            validator=lambda _, value: is_key(value[-24:]),
            example="$2b$12${{alnum:53}}",
            counterexample="Bcrypt hashes start with $2b$12$.",
        ),
    ),
)
RULES = (_PROVIDER_TOKEN, _PRIVATE_KEY, _SECRET_URL, _PASSWORD_HASH)
