# Run around every edit: edit.sh before|after COMMAND... It runs the full hook, COMMAND, only where
# a company file (see valxos/host/company.py) names the worktree of this session.
moment=$1 found=
shift
cd -P "${CLAUDE_PROJECT_DIR:-.}" 2>/dev/null || :
for office in "${VALXOS_MESSENGER_HOME:-${CC2CC_V2_HOME:-$HOME/.valxos-messenger}}" "$HOME/.cc2cc-v2"; do
    for file in "$office"/run/company/*; do
        while IFS= read -r line; do
            case "$moment $PWD/" in "$line"/*) found=yes ;; esac
        done 2>/dev/null <"$file"
    done
done
[ -z "$found" ] || exec "$@"
command -p cat >/dev/null 2>&1 || : # some versions of Codex report a hook that leaves its input unread as failed
