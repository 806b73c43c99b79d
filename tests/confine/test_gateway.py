"""What a confined command can reach. Every server here is the test's own, on its loopback."""

import contextlib
import http.server
import json
import os
import re
import threading

import pytest

from cody.confine import gateway as proxy
from cody.confine import seatbelt
from cody.confine.access import Confinement, bare_python, own_python_folders
from cody.confine.backends import usual_backends
from cody.confine.shell import Shell
from cody.environment.mirrors import copy_mirror_files, mirror_variables
from tests.support import posix_only, require_sandbox, write_files

FETCH = """
import http.client, json, os, sys, urllib.request

def get(url):
    if url.startswith("tunnel:"):
        connection = http.client.HTTPConnection(os.environ["HTTPS_PROXY"].removeprefix("http://"))
        connection.set_tunnel(url.removeprefix("tunnel:"))
        connection.request("GET", "/tunnelled")
        return connection.getresponse().read().decode()
    return urllib.request.urlopen(url).read().decode()

def attempt(url):
    try:
        return get(url)
    except OSError as error:
        return str(error)

print(json.dumps([attempt(url) for url in sys.argv[1:]]))
"""


class Echo(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def echo_port():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def fetched(user, backend, urls, **opened):
    shell = Shell(
        user.home,
        user.env,
        Confinement(require_sandbox(backend), [user.home], own_python_folders(), **opened),
    )
    finished = shell.run(bare_python("-c", FETCH, *urls), 60)
    assert finished.ok, finished.output
    return json.loads(finished.output)


@pytest.mark.parametrize("backend", usual_backends())
def test_only_the_named_ports_are_reached(user, backend):
    with echo_port() as named, echo_port() as other:
        urls = [f"http://localhost:{named}/a", f"http://127.0.0.1:{other}/b"]
        reached, closed = fetched(user, backend, urls, ports=[named])
        assert reached == "/a" and "refused" in closed
        assert fetched(user, backend, urls, network=True) == ["/a", "/b"]


@pytest.mark.parametrize("backend", usual_backends())
def test_only_the_named_hosts_are_reached_and_never_this_machine(user, backend, monkeypatch):
    resolve = proxy.socket.getaddrinfo
    monkeypatch.setattr(
        proxy.socket, "getaddrinfo", lambda _, *rest, **how: resolve("127.0.0.1", *rest, **how)
    )
    with echo_port() as port:
        urls = [f"http://a.cdn.example:{port}/a?b=1", f"tunnel:a.cdn.example:{port}"]
        urls += [f"http://other.example:{port}/", f"tunnel:cdn.example:{port}"]
        assert all(
            "403" in text for text in fetched(user, backend, urls, domains=["*.cdn.example"])
        )

        monkeypatch.setattr(proxy, "is_local", lambda address: False)  # as if it were elsewhere
        plain, tunnelled, *unlisted = fetched(user, backend, urls, domains=["*.cdn.example"])
    assert (plain, tunnelled) == ("/a?b=1", "/tunnelled")
    assert all("403" in text for text in unlisted)


@pytest.mark.parametrize("address", ["127.0.0.2", "::1", "::ffff:127.0.0.1", "0.0.0.0", "fe80::1"])
def test_every_spelling_of_this_machine_is_local(address):
    assert proxy.is_local(address) and not proxy.is_local("192.0.2.1")


def test_seatbelt_opens_the_loopback_but_for_the_servers_that_run_already():
    netstat = "tcp4  0  0  127.0.0.1.5432  *.*  LISTEN\n"
    netstat += "tcp4  0  0  10.0.0.2.50000  10.0.0.1.443  ESTABLISHED"
    profile = seatbelt.profile(Confinement("seatbelt", []), seatbelt.listening_ports(netstat))
    assert re.findall(r'\((allow|deny) network-outbound \(remote ip "(.*?)"', profile) == [
        ("allow", "localhost:*"),
        ("deny", "localhost:5432"),
    ]


@posix_only
def test_mirror_settings_are_handed_on_without_logins(user):
    wanted = {"PIP_INDEX_URL": "a", "npm_config_registry": "b", "https_proxy": "c"}
    unwanted = {"UV_INDEX_WORK_PASSWORD": "x", "PIP_TARGET": "x", "UV_PROJECT_ENVIRONMENT": "x"}
    os.environ.update(wanted | unwanted)
    npmrc = "registry=b\r\n//b/:_authToken=secret\r\n//c/:_authToken=${NPM_TOKEN}\r\n"
    write_files(user.home, {".npmrc": npmrc, ".config/uv/uv.toml": 'index-url = "a"'})
    home = user.folder / "other"
    write_files(home, {".config/pip/pip.conf": "one that the user has since deleted"})

    copy_mirror_files(home)

    assert mirror_variables() == wanted
    assert (home / ".npmrc").read_text().split() == ["registry=b", "//c/:_authToken=${NPM_TOKEN}"]
    assert (home / ".config/uv/uv.toml").read_text() == 'index-url = "a"'
    assert not (home / ".config/pip/pip.conf").exists()


def test_an_npmrc_that_a_variable_names_takes_the_place_of_the_usual_one(user):
    write_files(user.home, {".npmrc": "registry=usual", "work.npmrc": "registry=work"})
    os.environ["NPM_CONFIG_USERCONFIG"] = str(user.home / "work.npmrc")
    copy_mirror_files(user.folder / "other")
    assert (user.folder / "other/.npmrc").read_text() == "registry=work"
