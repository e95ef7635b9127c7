"""A pool's private domains, code names and allowed terms."""

import re
from functools import lru_cache

from evox_git.gates.findings import PolicyTerms
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.regexes import RegexPattern
from evox_git.gates.words import lower_ascii

_DOMAIN = LeakRule(
    "policy-domain",
    cause="The text contains a domain that the pool's policy lists as private.",
    remediation="Use example.com.",
    placeholder="<host>",
)
_CODE_NAME = LeakRule(
    "policy-code-name",
    cause="The text contains a code name that the pool's policy lists as private.",
    remediation="Use a generic term.",
)
RULES = (_DOMAIN, _CODE_NAME)


def select_patterns(terms: PolicyTerms, lowercase_text: str) -> list[tuple[LeakRule, RegexPattern]]:
    """Return the rule and pattern of each term in `terms` whose keyword is in `lowercase_text`."""
    return [
        (rule, pattern)
        for rule, pattern in _build_patterns(terms)
        if any(keyword in lowercase_text for keyword in pattern.keywords)
    ]


def is_allowed(leaked_text: str, terms: PolicyTerms) -> bool:
    """Return whether all of `leaked_text` matches a glob in `terms.allowed`, ignoring case."""
    if not terms.allowed:
        return False
    # Imported here because it slows down start-up and few pools have allowed terms.
    from fnmatch import fnmatchcase

    globs = (term.strip().replace("[", "[[]").replace("?", "[?]") for term in terms.allowed)
    return any(fnmatchcase(leaked_text.lower(), glob.lower()) for glob in globs)


@lru_cache(maxsize=16)
def _build_patterns(terms: PolicyTerms) -> list[tuple[LeakRule, RegexPattern]]:
    patterns = []
    for rule, rule_terms, build_regex in (
        (_DOMAIN, terms.domains, _build_domain_regex),
        (_CODE_NAME, terms.code_names, _build_code_name_regex),
    ):
        for term in rule_terms:
            if not term.strip("*.@ \t"):
                continue
            keyword = max(re.split(r"[*\s.@]", lower_ascii(term)), key=len)
            pattern = RegexPattern(
                term, build_regex(term), keywords=keyword, example=term, counterexample=""
            )
            patterns.append((rule, pattern))
    return patterns


def _build_domain_regex(term: str) -> str:
    name = _translate_glob(term.strip().removeprefix("*.").lstrip(".@"), r"[\w.-]")
    return rf"(?<![a-z\d-])(?:[a-z\d-]{{1,63}}+\.){{0,8}}?{name}(?![a-z\d-])"


def _build_code_name_regex(term: str) -> str:
    name = _translate_glob(term, r"[\w-]").replace(r"\ ", r"[\s_-]{0,3}")
    # Chinese has no spaces, so a word boundary is required only next to a Latin letter.
    return rf"(?:(?<![a-z])|(?![a-z])){name}(?:(?![a-z])|(?<![a-z]))"


def _translate_glob(glob: str, character_class: str) -> str:
    """Translate `glob` to a regex in which `*` matches a run of `character_class`.

    Each `*` is atomic and takes the shortest run that fits, so the regex cannot backtrack.
    """
    literals = [re.escape(literal) for literal in lower_ascii(glob.strip()).split("*")]
    regex = literals[0]
    for literal in literals[1:]:
        if literal:
            regex += f"(?>{character_class}{{0,80}}?{literal})"
        else:
            regex += f"{character_class}{{0,80}}+"
    return regex
