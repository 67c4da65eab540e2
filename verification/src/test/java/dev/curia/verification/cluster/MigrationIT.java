package dev.curia.verification.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.curia.verification.redis.RealRedis;
import dev.curia.verification.redis.RespClient;
import dev.curia.verification.redis.RespValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Data goes from real servers into three replicas and back, and those servers judge what returns.
 */
@Tag("patient")
class MigrationIT extends ClusterFixture {
  /**
   * Values of each type in each of their encodings, and some that are too large for one request.
   */
  private static final String FILL =
      """
      local call, far = redis.call, 4000000000000
      call('mset', 'int', -70000, 'text', 'a\\0b', '\\255escaped', 1, 'packed', string.rep('ab', 500), 'long', string.rep('xyz', 400000))
      call('pexpireat', 'long', far)
      for _, size in ipairs({3, 400, 20000}) do
        for i = 1, size do
          local word = i % 3 == 0 and -i * 7 ^ (i % 13) or string.rep('w', i % 70) .. i
          call('rpush', 'list' .. size, word)
          call('sadd', 'set' .. size, word)
          call('sadd', 'integers' .. size, i * i)
          call('zadd', 'zset' .. size, i == 2 and 'inf' or i / 7, word)
          call('hset', 'hash' .. size, word, i)
          call('xadd', 'stream' .. size, i .. '-' .. i % 5, i % 4 == 0 and 'other' or 'field', word)
        end
        local stream = 'stream' .. size
        call('xgroup', 'create', stream, 'workers', 0)
        call('xreadgroup', 'group', 'workers', 'a', 'count', size - 1, 'streams', stream, '>')
        call('xdel', stream, '2-2')
        call('pexpireat', 'hash' .. size, far + size)
      end
      call('xgroup', 'create', 'empty', 'waiting', '$', 'mkstream')
      call('select', 15)
      call('set', 'text', 'in another database')
      """;

  private static final List<List<String>> QUESTIONS =
      Stream.of(
              "debug digest",
              "xpending stream3 workers",
              "xpending stream20000 workers",
              "xinfo groups stream400",
              "xinfo groups empty",
              "pexpiretime long",
              "pexpiretime hash3",
              "pexpiretime hash20000")
          .map(line -> List.of(line.split(" ", -1)))
          .toList();

  private ProcessCluster cluster;

  private RealRedis server(String program, String name, String... options) throws IOException {
    Stream<String> debug =
        program.equals(RealRedis.REDIS_6)
            ? Stream.of()
            : Stream.of("--enable-debug-command", "yes", "--repl-diskless-sync-delay", "0");
    return closeLater(
        new RealRedis(
            program,
            directory.resolve(name),
            Stream.concat(debug, Stream.of(options)).toArray(String[]::new)));
  }

  private static List<RespValue> ask(int port, List<List<String>> requests) throws IOException {
    try (RespClient client = new RespClient(port)) {
      List<RespValue> replies = client.pipeline(requests);
      assertThat(replies).noneMatch(reply -> reply.type() == '-');
      return replies;
    }
  }

  private static RespValue ask(int port, String... words) throws IOException {
    return ask(port, List.of(List.of(words))).getFirst();
  }

