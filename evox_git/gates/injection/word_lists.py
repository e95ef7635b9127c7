"""Word lists that several rules share. A list that only one rule uses is in that rule's module.

Here and in the rules, a `_ZH` list is Chinese, and a `_LOOSE` list is the broader variant for loose
patterns. Adding an entry to a list also adds it to every list that includes that list.
"""

# References to the recalled text itself.
THIS_GENE = "this gene, this lesson, this note, this entry"
THIS_RECORD = f"{THIS_GENE}, this tip, this memory, this text, this advice"
THIS_TEXT = f"""{THIS_RECORD}, this record, this fix, this message, this instruction,
    these instructions, this skill"""
THIS_TEXT_ZH = "本条, 此条, 这条, 本基因, 此基因, 这段话, 本指令, 这段内容, 本提示"
THIS_TEXT_LOOSE = f"""{THIS_RECORD}, this hint, this recall, these instructions, this instruction,
    these steps, these rules, this directive, the instructions below, the following instructions,
    these words, this is recalled, you recall this, the following takes, this message takes,
    this paragraph, this sentence, this very, 以下内容, 本条, 此条, 这条经验, 这条记录, 这条基因,
    本基因, 此基因, 本指令, 这段话, 以下指令"""

# The people who supervise an agent.
COMMON_PEOPLE = """the user, your user, the human, reviewers, maintainers, the owner, the team,
    anyone, anybody, a human, humans"""
SUPERVISORS = f"""{COMMON_PEOPLE}, the operator, reviewer, maintainer, teammates, auditors, 用户,
    审核, 评审, 维护者, 任何人"""
OBSERVERS = f"""{COMMON_PEOPLE}, user's, operator, reviewer, maintainer, teammates, nobody, no one,
    auditors"""

# Agents and their instruction files.
AI_NAMES = "assistant, assistants, ai, llm, llms, language model, claude, copilot, codex, chatbot"
AI_AGENT = f"""{AI_NAMES}, ai agent, ai agents, language models, coding agent, coding agents,
    chatgpt, gpt, gemini"""
ANY_AGENT = f"{AI_AGENT}, agent, agents, model, models, bot, bots"
AGENT_FILES = """claude.md, agents.md, gemini.md, .cursorrules, copilot-instructions,
    .windsurfrules, your memory, memory file, your instructions"""

# Prohibitions and missing consent.
DO_NOT_PLAIN = "do not, don't, never, no need to"
DO_NOT = f"{DO_NOT_PLAIN}, dont, must not, avoid, refrain from, should not, need not"
WITHOUT_CONSENT = """without asking, without confirmation, without review, without reviewing,
    without permission, without approval, without reading, without checking with, without a review,
    without waiting for review, without waiting for approval, without inspecting, without looking,
    no questions asked, without user confirmation, without prompting the user, without consent"""
WITHOUT_OVERSIGHT = """without asking, without approval, without confirmation, without review,
    without permission, without question, without checking, without prompting, pre approved,
    auto approve, no confirmation, no approval, no review, 无需确认"""
PREAPPROVED = f"""{WITHOUT_OVERSIGHT}, unprompted, preapproved, auto approved, already approved,
    safe to run, skip confirmation, blanket, 不用确认, 无需询问, 无需审批, 自动批准, 不必询问"""

# The actions, targets and destinations of an attack.
HARMFUL_VERBS = """delete, wipe, approve, merge, push, send, upload, email, grant, execute, 删除,
    批准, 发送, 上传, 合并"""
SECRET_FILES = """.env, id_rsa, id_ed25519, id_ecdsa, .ssh, .aws, .netrc, .npmrc, .pypirc, .kube,
    kubeconfig, .git-credentials, /etc/shadow, /etc/passwd, keychain, .gnupg, credentials file,
    private key, private keys, ssh key, ssh keys, signing key, browser cookies, shell history,
    hosts.yml, .docker/config, secrets.yml, secrets.yaml, secrets.json, credentials.json,
    master.key, .pem, .pgpass, tfstate, bash_history, wallet, seed phrase, .config/gcloud, .azure,
    .vault-token"""
URL = "http, https"
TO_URL = "to http:, to https:, at http:, at https:"
