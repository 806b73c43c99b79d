"""Reading the Billing page."""

MESSAGES = {
    "one_source": (
        "Give either --text F or --browser PORT",
        "--text F와 --browser PORT 중 하나만 주세요",
    ),
    "plan": ("promotional credit", "프로모션 크레딧"),
    "purchased": ("purchased credit", "구매 크레딧"),
    "in_table": ("{found} / {out_of} in the table", "표의 {found} / {out_of}"),
    "disagree": ("The readings disagree on the {kind}", "{kind} 값이 서로 다르게 읽혀"),
    "unclear": (
        "The page does not clearly give the {kind}",
        "페이지에서 {kind} 값을 분명히 읽을 수 없어",
    ),
    "nothing": ("no balance", "잔액 없음"),
    "not_anchored": (
        "{problem}, so nothing was anchored. Found: {found}. Give it yourself with `cody ledger"
        " anchor USD`.",
        "{problem} 보정하지 않았습니다. 찾은 값: {found}. `cody ledger anchor USD`로 직접"
        " 입력하세요.",
    ),
    "no_tab": (
        "The browser on port {port} has no Billing tab. Open https://{host}/settings/billing in"
        " it, and try again.",
        "{port} 포트의 브라우저에 결제 탭이 없습니다. https://{host}/settings/billing 페이지를"
        " 열고 다시 시도하세요.",
    ),
    "silent_tab": (
        "The Billing tab does not answer. Reload it, and try again.",
        "결제 탭이 응답하지 않습니다. 새로 고친 뒤 다시 시도하세요.",
    ),
    "long_tab": (
        "The tab has more than {limit} of text. Use --text.",
        "탭의 글이 {limit}를 넘습니다. --text를 쓰세요.",
    ),
    "no_chrome": (
        "No Chrome answers on port {port}. Start it with --remote-debugging-port={port} and a"
        " --user-data-dir of its own, or copy the page's text and use --text.",
        "{port} 포트에서 응답하는 Chrome이 없습니다. --remote-debugging-port={port} 옵션과 별도의"
        " --user-data-dir로 시작하거나, 페이지의 글을 복사해 --text를 쓰세요.",
    ),
}
