import socket

import httpx
import psutil

from tests.confine.programs import WINDOWS
from tests.support import pinned_claude, tree_bytes
from tests.web.served import served


def test_only_the_printed_address_admits_and_no_get_changes_anything(project, user):
    shop = project({"a": "1\n"})
    run = shop.client.show(shop.finish({"a": "2\n"}))
    one = f"/runs/{run.run_id}"
    paths = ("/version", "/board", "/night", "/lessons", "/credit", "/add")
    paths += (one, f"{one}/steps", f"{one}/files", f"{one}/files/0")
    apply = {"verb": "apply", "runs": [{"id": run.run_id, "patch": run.patch_hash, "leg": 0}]}
    with served(user, shop.root) as ui:
        for path in (*paths, "/actions", "/nothing"):
            for token in ("", "한글", ui.token[:-1]):
                assert ui.request("GET", path, token=token).status_code == 403, path
        for headers in (
            {"Host": "shop.example"},
            {"Origin": "null"},
            {"Origin": "http://localhost"},
        ):
            assert ui.request("POST", "/actions", headers=headers, json=apply).status_code == 403
        again = httpx.get(ui.url, trust_env=False)
        assert again.status_code == 403 and ui.token not in again.text + ui.url
        assert ui.request("GET", "/board", token=ui.url.rpartition("=")[2]).status_code == 403
        for path in ("/", "/page.js", *paths):
            reply = ui.request("GET", path, headers={"Origin": ui.origin})
            assert reply.status_code == 200, reply.text
            assert "default-src 'none'" in reply.headers["content-security-policy"]
            assert "set-cookie" not in reply.headers
            assert "unsafe" not in reply.headers["content-security-policy"]
        assert ui.request("GET", "/actions", params={"verb": "apply"}).status_code == 405
        assert shop.status(run.run_id) == ["ready"]
        if not WINDOWS:  # under Wine, psutil finds no socket
            children, port = psutil.Process().children(), int(ui.origin.rpartition(":")[2])
            sockets = (it for child in children for it in child.net_connections())
            assert {it.laddr.ip for it in sockets if it.laddr.port == port} == {"127.0.0.1"}
        kept = (content for content, _ in tree_bytes(user.home).values())
        assert not any(ui.token.encode() in content for content in kept)


def test_a_wrong_request_gets_one_line(project, user):
    pinned_claude()
    shop = project({"a": "1\n"})
    run = shop.client.show(shop.finish({"a": "2\n"}))
    with served(user, shop.root) as ui:
        replies = {
            "There is no run": ui.request("GET", "/runs/ffffffff"),
            "has no patch": ui.request("GET", f"/runs/{run.run_id}/files/7"),
            "Reload it": ui.request("POST", "/actions", content="not JSON"),
            "does not know": ui.act("discard"),
            "2 MB": ui.act("add", text="x" * 3_000_000),
            "not an amount": ui.act("revise", run, text="More", budget="a lot"),
        }
    for said, reply in replies.items():
        assert reply.is_client_error and said in reply.text


def test_a_port_that_is_taken_is_named(user):
    user.configure()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = user.json("ui", "--port", taken.getsockname()[1], expect=2)
    assert refused["code"] == "port_taken" and "--port" in refused["error"]
