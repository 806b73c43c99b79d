import httpx
import pytest


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/v1/messages/count_tokens", b"{}", 200),
        ("HEAD", "/api/hello", b"", 200),
        ("GET", "/v1/models", b"", 404),
        ("POST", "/v1/messages", b"not JSON", 400),
        ("POST", "/v1/messages", b"{}", 400),
    ],
)
def test_calls_that_the_script_does_not_answer_bill_nothing(serve, method, path, body, status):
    api = serve([])
    reply = httpx.request(method, api.url + path, content=body, trust_env=False, verify=False)
    assert (reply.status_code, api.billed) == (status, [])
