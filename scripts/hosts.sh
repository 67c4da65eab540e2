# shellcheck shell=bash
# For scripts to source: network namespaces that stand for the $hosts of the manual's $page, and for
# the reader's $own machine. They end with the script.
work=$(mktemp -d)
space=curia-$$
own=10.0.0.100
# shellcheck source=scripts/expect.sh
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

clean_up() {
  local status=$?
  [ $status = 0 ] || tail -n 30 "$work"/*.log >&2
  for host in "${hosts[@]}" $own switch; do
    ip netns pids "$space-$host" 2>/dev/null | xargs -r kill -KILL || true
    ip netns delete "$space-$host" 2>/dev/null || true
  done
  rm -rf "$work"
}
trap clean_up EXIT

# The hosts are joined by a bridge in a namespace of its own, with no route to anywhere else.
connect_hosts() {
  ip netns add "$space-switch"
  ip -n "$space-switch" link add switch up type bridge
  for host in "${hosts[@]}" $own; do
    mkdir "$work/$host"
    ip netns add "$space-$host"
    ip -n "$space-switch" link add "to$host" up master switch type veth peer name eth0 netns "$space-$host"
    ip -n "$space-$host" address add "$host/24" dev eth0
    ip -n "$space-$host" link set eth0 up
    ip -n "$space-$host" link set lo up
  done
}

on() { (cd "$work/$1" && exec ip netns exec "$space-$1" bash -eo pipefail -c "$2"); }

# Stands in for the real one: scp [OPTIONS] SOURCE HOST:TARGET
scp() {
  local source=${*: -2:1} target=${*: -1}
  cp -rp "$source" "../${target/://}"
}
export -f scp

# Prints the page's Nth block of commands to run.
documented() {
  awk -v wanted="$1" '/^<!-- run:/ { inside = ++seen == wanted; getline; next } /^```/ { inside = 0 } inside' \
    "$page"
}
