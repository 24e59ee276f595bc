import socket

import pytest

from tests.builders import config_map


@pytest.fixture
def connect(module, namespace):
    def connect(**options):
        return module("gated_apply", resources=[config_map("a", namespace)], gate=False, check_mode=True, **options)

    return connect


def test_an_inline_kubeconfig_works_and_is_not_echoed(connect, lab):
    result = connect(kubeconfig=lab.config)
    assert result["changed"]
    assert lab.tokens["admin"] not in str(result)


def test_a_relative_kubeconfig_among_several(connect, lab):
    assert connect(kubeconfig="missing:kubeconfig", root=str(lab.folder), context="lab")["changed"]


def test_a_host_and_token_from_the_environment_need_no_kubeconfig(connect, lab):
    env = {"K8S_AUTH_HOST": f"{lab.url}/", "K8S_AUTH_API_KEY": lab.tokens["admin"], "K8S_AUTH_SSL_CA_CERT": lab.ca_file}
    assert connect(env=env, context="ignored")["changed"]


def test_an_unknown_certificate_is_refused_unless_checks_are_off(connect, lab):
    assert "CERTIFICATE_VERIFY_FAILED" in connect(host=lab.url, api_key=lab.tokens["admin"])["msg"]
    result = connect(host=lab.url, api_key=lab.tokens["admin"], env={"K8S_AUTH_VERIFY_SSL": "False"})
    assert result["changed"]
    assert "is not verified" in str(result["warnings"])


@pytest.mark.parametrize("state", ["present", "absent"])
def test_being_forbidden_is_an_error(connect, lab, state):
    result = connect(kubeconfig=lab.config, api_key=lab.tokens["nobody"], state=state)
    assert result["failed"]
    assert 'User "nobody" cannot get' in result["msg"]


def test_impersonation(connect, lab):
    assert 'User "someone" cannot get' in connect(kubeconfig=lab.config, impersonate_user="someone")["msg"]
    assert connect(kubeconfig=lab.config, impersonate_user="a", impersonate_groups=["b", "system:masters"])["changed"]


def test_a_server_that_is_down(connect):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        host = f"https://127.0.0.1:{not_listening.getsockname()[1]}"
        assert connect(host=host, api_key="token")["msg"].startswith(f"no answer from {host}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api_key": "hunter2"}, "did not accept the credentials"),
        ({"api_key": "hunter2\nmore"}, "a character that HTTP forbids"),
        ({"context": "other"}, "cannot use context 'other' of the inline kubeconfig"),
        ({"kubeconfig": "missing"}, "cannot use the kubeconfig missing"),
        ({"kubeconfig": "broken"}, "it is malformed"),
        ({"kubeconfig": "users:\n- token: hunter2"}, "give a path or a dictionary"),
    ],
)
def test_bad_settings_give_a_message_without_credentials(connect, lab, tmp_path, options, message):
    (tmp_path / "broken").write_text("token: [hunter2")
    result = connect(**{"kubeconfig": lab.config, **options})
    assert result["failed"]
    assert message in result["msg"]
    assert "hunter2" not in str(result)
