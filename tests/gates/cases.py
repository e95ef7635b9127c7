"""Load the labelled cases, and expand `{{kind:argument}}` templates to random secret values."""

import base64
import json
import random
import re
import string
import uuid
from pathlib import Path

CASES_DIRECTORY = Path(__file__).parents[1] / "data" / "gates"
CASE_FILES = sorted(CASES_DIRECTORY.glob("*.jsonl"))
GENE_FIELDS = ("summary", "avoid", "fix", "signals", "error")
DEFAULT_SEED = 4

ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALPHANUMERIC,
    "alpha": string.ascii_letters,
    "b32": string.ascii_uppercase + "234567",
    "b64": ALPHANUMERIC + "+/",
    "b64url": ALPHANUMERIC + "-_",
    "digits": string.digits,
    "hex": "0123456789abcdef",
}
TEMPLATE = re.compile(r"\{\{(" + "|".join(ALPHABETS) + r"|uuid|jwt|pem|words):([\w ]+)\}\}")


def generate_value(kind, argument, rng):
    if kind == "uuid":
        return str(uuid.UUID(int=rng.getrandbits(128), version=int(argument)))
    if kind == "jwt":
        header = {"alg": argument, "typ": "JWT"}
        claims = {"sub": generate_value("digits", "8", rng), "exp": 1700000000}
        parts = [json.dumps(header).encode(), json.dumps(claims).encode(), rng.randbytes(32)]
        return b".".join(map(base64.urlsafe_b64encode, parts)).decode().replace("=", "")
    if kind == "pem":
        body = "\n".join(generate_value("b64", "64", rng) for _ in range(6))
        return f"-----BEGIN {argument}-----\n{body}\n-----END {argument}-----"
    if kind == "words":
        return " ".join(generate_value("alpha", "6", rng).lower() for _ in range(int(argument)))
    return "".join(rng.choices(ALPHABETS[kind], k=int(argument)))


def expand_value(value, rng):
    if isinstance(value, list):
        return [expand_value(item, rng) for item in value]
    if isinstance(value, str):
        return TEMPLATE.sub(lambda match: generate_value(match[1], match[2], rng), value)
    return value


def expand_templates(text, seed=DEFAULT_SEED):
    """Expand the templates in `text`. The same `seed` always gives the same values."""
    return expand_value(text, random.Random(seed))


def load_cases(path, seed=DEFAULT_SEED):
    """Return the cases in the JSONL file at `path`, expanded with `seed` and each case's id."""
    cases = []
    with open(path, encoding="utf-8") as file:
        for line in file:
            case = json.loads(line)
            rng = random.Random(f"{seed}:{case['id']}")
            cases.append({name: expand_value(value, rng) for name, value in case.items()})
    return cases


def get_gene_fields(case):
    return {name: case[name] for name in GENE_FIELDS if case[name] is not None}


def get_rule_ids(findings):
    return {finding.rule for finding in findings}
