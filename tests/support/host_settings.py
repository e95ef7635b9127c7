"""The flags, variables and files with which each real host uses only the scripted model."""

import json

# The prompt follows the last flag.
HEADLESS_FLAGS = {
    "pi": "--mode json --model mock/mock --",
    "claude": "-p --output-format json --permission-mode dontAsk --allowedTools Bash --",
    "codex": "exec --json -s workspace-write --dangerously-bypass-hook-trust --",
    "gemini": "-m gemini-2.5-flash --output-format json --approval-mode yolo --skip-trust -p",
    "openclaw": "agent --local --agent main --message",
    "hermes": "-z",
    "copilot": "--allow-all-tools -p",
    "opencode": "run --",
}
OFFLINE_VARIABLES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
    "PI_OFFLINE",
    "PI_SKIP_VERSION_CHECK",
    "OPENCLAW_NO_AUTO_UPDATE",
    "OPENCLAW_DISABLE_BONJOUR",
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
)
CODEX_CONFIG = """\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
# Otherwise its sandbox creates mount points such as /tmp/.git, outside the temporary directory.
sandbox_workspace_write.exclude_slash_tmp = true
features = {{plugins=false, apps=false, daemon_auto_start=false, daemon_updates=false}}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""


def build_host_variables(url):
    """Return the environment variables of all hosts, for the model at `url`."""
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "MOCK_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "dummy",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_ALLOW_ALL": "true",
        "npm_config_offline": "true",
        **dict.fromkeys(OFFLINE_VARIABLES, "1"),
    }


def build_host_files(url, project):
    """Return the text of each program's files, by path in the home directory."""
    api_url = f"{url}/v1"
    provider = {"baseUrl": api_url, "api": "openai-completions", "apiKey": "dummy"}
    providers = {"providers": {"mock": provider | {"models": [{"id": "mock", "name": "mock"}]}}}
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
    }
    agent = {"model": {"primary": "mock/mock"}, "workspace": str(project), "skipBootstrap": True}
    openclaw = {
        "update": {"checkOnStart": False},
        "models": providers,
        "agents": {"defaults": agent},
    }
    hermes = (
        f"model: {{provider: custom, default: mock, base_url: '{api_url}', api_key: dummy,"
        " context_length: 200000}\n"
        "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
    )
    opencode_provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": api_url, "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    opencode = {"share": "disabled", "model": "mock/mock", "provider": {"mock": opencode_provider}}
    pi_defaults = {"defaultProvider": "mock", "defaultModel": "mock"}
    return {
        "pi": {
            ".pi/agent/models.json": json.dumps(providers),
            ".pi/agent/settings.json": json.dumps(pi_defaults),
        },
        "codex": {".codex/config.toml": CODEX_CONFIG.format(url=url)},
        "gemini": {".gemini/settings.json": json.dumps(gemini)},
        "openclaw": {".openclaw/openclaw.json": json.dumps(openclaw)},
        "hermes": {".hermes/config.yaml": hermes},
        "opencode": {".config/opencode/opencode.json": json.dumps(opencode)},
    }
