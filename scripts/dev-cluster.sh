# shellcheck shell=bash
# For scripts to source: a temporary folder $work, and a cluster that both end with the script.
work=$(mktemp -d)
cluster=
trap '[ -z "$cluster" ] || { kill "$cluster"; wait "$cluster" || true; }; rm -rf "$work"' EXIT

# Prints a port below the range of outgoing connections.
random_port() { echo $((12000 + RANDOM % 19000)); }

# Starts three replicas, and sets $port to the first one's. The launcher is $1, or the checkout's.
start_cluster() {
  port=$(random_port)
  "${1:-$(dirname "${BASH_SOURCE[0]}")/../curia}" dev --port "$port" --data "$work/data" >"$work/curia.log" 2>&1 &
  cluster=$!
  until [ "$(redis-cli -p "$port" ping 2>/dev/null)" = PONG ]; do
    kill -0 "$cluster" 2>/dev/null || { cat "$work/curia.log" >&2; cluster=; exit 1; }
    sleep 0.2
  done
}

# Ends the cluster, and deletes its data.
stop_cluster() {
  kill "$cluster"
  wait "$cluster" || true
  cluster=
  rm -rf "$work/data"
}
