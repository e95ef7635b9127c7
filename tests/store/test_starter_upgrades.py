from evox_git.api.deposit import deposit
from evox_git.api.starter import list_pack_files
from evox_git.records.gene import SCOPE_FIELDS
from evox_git.store.drafts import read_draft_files
from evox_git.store.starter_upgrades import STARTER_PROVENANCE


def test_starter_supersedes_outdated_copy_unless_quarantined(user):
    genes = [draft.content for _, draft in read_draft_files(list_pack_files())]
    outdated_genes = [
        {name: value for name, value in gene.items() if name not in SCOPE_FIELDS}
        for gene in genes
        if "triggers" in gene
    ]
    defaults = {"provenance": STARTER_PROVENANCE}
    result = deposit(outdated_genes[:2], approve=True, defaults=defaults, derive=False)
    approved_id, quarantined_id = (gene["id"] for gene in result["deposited"])
    user.run_json("quarantine", quarantined_id, "--reason", "Not for us.")

    user.run_json("starter")

    states = user.get_gene_states()
    assert states.pop(approved_id) == "superseded"
    assert states.pop(quarantined_id) == "quarantined"
    assert list(states.values()) == ["approved"] * (len(genes) - 1)
    assert user.run_json("starter")["commit"] is None
    assert user.run_json("lint")["findings"] == []
