package dev.curia.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.redis.acl.User;
import dev.curia.redis.client.shared.Passwords;
import dev.curia.replication.server.Room;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UsersTest {
  private final FakeCluster cluster = new FakeCluster();
  private final FakeClient admin = cluster.a.connect();
  private final FakeClient app = cluster.b.connect();

  private void logIn(String rules) {
    assertThat(admin.call("acl setuser app on >s3cret " + rules)).isEqualTo("+OK");
    assertThat(app.call("auth app s3cret")).isEqualTo("+OK");
  }

  @Test
  void aPasswordIsNeverLoggedOrShown() {
    cluster.keepsLog = true;
    FakeClient monitor = cluster.b.connect();
    monitor.call("config set slowlog-log-slower-than 0", "monitor");
    logIn("+@all");
    admin.call("multi", "acl setuser app >s3cret2 <s3cret", "exec", "acl setuser app '(>s3cret)'");
    app.call("hello 3 auth app s3cret2");
    assertThat(
            cluster.log
                + monitor.read()
                + admin.call("slowlog get -1", "acl list", "acl log")
                + app.call("slowlog get -1"))
        .contains(User.hash("s3cret2".getBytes(UTF_8)))
        .doesNotContain("s3cret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "curia remove a",
        "curia add c c:1",
        "curia backup",
        "acl setuser app +@all",
        "config set save ''",
        "monitor"
      })
  void anApplicationCannotAdminister(String request) {
    logIn("~* &* +@all -@admin");
    assertThat(app.call(request)).startsWith("-NOPERM User app has no permissions to run");
    assertThat(app.call("set k 1", "curia members", "sentinel masters")).doesNotContain("NOPERM");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set ro:1 v",
        "get wo:1",
        "get other",
        "mget app:1 other",
        "rename app:1 other",
        "rename wo:1 app:1",
        "copy wo:1 app:1",
        "set wo:1 v get",
        "set wo:1 v ifeq w",
        "sort app:1 by other*",
        "sort app:1 store ro:1",
        "sunionstore app:1 wo:1",
        "xread streams other 0",
        "xreadgroup group streams app:1 streams other >",
        "watch other",
        "eval '' 1 ro:1",
        "dump wo:1",
        "eval 'return redis.call(\"get\", \"other\")' 0",
        "eval 'return redis.call(\"publish\", \"other\", 1)' 0",
        "publish other 1",
        "subscribe news other",
        "psubscribe n*"
      })
  void keysAndChannelsAreHeldToTheirPatterns(String request) {
    logIn("+@all ~app:* %R~ro:* %W~wo:* &news");
    assertThat(app.call(request)).matches("-.*No permissions to access a (key|channel).*");
    assertThat(app.call("get ro:1", "set wo:1 v", "copy ro:1 wo:2", "incr app:1", "publish news 1"))
        .isEqualTo("$-1 +OK :0 :1 :0");
  }

  @Test
  void rulesHoldAsOfTheTimeThatARequestRuns() {
    logIn("~* +@all");
    app.call("multi", "incr k");
    admin.call("acl setuser app -incr");
    assertThat(app.call("exec")).startsWith("*1 -NOPERM");
    cluster.hold();
    admin.send("acl setuser app -set");
    app.send("set k 1");
    cluster.release();
    assertThat(app.read()).startsWith("-NOPERM");
    assertThat(app.call("multi", "set k 1", "exec")).matches("\\+OK -NOPERM .* -EXECABORT .*");
    assertThat(app.call("exists k", "acl log 1")).startsWith(":0").contains("multi");
  }

  @Test
  void aDeletedUsersConnectionsEndEvenIfItsNameComesBack() {
    logIn("+@all");
    admin.call("multi", "acl deluser app", "acl setuser app on nopass +@all", "exec");
    assertThat(app.closed).isTrue();
    assertThat(admin.closed).isFalse();
  }

  @Test
  void aRequestJustAfterItsUsersDeletionFindsTheConnectionClosed() {
    logIn("+@all");
    cluster.hold();
    admin.send("acl deluser app");
    cluster.orderNext();
    assertThat(app.call("ping")).isEmpty();
    assertThat(app.closed).isTrue();
  }

  @Test
  void aSubscriberEndsWithItsChannel() {
    logIn("+@all &news &more");
    app.call("subscribe news");
    admin.call("acl setuser app resetchannels &news");
    assertThat(app.closed).isFalse();
    admin.call("acl setuser app resetchannels", "publish news 1");
    assertThat(app.closed).isTrue();
    assertThat(app.read()).isEmpty();
  }

  @Test
  void usersOutlastAFlushAndASnapshot() {
    logIn("~* +get (+set ~a)");
    admin.call("flushall", "acl setuser default off");
    cluster.b.installSnapshotOf(cluster.a);
    assertThat(cluster.b.connect().call("get a", "auth app s3cret", "set a 1", "set b 1"))
        .matches("-NOAUTH .* \\+OK \\+OK -NOPERM .*");
  }

  @Test
  void theReplicasOwnPasswordsCannotBeOpenedUpAndCanRescue() {
    FakeCluster secured =
        new FakeCluster(Room.NO_LIMIT, Room.NO_LIMIT, new Passwords(List.of("file"), false));
    secured.a.connect().call("auth file", "acl setuser default nopass");
    assertThat(secured.b.connect().call("auth default guess")).startsWith("-WRONGPASS");
    secured.a.connect().call("auth file", "acl setuser default off -@all");
    assertThat(secured.b.connect().call("auth file")).startsWith("-WRONGPASS");

    FakeCluster rescued =
        new FakeCluster(Room.NO_LIMIT, Room.NO_LIMIT, new Passwords(List.of("file"), true));
    rescued.a.install(secured.a.dump());
    rescued.b.install(secured.a.dump());
    assertThat(rescued.a.connect().call("get k", "auth file", "acl setuser default on +@all"))
        .matches("-NOAUTH .* \\+OK \\+OK");
  }
}
