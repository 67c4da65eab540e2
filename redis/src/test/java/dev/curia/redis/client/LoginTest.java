package dev.curia.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.curia.redis.RedisServer;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.server.Room;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest {

  private final FakeCluster cluster =
      new FakeCluster(Room.NO_LIMIT, Room.NO_LIMIT, new Passwords(List.of("old", "new"), false));
  private final FakeClient client = cluster.a.connect();

  @ParameterizedTest
  @ValueSource(
      strings = {"set k v", "ping", "info", "multi", "hello 3", "curia backup", "subscribe c"})
  void nothingRunsBeforeThePassword(String request) {
    assertThat(client.call(request)).startsWith("-NOAUTH");
    assertThat(cluster.orderedUnits).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"auth old", "auth new", "auth default new", "hello 3 auth default old"})
  void eitherPasswordLetsAClientInForGood(String request) {
    assertThat(client.call(request, "incr k")).doesNotContain("-").endsWith(":1");
    cluster.advance(60_000);
    assertThat(client.closed).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"auth ol", "auth ''", "auth root old", "hello 3 auth default OLD"})
  void aWrongPasswordOrUserDoesNot(String request) {
    assertThat(client.call(request, "incr k")).matches("-WRONGPASS .* -NOAUTH .*");
  }

  @Test
  void resetAsksAgain() {
    assertThat(client.call("auth old", "reset", "get k")).startsWith("+OK +RESET -NOAUTH");
  }

  @Test
  void aStrangerGetsLittleTime() {
    cluster.advance(9_999);
    assertThat(client.closed).isFalse();
    cluster.advance(1);
    assertThat(client.closed).isTrue();
  }

  @Test
  void aStrangerGetsLittleMemory() {
    client.sendRaw("*2\r\n$4\r\nauth\r\n$1000000\r\n" + "x".repeat(17_000));
    assertThat(client.read()).contains("16 KiB without authentication");
    assertThat(client.closed).isTrue();
  }

  @Test
  void aStrangerGetsFewGuesses() {
    client.sendRaw("auth guess\r\n".repeat(32) + "auth old\r\n");
    assertThat(client.read()).endsWith("32 requests without authentication");
    assertThat(client.closed).isTrue();
  }

  @Test
  void anEmptyPasswordIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisServer.builder(new InetSocketAddress(0)).passwords(List.of("")));
  }
}
