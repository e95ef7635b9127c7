"""The rules of all gates, indexed by id."""

from evox_git.gates import redaction
from evox_git.gates.deposition import rules as deposition_rules
from evox_git.gates.findings import Gate
from evox_git.gates.injection import rules as injection_rules
from evox_git.gates.leaks import policy
from evox_git.gates.rule import Rule

_RULES_BY_GATE: dict[Gate, tuple[Rule, ...]] = {
    Gate.DEPOSITION: deposition_rules.RULES,
    Gate.INJECTION: injection_rules.RULES,
    Gate.REDACTION: (*redaction.RULES, *policy.RULES),
}
RULES = {rule.id: rule for rules in _RULES_BY_GATE.values() for rule in rules}
GATES_BY_RULE_ID = {rule.id: gate for gate, rules in _RULES_BY_GATE.items() for rule in rules}