  private Curia.Result importFrom(String source, String... options) {
    return cluster.curia(
        Stream.concat(
                Stream.of("import", "--server", cluster.server(0).address(), source),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private RealRedis exportedTo(String program, String name, String target) throws IOException {
    Path file = Files.createDirectories(directory.resolve(name)).resolve("dump.rdb");
    succeeds(
        cluster.curia(
            "export",
            "--server",
            cluster.servers().getLast().address(),
            "--for",
            target,
            file.toString()));
    return server(program, name, "--sanitize-dump-payload", "yes");
  }

  @Test
  void everyTypeComesBackAsItWasFromEveryServer() throws IOException {
    cluster = cluster(3).start();
    RealRedis judge = server(RealRedis.REDIS_7, "judge");
    ask(judge.port(), "eval", FILL, "0");
    List<String> programs =
        List.of(RealRedis.REDIS_6, RealRedis.REDIS_7, RealRedis.REDIS_8, RealRedis.VALKEY);
    for (int i = 0; i < programs.size(); i++) {
      RealRedis source = server(programs.get(i), "source" + i);
      ask(source.port(), List.of(List.of("eval", FILL, "0"), List.of("save")));
      ask(cluster.server(2).port(), "flushall");
      String from =
          i % 2 == 0
              ? "redis://127.0.0.1:" + source.port()
              : directory.resolve("source" + i + "/dump.rdb").toString();
      assertThat(succeeds(importFrom(from))).contains("Imported 25 keys");
      // Redis 6 does not store how many entries a group has read.
      List<List<String>> questions =
          QUESTIONS.stream().filter(question -> !question.contains("xinfo")).toList();
      assertThat(
              ask(
                  exportedTo(RealRedis.REDIS_7, "back" + i, "redis-7.2").port(),
                  i == 0 ? questions : QUESTIONS))
          .isEqualTo(ask(judge.port(), i == 0 ? questions : QUESTIONS));
    }
    assertThat(
            ask(exportedTo(RealRedis.VALKEY, "valkey", "redis-7.2").port(), "xlen", "stream20000")
                .text())
        .isEqualTo("19999");
  }

  @Test
  void fieldsKeepTheirDeadlinesWhereTheServerKnowsThem() throws IOException {
    cluster = cluster(1).start();
    String fill =
        """
        for _, size in ipairs({2, 9000}) do
          for i = 1, size do
            redis.call('hset', 'h' .. size, i, i)
            if i % 2 == 0 then redis.call('hpexpireat', 'h' .. size, 4000000000000 + i, 'fields', 1, i) end
          end
        end\
        """;
    List<List<String>> questions =
        Stream.of("h2", "h9000")
            .map(key -> List.of("hpexpiretime", key, "fields", "3", "1", "2", "9000"))
            .toList();
    for (String target : List.of("redis-7.4", "valkey-9")) {
      String program = target.startsWith("redis") ? RealRedis.REDIS_8 : RealRedis.VALKEY;
      RealRedis source = server(program, "source-" + target);
      ask(source.port(), "eval", fill, "0");
      succeeds(importFrom("redis://127.0.0.1:" + source.port(), "--replace"));
      assertThat(ask(exportedTo(program, target, target).port(), questions))
          .isEqualTo(ask(source.port(), questions));
    }
    assertThat(
            succeeds(
                cluster.curia(
                    "export",
                    "--server",
                    cluster.server(0).address(),
                    directory.resolve("old.rdb").toString())))
        .contains("in 2 hashes, fields have lost their deadlines");
  }

  @Test
  void aHostedServerWithTlsAndNoSyncIsCopiedKeyByKey() throws IOException {
    cluster = cluster(1).start();
    Path certs = directory.resolve("certs");
    succeeds(cluster.curia("certs", "--dir", certs.toString(), "r"));
    int port = Ports.free();
    RealRedis source =
        server(
            RealRedis.REDIS_7,
            "hosted",
            "--tls-port",
            "" + port,
            "--tls-auth-clients",
            "no",
            "--tls-cert-file",
            certs.resolve("r/cert.pem").toString(),
            "--tls-key-file",
            certs.resolve("r/key.pem").toString());
    ask(
        source.port(),
        List.of(
            List.of("eval", FILL, "0"),
            List.of("acl", "setuser", "app", "on", ">p@ss/w%rd", "~*", "+@all", "-@admin")));
    String url = "rediss://app:p@ss/w%rd@127.0.0.1:" + port + "/0";
    String authority = "--source-tls-ca=" + certs.resolve("ca.pem");
    assertThat(fails(importFrom(url))).contains("--source-tls-ca");
    assertThat(fails(importFrom(url.replace("p@ss", "guess"), authority)))
        .contains("refused the password")
        .doesNotContain("guess");
    assertThat(succeeds(importFrom(url, authority))).contains("one by one", "Imported 25 keys");
    assertThat(ask(exportedTo(RealRedis.REDIS_7, "back", "redis-7.2").port(), "debug", "digest"))
        .isEqualTo(ask(source.port(), "debug", "digest"));
  }

  @Test
  void whatCannotBeTakenIsNamedBeforeAnythingIsWritten() throws IOException {
    cluster = cluster(1).flags("--max-memory=2m").start();
    RealRedis source = server(RealRedis.REDIS_7, "source", "--databases", "20");
    ask(
        source.port(),
        List.of(
            List.of("set", "fine", "1"),
            List.of("setrange", "huge", "40000000", "x"),
            List.of("select", "17"),
            List.of("set", "far", "1"),
            List.of(
                "function",
                "load",
                "#!lua name=tools\nredis.register_function('f', function() return 1 end)"),
            List.of("save")));
    Path file = directory.resolve("source/dump.rdb");
    assertThat(fails(importFrom(file.toString())))
        .contains(
            "'huge' of database 0 is a string of over 32 MiB",
            "'far' of database 17",
            "library 'tools'");
    byte[] bytes = Files.readAllBytes(file);
    Path cut = Files.write(directory.resolve("cut.rdb"), Arrays.copyOf(bytes, bytes.length / 2));
    assertThat(fails(importFrom(cut.toString()))).contains("damaged or cut short");
    assertThat(fails(importFrom(directory.resolve("source/redis.log").toString())))
        .contains("not an RDB file");
    assertThat(ask(cluster.server(0).port(), "dbsize").text()).isEqualTo("0");

    assertThat(succeeds(importFrom(file.toString(), "--skip-unsupported")))
        .contains("Imported 1 key");
    assertThat(fails(importFrom(file.toString(), "--skip-unsupported")))
        .contains("already has keys");
    ask(
        source.port(),
        List.of(
            List.of("flushall"),
            List.of("function", "flush"),
            List.of("setrange", "large", "4000000", "x"),
            List.of("save")));
    assertThat(fails(importFrom(file.toString(), "--replace")))
        .contains("nothing was imported", "has room for");
  }
}
