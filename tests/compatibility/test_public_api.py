"""The Python API that docs/api.md of evox 0.1.0 documents keeps its names and parameters."""

import json
from annotationlib import Format
from importlib import import_module
from inspect import Parameter, signature

import pytest

from evox_git import errors
from evox_git.api.amend import amend
from evox_git.api.check import check
from evox_git.api.decisions import approve, hit, negate, quarantine
from evox_git.api.deposit import deposit, deposit_files
from evox_git.api.drafts import draft
from evox_git.api.genes import list_genes, show
from evox_git.api.init import init
from evox_git.api.members import add_member, list_members, policy, remove_member
from evox_git.api.pools import list_pools, remove, trust
from evox_git.api.recall import recall
from evox_git.api.rulings import purge, waive
from evox_git.api.sessions import audit, close_session, open_session
from evox_git.api.sharing import pull, share
from evox_git.api.verify import verify
from tests.support.teams import SOURCE

# The named parameters in 0.1.0. Those after `*` are keyword-only, and `=` marks an optional one.
PARAMETERS = {
    "amend.amend": "subject changes= * approve= pool= cwd=",
    "check.check": "paths * pool= cwd=",
    "decisions.approve": "prefixes * skip_evidence= confirm= note= pool= cwd=",
    "decisions.hit": "prefix * note= model= host= kv= pool= cwd=",
    "decisions.negate": "prefix cause= * note= model= host= kv= pool= cwd=",
    "decisions.quarantine": "prefixes reason * pool= cwd=",
    "deposit.deposit": "genes * approve= shareable= defaults= derive= pool= cwd=",
    "deposit.deposit_files": "paths * approve= shareable= defaults= derive= pool= cwd=",
    "drafts.draft": "error out= cwd= * tool= context=",
    "genes.list_genes": "* state= tool= scene= pool= cwd=",
    "genes.show": "prefix * pool= cwd=",
    "init.init": "folder= * name= approve= contribute= owners= source= root=",
    "members.add_member": "name key role= * pool= cwd=",
    "members.list_members": "* pool= cwd=",
    "members.policy": "* contribute= approve= add= remove= skills= pool= cwd=",
    "members.remove_member": "name * key= compromised_since= pool= cwd=",
    "pools.list_pools": "cwd= *",
    "pools.remove": "name *",
    "pools.trust": "pool= * name= tier= cwd=",
    "recall.recall": "* query= error= top= scene= agent= explain= record= pool= cwd= unasked=",
    "rulings.purge": "subject reason * pool= cwd=",
    "rulings.waive": "subject rule reason * pool= cwd=",
    "sessions.audit": "* close= pool= cwd=",
    "sessions.close_session": "conclusion session= * outcome= pool= cwd=",
    "sessions.open_session": "task * pool= cwd=",
    "sharing.pull": "source= * name= tier= scenes= cwd=",
    "sharing.share": "prefixes= * sessions= push_to= dry_run= pool= cwd=",
    "verify.verify": "* pool= cwd=",
}
ERROR_CODES = {
    "EvoxError": "E_INTERNAL",
    "GuardError": "E_GUARD",
    "InputError": "E_ARGS",
    "NotFoundError": "E_NOTFOUND",
    "StorageError": "E_IO",
    "TrustError": "E_TRUST",
    "UsageError": "E_USAGE",
}
ERROR = "sqlite3.OperationalError: database is locked"
GENE = {"error": ERROR, "fix": "Open it with sqlite3.connect(path, timeout=30)."}


def get_signature(qualified_name):
    module_name, function_name = qualified_name.split(".")
    function = getattr(import_module(f"evox_git.api.{module_name}"), function_name)
    return signature(function, annotation_format=Format.STRING)


def get_names(specification):
    return [name.removesuffix("=") for name in specification.split() if name != "*"]


@pytest.fixture
def personal_options(tmp_path):
    """Return the keyword arguments that select the personal pool."""
    return {"pool": "personal", "cwd": str(tmp_path)}


@pytest.fixture
def team_options(tmp_path):
    """Create a pool and return the keyword arguments that select it."""
    init(folder="team", name="maintainer", source=SOURCE)
    return {"pool": "team", "cwd": str(tmp_path)}


@pytest.fixture
def gene_id():
    return deposit([GENE], approve=True)["deposited"][0]["id"]


@pytest.mark.parametrize("qualified_name", PARAMETERS)
def test_signature_accepts_call_when_all_arguments_are_named(qualified_name):
    names = get_names(PARAMETERS[qualified_name])

    arguments = get_signature(qualified_name).bind(**dict.fromkeys(names))

    assert len(arguments.args) + len(arguments.kwargs) == len(names)


@pytest.mark.parametrize("qualified_name", PARAMETERS)
def test_signature_keeps_order_when_arguments_are_positional(qualified_name):
    expected_names = get_names(PARAMETERS[qualified_name].partition("*")[0])

    arguments = get_signature(qualified_name).bind(*expected_names).arguments

    assert list(arguments) == expected_names


@pytest.mark.parametrize("qualified_name", PARAMETERS)
def test_signature_requires_no_new_argument_when_optional_ones_are_omitted(qualified_name):
    expected_names = [name for name in PARAMETERS[qualified_name].split() if name.isidentifier()]

    required_names = [
        parameter.name
        for parameter in get_signature(qualified_name).parameters.values()
        if parameter.default is Parameter.empty and parameter.kind is not Parameter.VAR_KEYWORD
    ]

    assert required_names == expected_names


