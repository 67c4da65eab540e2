# shellcheck shell=bash
# Runs `curia lock run`. Its arguments start the JVM that holds the lock, and end with the user's command.
#
# The command is this shell's child, so it inherits all that it would under flock: descriptors, terminal,
# process group and signal dispositions. The JVM has a session of its own, and meets none of them.
set +euo pipefail
_signals=(HUP INT QUIT TERM USR1 USR2 ALRM WINCH)
exec {_grant}<> <(:) {_granted}</dev/fd/$_grant

# The command's process exists before the lock is taken, so that it can never start unguarded. It gets
# one line: how to run how many words, the token and the lock's name, or else the status for giving up.
(
  trap - INT QUIT
  exec {_grant}>&-
  IFS= read -r -u "$_granted" _line || exit 0
  exec {_granted}<&-
  read -r _how _count CURIA_LOCK_TOKEN _ <<<"$_line"
  export CURIA_LOCK_TOKEN CURIA_LOCK_NAME=${_line#* * * } "CURIA_LOCK_RUN_$BASHPID=1"
  case $_how in
    words) set -- "${@: -_count}" ;;
    script) set -- "${SHELL:-/bin/sh}" -c "${!#}" ;;
    *) exit "$_count" ;;
  esac
  # It says why a command cannot be run without naming this file.
  exec bash --norc -c 'exec -- "$@"' curia "$@"
) <&0 &
_command=$!

# A service manager signals every process, and the lock must outlast the command's farewell.
(
  trap '' "${_signals[@]}"
  LC_ALL=C.UTF-8 exec setsid "$1" -Xrs -Dcuria.lock.command=$_command "${@:2}"
) <&"$_grant" &
_holder=$!
exec {_grant}>&- {_granted}<&- 2>/dev/null

# A signal to the whole group, as from a terminal, has reached the command already. It then also waits at
# this process, which blocks them all.
start_bystander() { exec {_bystander}> >(exec env --block-signal cat >/dev/null) && _bystander_pid=$!; }
pass_on() {
  _caught=$1
  [[ $(<"/proc/$_bystander_pid/status") =~ ShdPnd:.([0-9a-f]+) ]]
  ((0x0${BASH_REMATCH[1]} >> ($(kill -l "$1") - 1) & 1)) || kill -s "$1" "$_command"
  [[ ${BASH_REMATCH[1]} =~ ^0+$ ]] || { exec {_bystander}>&- && start_bystander; }
}
start_bystander
for _signal in "${_signals[@]}"; do
  # shellcheck disable=SC2064 # Each trap names its own signal.
  trap "pass_on $_signal" "$_signal"
done
while kill -0 "$_command"; do wait "$_command"; done
trap - "${_signals[@]}"
wait "$_command"
_status=$?

# A shell ends its loop at Ctrl-C only if its child has died of it.
[[ $_status/$_caught != 130/INT ]] || kill -s INT $$
wait "$_holder"
_failure=$?
exit $((_failure == 0 ? _status : _failure > 128 ? 71 : _failure))
