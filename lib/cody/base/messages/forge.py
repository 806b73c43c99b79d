"""Pull requests."""

MESSAGES = {
    "no_gh": (
        "The GitHub CLI is not installed. Get it from https://cli.github.com, then run `gh auth "
        "login`.",
        "GitHub CLI가 없습니다. https://cli.github.com 에서 설치한 뒤 `gh auth login`을 "
        "실행하세요.",
    ),
    "no_login": (
        "gh is not logged in to GitHub. Run `gh auth login`.",
        "gh가 GitHub에 로그인되어 있지 않습니다. `gh auth login`을 실행하세요.",
    ),
    "no_remote": (
        "This project has no remote on a GitHub host that gh is logged in to. Add one with `git "
        "remote add origin URL`, or run `gh auth login`.",
        "gh가 로그인한 GitHub 호스트에 이 프로젝트의 원격 저장소가 없습니다. `git remote add "
        "origin URL`로 추가하거나 `gh auth login`을 실행하세요.",
    ),
    "rate_limit": (
        "GitHub's rate limit is reached. Try again later: `gh api rate_limit` says when.",
        "GitHub의 요청 한도에 걸렸습니다. 나중에 다시 시도하세요. 시각은 `gh api rate_limit`으로 "
        "알 수 있습니다.",
    ),
    "no_drafts": (
        "The branch is pushed, but this repository has no draft pull requests. Repeat the command "
        "with --ready.",
        "브랜치는 푸시했지만 이 저장소는 초안 풀 리퀘스트를 지원하지 않습니다. --ready를 붙여 "
        "다시 실행하세요.",
    ),
    "failed": (
        "gh failed: {reason}. Check it with `gh auth status`, and try again.",
        "gh가 실패했습니다: {reason}. `gh auth status`로 확인한 뒤 다시 시도하세요.",
    ),
    "silent": (
        "GitHub did not answer within {seconds} seconds. Try again.",
        "GitHub가 {seconds}초 안에 응답하지 않았습니다. 다시 시도하세요.",
    ),
    "no_write_access": (
        "You may not push to {name}. Run `gh repo fork --remote`, and try again.",
        "{name}에 푸시할 권한이 없습니다. `gh repo fork --remote`를 실행한 뒤 다시 시도하세요.",
    ),
    "no_base": (
        "The remote {remote} has no branch to merge into. Push yours first: `git push {remote} "
        "HEAD`.",
        "원격 {remote}에 병합할 대상 브랜치가 없습니다. 먼저 `git push {remote} HEAD`로 "
        "푸시하세요.",
    ),
    "not_opened": (
        "Nothing was pushed. Run {run}: {why}. Next: {fix}",
        "아무것도 푸시하지 않았습니다. 실행 {run}: {why}. 다음: {fix}",
    ),
    "not_pushed": (
        "Nothing was pushed. {error} If someone has just pushed to the branch, try again.",
        "아무것도 푸시하지 않았습니다. {error} 방금 다른 사람이 그 브랜치에 푸시했다면 다시 "
        "시도하세요.",
    ),
    "protected": (
        "A rule of {remote} protects the branch {branch}, so nothing was pushed. Have `cody/*` "
        "exempted, or push to a fork: `gh repo fork --remote`.",
        "{remote}의 규칙이 {branch} 브랜치를 보호해 푸시하지 못했습니다. `cody/*`를 규칙에서 "
        "빼거나 `gh repo fork --remote`로 포크에 푸시하세요.",
    ),
    "nothing_new": (
        "{base} has these changes already, so there is nothing to open.",
        "{base}에 이미 있는 변경이라 열 것이 없습니다.",
    ),
    "unlike_base": (
        "Nothing was pushed: run {run} does not fit the remote's {base} in {paths}. Push the work "
        "that it needs, or `git pull` and then `cody rebase {run} --resolve`.",
        "아무것도 푸시하지 않았습니다. 실행 {run}이(가) {paths}에서 원격의 {base}와 맞지 "
        "않습니다. 필요한 작업을 푸시하거나, `git pull` 뒤에 `cody rebase {run} --resolve`를 "
        "실행하세요.",
    ),
    "unlike_theirs": (
        "Nothing was pushed: another person has changed the same lines of {paths} on {branch}. "
        "Have them take their commit back, or merge by hand with `cody diff {run}`.",
        "아무것도 푸시하지 않았습니다. 다른 사람이 {branch}에서 {paths}의 같은 줄을 바꿨습니다. "
        "그 커밋을 되돌리게 하거나 `cody diff {run}`을 보고 직접 병합하세요.",
    ),
    "two_pulls": (
        "These runs are in different pull requests: {urls}. Update one at a time.",
        "서로 다른 풀 리퀘스트에 있는 실행입니다: {urls}. 하나씩 갱신하세요.",
    ),
    "merged_already": (
        "The pull request of run {run} is merged. `git pull` gets it.",
        "실행 {run}의 풀 리퀘스트는 이미 병합됐습니다. `git pull`로 받으세요.",
    ),
    "up_to_date": (
        "The branch was up to date, so only the description was renewed.",
        "브랜치가 이미 최신이라 설명만 갱신했습니다.",
    ),
    "proved_elsewhere": (
        "The tests ran with commits of yours that the remote's {base} lacks. They were not pushed.",
        "테스트는 원격의 {base}에 없는 내 커밋과 함께 실행했습니다. 그 커밋은 푸시하지 않았습니다.",
    ),
    "no_pull": (
        "Run {run} has no open pull request. `cody pr {run}` opens one.",
        "실행 {run}에는 열린 풀 리퀘스트가 없습니다. `cody pr {run}`로 여세요.",
    ),
    "no_feedback": (
        "The pull request has no open comment and no failing check, so nothing was spent.",
        "풀 리퀘스트에 미해결 의견도 실패한 검사도 없어 아무것도 쓰지 않았습니다.",
    ),
    "strangers": (
        "Comments by {names} were left out, for lack of write access. --from-anyone takes them "
        "too.",
        "쓰기 권한이 없는 {names}의 의견은 뺐습니다. --from-anyone을 주면 함께 보냅니다.",
    ),
    "label_branch": (
        "Branch",
        "브랜치",
    ),
    "next_comments": (
        "cody revise {run} --from-pr, once it has comments",
        "의견이 달리면 cody revise {run} --from-pr",
    ),
    "next_push": (
        "cody pr {run} updates its pull request",
        "cody pr {run}로 풀 리퀘스트를 갱신합니다",
    ),
}