@pytest.mark.parametrize("class_name", ERROR_CODES)
def test_error_class_keeps_code_when_documented(class_name):
    error_class = getattr(errors, class_name)

    assert issubclass(error_class, errors.EvoxError)
    assert error_class.code == ERROR_CODES[class_name]


def test_show_raises_not_found_error_when_id_is_unknown():
    with pytest.raises(errors.NotFoundError):
        show("ffff")


def test_show_returns_command_json_when_gene_exists(user, gene_id):
    assert show(gene_id) == user.run_json("show", gene_id)


def test_recall_returns_documented_keys_when_gene_matches(user, gene_id):
    result = recall(error=ERROR)

    [match] = result["results"]
    assert match["id"] == gene_id
    assert match.keys() >= {"summary", "fix", "score", "matched", "author", "pool"}
    assert result == user.run_json("recall", "--error", ERROR)


def test_deposit_applies_options_when_given(personal_options):
    options = {"approve": True, "shareable": True, "defaults": {"tool": "sqlite"}, "derive": True}

    [deposited] = deposit(genes=[GENE], **options, **personal_options)["deposited"]

    gene = show(deposited["id"])
    assert gene["state"] == "approved"
    assert gene["shareable"] is True
    assert gene["tool"] == "sqlite"


def test_deposit_files_stores_pending_gene_when_file_is_valid(tmp_path, personal_options):
    path = tmp_path / "gene.json"
    path.write_text(json.dumps(GENE), encoding="utf-8")

    [deposited] = deposit_files(paths=[str(path)], **personal_options)["deposited"]

    assert [gene["id"] for gene in list_genes(state="pending")["genes"]] == [deposited["id"]]


def test_check_reports_placeholder_when_draft_is_unfinished(personal_options):
    result = draft(error=ERROR, out="draft.yaml", tool="sqlite", context="job queues")

    findings = check(paths=[result["path"]], **personal_options)["findings"]

    assert result["draft"]["tool"] == "sqlite"
    assert {finding["rule"] for finding in findings} == {"placeholder"}


def test_amend_stores_new_fix_when_changes_are_given(gene_id):
    fix = "Run PRAGMA journal_mode=WAL once."

    amend(subject=gene_id, changes={"fix": fix}, approve=True)

    assert [match["fix"] for match in recall(error=ERROR)["results"]] == [fix]


def test_approve_restores_gene_when_quarantined(gene_id, personal_options):
    quarantine(prefixes=[gene_id], reason="The fix is untested.", **personal_options)
    assert show(gene_id)["state"] == "quarantined"

    approve(prefixes=[gene_id], skip_evidence=True, note="Tested.", **personal_options)

    assert show(gene_id)["state"] == "approved"


def test_hit_records_feedback_when_details_are_given(gene_id, personal_options):
    hit(prefix=gene_id, note="It worked.", model="small", host="pi", kv="fp8", **personal_options)

    assert show(gene_id)["hits"] == 1


def test_negate_records_feedback_when_details_are_given(gene_id, personal_options):
    details = {"note": "It failed.", "model": "small", "host": "pi", "kv": "fp8"}

    negate(prefix=gene_id, cause="fix-wrong", **details, **personal_options)

    assert show(gene_id)["negations"] == 1


def test_close_session_pairs_session_when_it_is_open():
    session_id = open_session(task="Move the job queue.")["session"]
    assert audit()["session"] == [session_id]

    close_session(conclusion="The queue is moved.", session=session_id, outcome="done")

    assert audit()["unpaired"] == []


def test_remove_member_revokes_key_when_member_was_added(create_user, team_options):
    key = create_user("contributor").key
    add_member(name="contributor", key=key, role="contributor", **team_options)
    assert key in list_members(**team_options)["allowed_signers"]

    remove_member(name="contributor", key=key, **team_options)

    assert key not in list_members(**team_options)["allowed_signers"]


def test_waive_admits_gene_when_policy_blocks_it(tmp_path, team_options):
    path = tmp_path / "gene.json"
    gene = {"summary": "The nightjar build fails", "fix": "Run make clean before make."}
    path.write_text(json.dumps(gene), encoding="utf-8")
    policy(add={"code_names": ["nightjar"]}, **team_options)
    assert deposit_files([str(path)], **team_options)["deposited"] == []

    waive(subject=str(path), rule="policy-code-name", reason="It is public.", **team_options)

    assert deposit_files([str(path)], **team_options)["refused"] == []


def test_purge_leaves_valid_pool_when_gene_is_removed(team_options):
    [deposited] = deposit([GENE], **team_options)["deposited"]

    purge(subject=deposited["id"], reason="It leaks a secret.", **team_options)

    assert list_genes(**team_options)["genes"] == []
    assert verify(**team_options)["ok"] is True


def test_trust_registers_pool_when_it_was_removed(tmp_path, team_options):
    remove(name=team_options["pool"])

    trust(pool=str(tmp_path / "team"), name="renamed", tier="community")

    tiers = {pool["name"]: pool["tier"] for pool in list_pools()["pools"]}
    assert "team" not in tiers
    assert tiers["renamed"] == "community"


def test_share_pushes_branch_when_pool_is_pulled(member, frozen_root):
    pull(source="team")

    result = share(pool="team", cwd=str(member.cwd))

    assert (frozen_root / "team.git" / "refs" / "heads" / result["branch"]).exists()
