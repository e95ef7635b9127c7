"""A seeded generator of varied, distinct genes, for tests and benchmarks of any size.

The genes are about other tools than the labelled recall sets, but share their common words and
typical error wording. Words follow Zipf's law, and synthetic names supply the long tail.
"""

import itertools
import random

TOOLS = """ansible terraform helm kafka nginx redis bazel spark airflow flink consul vault nomad
packer puppet envoy haproxy grafana prometheus logstash rabbitmq cassandra clickhouse hadoop hive
dbt flutter elixir erlang haskell ocaml julia zig nix meson blender godot unity solr
varnish""".split()
NOUNS = """file value config request server cache module version key index node field client path
connection table plugin task resource name type schema process option build worker queue service
record template host target stream buffer policy cluster volume session message column partition
thread package directory header socket timeout handler provider manifest snapshot replica segment
channel route label metric rule filter state lock layer bundle profile region gateway listener
certificate topic offset shard broker consumer producer scheduler executor operator sensor trigger
pipeline stage artifact registry namespace quota lease watcher resolver upstream backend frontend
selector annotation chart release revision hook inventory role playbook variable fact collector
exporter dashboard panel alert bucket checkpoint watermark window aggregate projection dictionary
mutation compaction tombstone keyspace quorum ballot leader follower journal ledger cursor batch
widget scene texture shader mesh material sprite animation viewport camera collider prefab asset
macro functor closure trait variant tuple binding derivation overlay sandbox toolchain workspace
mailbox supervisor heartbeat handshake cipher digest tenant realm grant scope claim audience issuer
analyzer tokenizer facet synonym ranking probe sidecar ingress egress subnet tunnel
throttle""".split()
VERBS = """load read create open find parse start update resolve write connect build apply register
allocate bind fetch render validate attach mount decode merge refresh publish acquire schedule
restore rotate flush compile link evaluate expand replicate elect drain evict rebalance compact
serialize migrate provision reconcile deploy inspect suspend resume truncate negotiate""".split()
ADJECTIVES = """invalid missing empty unknown stale duplicate default remote local nested shared
expired locked unsupported ambiguous corrupt partial detached orphaned inactive immutable reserved
oversized unreachable deprecated cyclic implicit pending transient unbalanced malformed""".split()
SYLLABLES = """ba cor dex el fin gra hol ix jun kel lum mor nav oct pra quil ros syn tor ul vex wil
xan yor zen ar bri cal dov em fal gor hy ist lo mi nor os pel ri sta tu ven""".split()
CHINESE_NOUNS = (
    "节点 分片 副本 队列 集群 模板 插件 快照 证书 网关 调度器 仪表盘 分区 租约 纹理 场景".split()
)

ERROR_TEMPLATES = (
    "Error: failed to {verb} {noun} '{name}': {adjective} {other} in {third}",
    "{Name}{Noun}Exception: cannot {verb} {adjective} {other} while the {third} is {state}",
    "[error] {name} {noun} {number} is {adjective}, expected {state} {other} for {third}",
    "{tool}: fatal: unable to {verb} {name} {noun}: {other} {third} is {adjective}",
    'E{number}: {adjective} {noun} {other} "{name}" does not {verb} its {third}',
    "{Noun}{Other}Error: {name}_{third} must be {state} before you {verb} the {adjective} {noun}",
    "WARN could not {verb} {other} of {adjective} {noun} {name}; {third} limit {number} exceeded",
    "panic: {name} {noun} refused to {verb} {third} ({adjective} {other})",
)
FRAME_TEMPLATES = (
    "    at org.{tool}.{noun}.{Other}{Noun}.{verb}({Other}{Noun}.java:{number})",
    "  on {noun}/{other}.conf line {number}, in {third}:",
    "INFO {verb} {third} {number} for {other}",
    "/opt/{tool}/lib/{noun}/{other}.rb:{number}:in `{verb}_{third}'",
)
SUMMARY_TEMPLATES = (
    "{Tool} cannot {verb} the {name} {noun} when its {other} is {adjective}",
    "The {adjective} {other} stops {tool} before it can {verb} the {name} {noun}",
    "{Name} {noun} needs its own {other} after the {third} becomes {adjective}",
    "Each {name} {noun} in {tool} keeps the {adjective} {other} of the last {third}",
)
AVOID_TEMPLATES = (
    "Do not {verb} the {noun} again; the {other} stays {adjective}.",
    "Restarting {tool} does not help, because the {third} still holds the {other}.",
    "Do not raise the {third} limit, which only hides the {adjective} {noun}.",
)
FIX_TEMPLATES = (
    "Run {tool} {action} --{other}-{third} {name}, then {verb} the {noun} once more.",
    "Set {name}_{other} = {number} in the {third} section and {action} the {noun}.",
    "Use the {state} {third} instead: {tool} {noun} {action} --{name}, and check the {other}.",
)


def generate_genes(count, seed=0):
    """Return `count` genes with distinct summaries.

    For the same `seed`, a longer list starts with the shorter one.
    """
    rng = random.Random(seed)
    all_names = [
        "".join(syllables)
        for length in (2, 3)
        for syllables in itertools.permutations(SYLLABLES, length)
    ]
    rng.shuffle(all_names)
    names = _sample_zipf(rng, all_names, rank_offset=200)
    tools = _sample_zipf(rng, TOOLS)
    nouns = _sample_zipf(rng, NOUNS)
    verbs = _sample_zipf(rng, VERBS)
    adjectives = _sample_zipf(rng, ADJECTIVES)

    genes_by_summary = {}
    while len(genes_by_summary) < count:
        words = {
            "tool": next(tools),
            "name": next(names),
            "noun": next(nouns),
            "other": next(nouns),
            "third": next(nouns),
            "verb": next(verbs),
            "action": next(verbs),
            "adjective": next(adjectives),
            "state": next(adjectives),
        }
        words |= {placeholder.title(): word.title() for placeholder, word in words.items()}
        gene = _build_gene(rng, {**words, "number": rng.randrange(10, 9000)})
        genes_by_summary.setdefault(gene["summary"], gene)
    return list(genes_by_summary.values())


def _sample_zipf(rng, words, rank_offset=4):
    """Yield `words` endlessly, each with a weight of 1 / (`rank_offset` + its rank)."""
    weights = list(itertools.accumulate(1 / (rank_offset + rank) for rank in range(len(words))))
    while True:
        yield from rng.choices(words, cum_weights=weights, k=512)


def _build_gene(rng, words):
    gene = {
        "summary": rng.choice(SUMMARY_TEMPLATES).format_map(words),
        "tool": words["tool"],
        "signals": [words["name"], "{adjective} {other}".format_map(words), words["noun"]],
        "avoid": rng.choice(AVOID_TEMPLATES).format_map(words),
        "fix": rng.choice(FIX_TEMPLATES).format_map(words),
    }
    if rng.random() < 0.85:
        lines = [rng.choice(ERROR_TEMPLATES), *rng.sample(FRAME_TEMPLATES, rng.randrange(4))]
        gene["error"] = "\n".join(lines).format_map(words)
    if rng.random() < 0.08:
        first, second = rng.sample(CHINESE_NOUNS, 2)
        gene["summary"] = f"{words['tool']} 的 {words['name']} {first}失效后无法更新{second}"
        gene["avoid"] = f"不要反复重启{first}，{second}不会自己恢复。"
        gene["signals"].append(first)
    return gene
