# As idle.sh, for a process that holds several sessions. Only the start of the input says which one
# is calling: a tool's result, further on, may name any.
input=$(command -p cat 2>/dev/null || cat)
for office in "${VALXOS_MESSENGER_HOME:-${CC2CC_V2_HOME:-$HOME/.valxos-messenger}}" "$HOME/.cc2cc-v2"; do
    for marker in "$office/run/idle/$PPID"-*; do
        if read -r guichet session <"$marker" && kill -0 "$guichet"; then
            id="\"session_id\":\"$session\"" event='"hook_event_name":"PostToolUse'
            case $input in "{$id"* | "{$event\",$id"* | "{${event}Failure\",$id"*) exit 0 ;; esac
        fi 2>/dev/null
    done
done
printf %s "$input" | "$@"
