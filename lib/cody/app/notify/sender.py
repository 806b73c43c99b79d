"""The short-lived process that sends notices and renews the dashboard, while its caller goes on."""

from __future__ import annotations

import contextlib
import hashlib
import logging
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import apprise

from cody.app.notify.updates import refresh_dashboard
from cody.base.config.key import read_secrets
from cody.base.config.session import PLACEHOLDER
from cody.base.config.user import Config, load_config
from cody.base.core.paths import Folders
from cody.base.messages import msg
from cody.base.store.outbox import FIRST_RETRY, Notice, Outbox
from cody.runs.services import Services

LIFETIME = FIRST_RETRY - 20


def main() -> None:
    config_folder, state_folder, *notices = sys.argv[1:]
    watchdog = threading.Timer(LIFETIME, os._exit, [1])
    watchdog.daemon = True
    watchdog.start()
    with Services(load_config(Folders(config_folder, state_folder))) as services:
        with contextlib.suppress(Exception):  # the notices must go out even so
            refresh_dashboard(services)
        if notices:
            deliver(services, [int(number) for number in notices])


def service_name(url: str) -> str:
    return f"{url.partition('://')[0]}://" if "://" in url else url


def send(config: Config, url: str, title: str, body: str) -> str | None:
    """What went wrong, if anything did."""
    logging.getLogger("apprise").disabled = True  # its messages quote URLs
    secrets, name = read_secrets(config.key_file), service_name(url)
    for wanted in PLACEHOLDER.findall(url):
        if wanted.upper() not in secrets:
            return msg("notices.no_secret", name=name, secret=wanted, file=config.key_file)
    service = apprise.Apprise()
    if not service.add(PLACEHOLDER.sub(lambda match: secrets[match[1].upper()], url)):
        return msg("notices.bad_url", name=name)
    if not service.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT):
        return msg("notices.refused", name=name)
    return None


def deliver(services: Services, numbers: list[int]) -> None:
    """Each service has a thread of its own, so that a slow one delays no other."""
    outbox, urls = Outbox(services.database), set(services.config.settings.notify.urls)
    notices = [notice for number in numbers if (notice := outbox.get(number))]

    def deliver_to(url: str) -> list[Notice]:
        """The notices that are left. After one failure, the rest wait for their next try."""
        digest = hashlib.sha256(url.encode()).hexdigest()[:16]
        left = [notice for notice in notices if digest not in notice.reached]
        while left:
            if problem := send(services.config, url, left[0].title, left[0].body):
                for notice in left:
                    outbox.note_failure(notice.id, problem)
                break
            outbox.note_reached(left.pop(0).id, digest)
        return left

    with ThreadPoolExecutor(max(1, len(urls))) as threads:
        unsent = {notice.id for left in threads.map(deliver_to, urls) for notice in left}
    for number in set(numbers) - unsent:
        outbox.remove(number)
