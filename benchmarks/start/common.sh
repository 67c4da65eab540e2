# Read by each script here, whose arguments are the replica's number, the first port and a directory.
id=$1 base=$2 data=$3
host=127.0.0.1
benchmarks=$(dirname "$(dirname "$(readlink -f "$0")")")
mkdir -p "$data"

# Becomes a JVM. Its arguments are the peer's module, and then any options and the main class.
run_java() {
  local target=$benchmarks/$1/target
  shift
  exec "$PEER_JAVA" -Xms512m -Xmx2g -Xmn256m -XX:+UseParallelGC -XX:+UseTransparentHugePages -XX:-UsePerfData \
    -Djava.net.preferIPv4Stack=true -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
    -cp "$target/classes:$target/lib/*" "$@"
}
