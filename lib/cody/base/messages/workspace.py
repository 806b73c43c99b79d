"""Copies, patches, and writing them into the user's files."""

MESSAGES = {
    "and_more": ("{paths} and {more:,} more", "{paths} 외 {more:,}개"),
    # What was being done when the system refused.
    "cannot": (
        "Cannot {doing}: {reason}. {fix}",
        "{doing}에 실패했습니다: {reason}. {fix}",
    ),
    "mend_that": ("Mend that and try again.", "원인을 해결한 뒤 다시 시도하세요."),
    "long_paths": (
        "The path is too long for Windows. Turn on long paths: see `cody docs platforms`.",
        "Windows에서 쓰기에는 경로가 너무 깁니다. `cody docs platforms`를 보고 긴 경로를 켜세요.",
    ),
    "doing_apply": ("apply the patch", "패치 적용"),
    "doing_undo": ("undo the patch", "패치 되돌리기"),
    "doing_commit": ("commit", "커밋"),
    "doing_copy": ("copy the project", "프로젝트 복사"),
    "doing_branch": ("write the branch", "브랜치 작성"),
    "doing_history": ("share the history", "커밋 이력 공유"),
    "doing_keep": ("keep the patch", "패치 저장"),
    "doing_read_changes": ("read the changed files", "바뀐 파일 읽기"),
    "doing_read_patch": ("read the patch", "패치 읽기"),
    "doing_read_project": ("read the project", "프로젝트 읽기"),
    "doing_read_work": ("read the worker's changes", "워커의 변경 내용 읽기"),
    "doing_rebase": ("rebase the patch", "패치 리베이스"),
    "doing_remove": ("remove {path}", "{path} 삭제"),
    "doing_settle": ("settle {what}", "{what} 정리"),
    "doing_tidy": ("tidy the copy", "사본 정리"),
    # Stored files.
    "damaged_file": (
        "{path} is missing or damaged. Start a new run.",
        "{path} 파일이 없거나 손상되었습니다. 새로 실행하세요.",
    ),
    "newer_file": (
        "{path} was written by a newer cody. Upgrade this one.",
        "{path} 파일은 더 새로운 cody가 썼습니다. cody를 업그레이드하세요.",
    ),
    # git.
    "no_git": (
        "git is not on PATH. Install it from https://git-scm.com.",
        "PATH에 git이 없습니다. https://git-scm.com 에서 설치하세요.",
    ),
    "git_failed": (
        "git {command} failed in {folder}: {reason}",
        "{folder}에서 git {command} 명령이 실패했습니다: {reason}",
    ),
    "no_reason": ("no reason given", "이유가 표시되지 않았습니다"),
    "lacks_object": (
        "{folder} lacks the git object {blob}. Check it with `git fsck`.",
        "{folder}에 git 객체 {blob}이(가) 없습니다. `git fsck`로 확인하세요.",
    ),
    "not_a_range": (
        "{commits!r} is not a range of commits. Write it like main..HEAD.",
        "{commits!r}은(는) 커밋 범위가 아닙니다. main..HEAD처럼 쓰세요.",
    ),
    "nothing_to_compare": (
        "{root} has no git repository to compare with. Run `git init` there.",
        "{root}에 비교할 git 저장소가 없습니다. 그 폴더에서 `git init`을 실행하세요.",
    ),
    "no_such_commit": (
        "{root} has no commit {name!r}. Check the name, or fetch it.",
        "{root}에 {name!r} 커밋이 없습니다. 이름을 확인하거나 fetch하세요.",
    ),
    "text_too_large": (
        "A changed text file is larger than {limit}, which is the most that can be checked. "
        "Leave it out of the change.",
        "바뀐 텍스트 파일이 검사 한도인 {limit}보다 큽니다. 그 파일을 변경에서 빼세요.",
    ),
    # The copy.
    "not_a_folder": (
        "{folder} is not a folder. Check the path.",
        "{folder}은(는) 폴더가 아닙니다. 경로를 확인하세요.",
    ),
    "too_many_files": (
        "{root} has more than {limit:,} files. Name those not needed in .gitignore.",
        "{root}의 파일이 {limit:,}개를 넘습니다. 필요 없는 파일을 .gitignore에 적으세요.",
    ),
    "folder_too_large": (
        "{root} has no git repository and holds more than {limit}. Start in the project's own "
        "folder, name what is not needed in .gitignore, or raise copy.limit_mb.",
        "{root}에 git 저장소가 없고 크기가 {limit}를 넘습니다. 프로젝트 폴더에서 시작하거나, "
        "필요 없는 파일을 .gitignore에 적거나, copy.limit_mb를 높이세요.",
    ),
    "no_room": (
        "The copy needs {needed} in {folder}, and {free} is free. Make room, for example with "
        "`cody clean`.",
        "사본을 만들려면 {folder}에 {needed}가 필요한데 {free}만 남았습니다. `cody clean` 등으로 "
        "공간을 확보하세요.",
    ),
    "changed_while_read": (
        "{path} changed while it was being read. Try again.",
        "{path} 파일이 읽는 도중에 바뀌었습니다. 다시 시도하세요.",
    ),
    "copy_gone": (
        "The copy in {folder} is gone. Rebase the run to get a new one.",
        "{folder}의 사본이 없어졌습니다. `cody rebase`로 새 사본을 만드세요.",
    ),
    # The patch.
    "patch_too_many": (
        "The patch writes {files:,} files, and the limit is {limit:,}. {fix}",
        "패치가 파일 {files:,}개를 쓰는데, 한도는 {limit:,}개입니다. {fix}",
    ),
    "patch_too_large": (
        "The patch is larger than the limit of {limit}, and {path} alone has {size}. {fix}",
        "패치가 한도인 {limit}보다 크고, {path} 하나가 {size}입니다. {fix}",
    ),
    "trim_the_copy": (
        "The work is still in {copy}; delete what is not needed, then run `cody rebase {run}`.",
        "작업 내용은 {copy}에 그대로 있습니다. 필요 없는 파일을 지운 뒤 `cody rebase {run}` 명령을 "
        "실행하세요.",
    ),
    "next_trim": (
        "Trim the copy, then cody rebase {run}",
        "사본에서 필요 없는 파일을 지운 뒤 cody rebase {run}",
    ),
    "patch_damaged": (
        "The patch in {folder} is damaged. Start a new run.",
        "{folder}의 패치가 손상되었습니다. 새로 실행하세요.",
    ),
    # Apply and undo.
    "unsafe": (
        "The patch leads out of the project or into .git: {paths}. Have that changed with "
        "`cody revise`.",
        "패치가 프로젝트 밖이나 .git 안을 가리킵니다: {paths}. `cody revise`로 고치게 하세요.",
    ),
    "drift": (
        "Changed since the copy was made: {paths}. Nothing was applied. `cody rebase` merges the "
        "patch with those edits.",
        "사본을 만든 뒤에 바뀐 파일이 있습니다: {paths}. 아무것도 적용하지 않았습니다. "
        "`cody rebase`가 패치와 그 수정을 병합합니다.",
    ),
    "edited_since_apply": (
        "Changed since the patch was applied: {paths}. Nothing was undone, because those edits "
        "would be lost. Take them back first.",
        "패치를 적용한 뒤에 바뀐 파일이 있습니다: {paths}. 그 수정이 사라지므로 아무것도 "
        "되돌리지 않았습니다. 먼저 그 수정을 되돌리세요.",
    ),
    "edited_just_now": (
        "Edited just now: {paths}. Nothing was changed. Try again.",
        "방금 수정된 파일이 있습니다: {paths}. 아무것도 바꾸지 않았습니다. 다시 시도하세요.",
    ),
    "project_gone": (
        "{root} is gone. Run this command in the project's new place, or move it back.",
        "{root} 폴더가 없습니다. 프로젝트를 옮긴 곳에서 이 명령을 실행하거나 제자리로 옮기세요.",
    ),
    "unsettled": (
        "Run {run} could not be settled, and the next command will try again. {error}",
        "{run} 실행을 정산하지 못했습니다. 다음 명령에서 다시 시도합니다. {error}",
    ),
    "unreadable_record": (
        "Its record cannot be read. Its files are in the state folder, under runs/{run}.",
        "실행 기록을 읽을 수 없습니다. 파일은 상태 폴더의 runs/{run}에 있습니다.",
    ),
    "followed": (
        "{old} is now {new}, so its runs work there.",
        "{old} 폴더가 {new}(으)로 옮겨져서, 그 실행들은 이제 새 위치에서 작업합니다.",
    ),
    "cut_short": (
        "An earlier apply or undo here was cut short. Run this command again.",
        "앞선 적용 또는 되돌리기가 중간에 끊겼습니다. 이 명령을 다시 실행하세요.",
    ),
    "interrupted_apply": ("the interrupted apply of {run}", "중단된 {run} 적용"),
    "interrupted_undo": ("the interrupted undo of {run}", "중단된 {run} 되돌리기"),
    "finished": ("Finished {what}.", "{what} 작업을 마쳤습니다."),
    "rolled_back": ("Rolled back {what}.", "{what} 작업을 원래대로 돌렸습니다."),
    "left_as_edited": (
        "Left as edited since: {paths}.",
        "그 뒤에 수정된 파일은 그대로 두었습니다: {paths}.",
    ),
    "gave_up": (
        "Gave up {what}: its run is gone.",
        "실행이 없어져서 {what} 작업을 포기했습니다.",
    ),
    "moved_half_done": (
        "{root} was moved while its files were being changed. Move it back, or run `cody status` "
        "in its new place, and cody will put them right. If it is gone for good, delete {journal}.",
        "파일을 바꾸는 도중에 {root} 폴더가 옮겨졌습니다. 제자리로 옮기거나 새 위치에서 "
        "`cody status`를 실행하면 cody가 파일을 바로잡습니다. 폴더를 아예 지웠다면 {journal} "
        "파일을 삭제하세요.",
    ),
    "journal_damaged": (
        "The journal of an interrupted apply or undo cannot be read. Look your project over with "
        "`git status`, then delete {journal}.",
        "중단된 적용 또는 되돌리기의 저널을 읽을 수 없습니다. `git status`로 프로젝트를 살펴본 뒤 "
        "{journal} 파일을 삭제하세요.",
    ),
    # `apply --commit`.
    "cannot_commit": (
        "Cannot commit: {obstacle}, or apply without --commit.",
        "커밋할 수 없습니다: {obstacle}. 아니면 --commit 없이 적용하세요.",
    ),
    "no_repository": (
        "{root} has no git repository. Run `git init` there",
        "{root}에 git 저장소가 없습니다. 그 폴더에서 `git init`을 실행하세요",
    ),
    "commit_drift": (
        "{paths} changed since the copy was made. Run `cody rebase`",
        "사본을 만든 뒤에 바뀐 파일이 있습니다({paths}). `cody rebase`를 실행하세요",
    ),
    "in_submodule": (
        "the patch reaches into the submodule {paths}. Leave that part out",
        "패치가 서브모듈({paths})을 건드립니다. 그 부분을 빼세요",
    ),
    "under_way": (
        "`git {command}` is under way. Finish it",
        "`git {command}` 작업이 진행 중입니다. 먼저 끝내세요",
    ),
    "index_locked": (
        "another git is at work, or has left {lock} behind. Wait for it or delete that file",
        "다른 git이 작업 중이거나 {lock} 파일을 남겼습니다. 기다리거나 그 파일을 삭제하세요",
    ),
    "unmerged": (
        "git has unresolved conflicts in {paths}. Resolve them",
        "해결되지 않은 git 충돌이 있습니다({paths}). 먼저 해결하세요",
    ),
    "not_checked_out": (
        "git tracks {paths} but does not look at it (a sparse checkout, skip-worktree or "
        "assume-unchanged). Check it out in full and run `cody rebase`",
        "git이 추적하면서도 살피지 않는 파일입니다({paths}: sparse checkout, skip-worktree 또는 "
        "assume-unchanged). 온전히 체크아웃한 뒤 `cody rebase`를 실행하세요",
    ),
    "no_identity": (
        "git does not know who you are. Set user.name and user.email",
        "git에 사용자 정보가 없습니다. user.name과 user.email을 설정하세요",
    ),
    "patch_too_deep": (
        "The work nests folders more than {limit} deep, below {path}. {fix}",
        "작업이 {path} 아래에 폴더를 {limit}단계보다 깊게 만들었습니다. {fix}",
    ),
    "waits_for_turn": (
        "Waiting for another cody command that is changing {root}.",
        "{root}을(를) 바꾸고 있는 다른 cody 명령이 끝나기를 기다립니다.",
    ),
    "turn_from_hook": (
        "This command was started by a git hook of a cody command that is changing {root}. Give "
        "it once that one has ended.",
        "{root}을(를) 바꾸고 있는 cody 명령의 git 훅이 이 명령을 시작했습니다. 그 명령이 끝난 "
        "뒤에 실행하세요.",
    ),
}
