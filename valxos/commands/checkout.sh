# Sourced by the scripts in bin/, with $script set to their real path. It runs the entry point of
# the same name from the checkout's .venv, which is made first if it is missing, stale or was moved.
root=${script%/*/*}
made_for=
[ "$root/.venv/ready" -nt "$root/setup.cfg" ] && IFS= read -r made_for <"$root/.venv/ready"
if [ "$made_for" != "$root" ]; then
    python3 -I "$root/valxos/commands/checkout.py" "$root" || exit 1
fi
exec "$root/.venv/bin/python" -I "$root/.venv/bin/${script##*/}" "$@"
