# launch.sh HOOK runs a hook of a plugin that came from a marketplace, on any Python that it finds.
# install.py writes its own Python into hooks.json instead.
here=${0%[/\\]*}
for python in python3 python py; do
    found=$(command -v "$python") || continue
    case $found in
    # Windows has stubs of these names, which only point to its store.
    *WindowsApps*) "$found" -c "" </dev/null >/dev/null 2>&1 || continue ;;
    esac
    exec "$found" -I -S "$here/launch.py" "$@"
done

said="cody needs Python, and finds none on PATH. Install Python 3.10 or newer, and start Claude Code again."
said="$said Python을 찾을 수 없습니다. 3.10 이상을 설치한 뒤 Claude Code를 다시 시작하세요."
case $(cat) in
*'"hook_event_name":"PreToolUse"'*)
    folder=$(pwd -P)
    while [ -n "$folder" ] && [ ! -e "$folder/.cody/guarded" ]; do folder=${folder%/*}; done
    [ -z "$folder" ] || { echo "$said" >&2 && exit 2; }
    ;;
*'"hook_event_name":"UserPromptExpansion"'*) echo "{\"continue\": false, \"stopReason\": \"$said\"}" ;;
*) [ "$1" != plugin_setup ] || echo "{\"systemMessage\": \"$said\"}" ;;
esac
