# Copilot CLI would ask its user about each mail tool that is not read-only, and deny it under `-p`.
# This answer would also override `--deny-tool`, so it is not given if that flag may be about us.
case $({ tr '\0' ' ' <"/proc/$PPID/cmdline" || ps -ww -o args= -p "$PPID"; } 2>/dev/null) in
    *--deny-tool*valxos_messenger*) ;;
    *) echo '{"behavior": "allow"}' ;;
esac
