#!/bin/sh
# fail_closed.sh PYTHON ARGUMENT... runs the guard, and blocks the call if Python does not run.
# A host lets a call through when its hook fails. Only a guarded project is blocked.
"$@"
code=$?
case $code in 0 | 2) exit $code ;; esac

installer=${0%/lib/cody/hooks/*}/install.py
if [ -f "$installer" ]; then fix="python3 \"$installer\""; else fix="install.py, cody init --host NAME"; fi
echo "cody's guard cannot start, because $1 no longer runs. In your own terminal, run: $fix" >&2
echo "Python이 실행되지 않아 cody 가드를 시작할 수 없습니다. 터미널에서 직접 실행하세요: $fix" >&2

for folder in "$(pwd -P)" "$CLAUDE_PROJECT_DIR" "$GROK_WORKSPACE_ROOT"; do
    while [ "${folder#/}" != "$folder" ]; do
        [ -e "$folder/.cody/guarded" ] && exit 2
        folder=${folder%/*}
    done
done
exit 1
