"""Listing genes."""


def list_gene_ids(user, *flags):
    return [gene["id"] for gene in user.run_json("list", *flags)["genes"]]


def test_list_filters_by_state_tool_and_scene(user):
    approved_id = user.deposit("yaml", "--tool", "pip", "--scene", "build")["id"]
    pending_id = user.deposit("locked", "--tool", "sqlite", approve=False)["id"]
    assert list_gene_ids(user, "--state=pending") == [pending_id]
    assert list_gene_ids(user, "--tool=PIP") == [approved_id]
    assert list_gene_ids(user, "--scene=build") == [approved_id]
