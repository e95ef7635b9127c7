"""Find the genes that a tool call triggers.

Hooks call this module before every tool call, so it opens no index unless a trigger matches.
"""

import os
from zlib import crc32

from evox_git.pool import locations
from evox_git.recall.trigger_table import load_trigger_table, match_commands, match_paths
from evox_git.text.shell import SimpleCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.index.pool_set import PoolSet
    from evox_git.recall.results import TriggeredGene
    from evox_git.recall.trigger_table import TriggerMatch


def find_triggered_genes(
    commands: list[SimpleCommand], paths: list[str], cwd: str, is_write: bool
) -> list[TriggeredGene]:
    """Return the genes of trusted pools that `commands` or `paths` trigger and that apply in `cwd`.

    A gene `blocks` the call if a command triggered it, or a path and `is_write`. Those come first.
    """
    trusted_pools = locations.list_active_pools(trusted_only=True) if commands or paths else []
    table = load_trigger_table(trusted_pools) if trusted_pools else None
    if not table:
        return []
    command_matches = match_commands(table, commands)
    matches = command_matches + match_paths(table, paths, cwd)
    if not matches:
        return []
    from evox_git.index.pool_index import IndexNotReadyError
    from evox_git.index.pool_set import CorruptIndexError, PoolSet

    try:
        with PoolSet(trusted_pools, blocking=False) as pools:
            for _ in pools.read_consistently():
                genes = _describe_eligible_genes(pools, matches, cwd)
    except IndexNotReadyError, CorruptIndexError:
        return []
    for gene in genes:
        gene["blocks"] = is_write or any(gene["id"] == match[0] for match in command_matches)
    return sorted(genes, key=lambda gene: (not gene["blocks"], gene["needs_review"], gene["id"]))


def _describe_eligible_genes(
    pools: PoolSet, matches: list[TriggerMatch], cwd: str
) -> list[TriggeredGene]:
    from evox_git.recall.descriptions import describe_gene
    from evox_git.recall.eligibility import EligibilityCheck
    from evox_git.recall.feedback import FeedbackSummary, find_feedback_entries
    from evox_git.recall.silenced_queries import list_silenced_targets
    from evox_git.scope.project import Project

    project = Project(cwd)
    check = EligibilityCheck(pools, project, excludes_stale=True)
    genes: list[TriggeredGene] = []
    advice = set()
    for gene_id in filter(check.is_eligible, sorted({match[0] for match in matches})):
        predecessor_ids = pools.get_gene_fields(gene_id).get("supersedes", ())
        silenced_targets = list_silenced_targets([gene_id, *predecessor_ids])
        triggers_by_target = {
            _hash_target(project.top_level or project.directory, target): trigger
            for matched_id, trigger, target in matches
            if matched_id == gene_id
        }
        targets = [target for target in triggers_by_target if target not in silenced_targets]
        if not targets:
            continue
        trigger = triggers_by_target[targets[0]]
        feedback = FeedbackSummary(find_feedback_entries(pools, gene_id))
        gene = describe_gene(pools, project, gene_id, feedback, 1.0, [trigger])
        if gene["fix"] not in advice:
            advice.add(gene["fix"])
            genes.append({**gene, "blocks": False, "targets": targets})
    project.save_cache()
    return genes


def _hash_target(project_root: str, target: str) -> str:
    """Hash a command or path in a project to 16 bits, which cannot reveal a secret in it."""
    checksum = crc32(target.encode(errors="replace"), crc32(os.fsencode(project_root)))
    return f"{checksum & 0xFFFF:04x}"
