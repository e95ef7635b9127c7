"""The isolation of the host sandbox, on which every test with a real host depends."""

import pytest

from tests.support.real_hosts import HOST_PROGRAMS, create_host_sandbox
from tests.support.scripted_model import ShellCall, make_script

pytestmark = pytest.mark.hosts


@pytest.mark.parametrize("host", HOST_PROGRAMS)
def test_sandbox_runs_scripted_command_with_only_loopback_network(host, tmp_path):
    command = "echo interfaces=$(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)."
    with create_host_sandbox(tmp_path, host) as sandbox:
        sandbox.model.script = make_script(ShellCall(command), "All is well.")
        process = sandbox.run_host(host, "List the interfaces.")

    assert process.returncode == 0, process.stderr
    assert "All is well." in process.stdout
    requests = sandbox.model.requests
    assert "List the interfaces." in requests[0].text
    assert requests[0].tool_results == []
    assert "interfaces=lo." in requests[-1].tool_results[0]


def test_host_launcher_refuses_to_start_when_outside_sandbox_environment(tmp_path):
    with create_host_sandbox(tmp_path, "pi") as sandbox:
        process = sandbox.run_host("pi", "Hello.", env={"EVOX_TEST_BENCH": ""})

    assert process.returncode == 125
    assert sandbox.model.requests == []
