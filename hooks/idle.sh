# Run after every tool call: idle.sh COMMAND... It exits at once if this session's Guichet vouches
# that nothing is due (see valxos/host/idle.py), and otherwise runs the full hook, COMMAND.
for office in "${VALXOS_MESSENGER_HOME:-${CC2CC_V2_HOME:-$HOME/.valxos-messenger}}" "$HOME/.cc2cc-v2"; do
    if read -r guichet session <"$office/run/idle/$PPID" &&
        [ "$session" = "${CLAUDE_CODE_SESSION_ID:-$session}" ] && kill -0 "$guichet"; then
        exit 0
    fi 2>/dev/null
done
exec "$@"
