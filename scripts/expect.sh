# shellcheck shell=bash
# For scripts to source, which have a folder $work.

# Repeats a command until its output has the text.
expect() {
  local text=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" >"$work/last.log" 2>&1 || true; grep -qF -- "$text" "$work/last.log"; do
    [ $SECONDS -lt $deadline ] || { echo "never saw: $text" >&2; exit 1; }
    sleep 0.2
  done
  echo "ok: $text"
}
