"""T2: the trigger for a tool call that is about to run.

Most calls trigger nothing, so the conversation's state is only imported and opened after a match.
"""

from evox_git.hooks.shell_paths import list_accessed_paths
from evox_git.hosts.events import HookEvent, HookResponse
from evox_git.recall.triggers import find_triggered_genes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evox_git.recall.results import RecalledGene, TriggeredGene


def handle_action(event: HookEvent) -> HookResponse:
    """Ask the user if the call makes a decision, and otherwise deliver the genes it triggers."""
    if "evox" in event.command.lower().replace("'", "").replace('"', ""):
        from evox_git.hooks.confirmation import request_confirmation

        response = request_confirmation(event)
        if response.asks_user:
            return response
    genes = _find_genes(event)
    return _deliver_genes(event, genes) if genes else HookResponse()


def _find_genes(event: HookEvent) -> list[TriggeredGene]:
    """Return the distinct genes that `event` triggers, the blocking ones first."""
    # The `command` argument of Codex's edit tool is a patch.
    commands = [] if event.tool == "apply_patch" else event.simple_commands
    read_paths, written_paths = list_accessed_paths(commands, event.cwd)
    (written_paths if event.is_write else read_paths).extend(event.paths)
    genes = find_triggered_genes(commands, written_paths, event.cwd, is_write=True)
    blocking_ids = {gene["id"] for gene in genes}
    read_genes = find_triggered_genes([], read_paths, event.cwd, is_write=False)
    return genes + [gene for gene in read_genes if gene["id"] not in blocking_ids]


def _deliver_genes(event: HookEvent, genes: list[TriggeredGene]) -> HookResponse:
    from evox_git.hooks import notes
    from evox_git.hooks.conversation import ConversationState
    from evox_git.hooks.injection import Trigger, inject_genes, select_unseen

    with ConversationState(event) as conversation:
        blocks = any(gene["blocks"] and not conversation.is_shown(gene["id"]) for gene in genes)
        results: list[RecalledGene] = list(genes)
        if not blocks and not event.accepts_text:
            results += conversation.pop_deferred_results()
            distinct_results = list({result["id"]: result for result in results}.values())
            conversation.defer_results(select_unseen(conversation, distinct_results))
            return HookResponse()
        gene_text = inject_genes(conversation, event, Trigger.ACTION, results)
    if blocks and gene_text and conversation.is_saved:
        return HookResponse(notes.format_block_notice(), gene_text, blocks=True)
    return HookResponse(gene_text if event.accepts_text else "")
