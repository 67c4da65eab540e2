package dev.curia.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.curia.lua.host.Account;
import dev.curia.lua.host.CommandRunner;
import dev.curia.lua.host.ScriptAbort;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LuaTest {
  private final Scripts scripts = new Scripts();

  @Test
  void aRunDependsOnNeitherTheEngineNorEarlierRuns() {
    String revealing =
        """
        local keys, seen = {}, {}
        for i = 1, 50 do keys[{}] = i keys[function() end] = -i keys['k' .. i] = i end
        for key, value in pairs(keys) do seen[#seen + 1] = tostring(key) .. value end
        for name, value in pairs(_G) do seen[#seen + 1] = name .. tostring(value) end
        return {seen, math.random(1e9), tostring(os.clock()), gcinfo(), cjson.encode(1/3), false}
        """;
    scripts.run("math.randomseed(7) cjson.encode_number_precision(2) redis.setresp(3) error({})");
    scripts.run("local function f() f() end pcall(f)");
    assertThat(scripts.run(revealing)).startsWith("*6 ").isEqualTo(new Scripts().run(revealing));
  }

  @Test
  void pairsGivesTheListAndThenTheOrderOfInsertion() {
    assertThat(
            scripts.run(
                "local t, r = {z=1, 'x', a=2}, '' t[9] = 3 t[2] = 'y' for k in pairs(t) do r = r .. k end return r"))
        .isEqualTo("$5 12za9");
  }

  @Test
  void theSeedChoosesTheRandomNumbers() {
    List<String> draws =
        Stream.of(1, 2, 1)
            .map(seed -> scripts.run("return math.random(1e9)", seed, 2, Scripts::answer))
            .toList();
    assertThat(draws.get(0)).isEqualTo(draws.get(2)).isNotEqualTo(draws.get(1));
  }

  @Test
  void weakTablesKeepTheirEntries() {
    CommandRunner collect =
        (command, resp) -> {
          System.gc();
          return Scripts.answer(command, resp);
        };
    assertThat(
            scripts.run(
                "local t = setmetatable({{}}, {__mode='v'}) redis.call('ping') return #t",
                1,
                2,
                collect))
        .isEqualTo(":1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"io", "luajava", "java", "package", "require", "debug", "loadfile"})
  void nothingLeadsOutOfTheSandbox(String name) {
    assertThat(scripts.run("return " + name))
        .contains("nonexistent global variable '" + name + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "%1\r\n+a\r\n:1\r\n",
        "~1\r\n$1\r\na\r\n",
        ",1.5\r\n",
        ",-inf\r\n",
        "#f\r\n",
        "_\r\n",
        "(123\r\n",
        "=5\r\ntxt:a\r\n",
        "*2\r\n-ERR inner\r\n*0\r\n"
      })
  void resp3RepliesPassThroughAScript(String reply) {
    CommandRunner server =
        (command, resp) -> Scripts.bytes(resp == 3 ? reply : "-ERR wrong protocol\r\n");
    assertThat(scripts.run("redis.setresp(3) return redis.call('x')", 1, 3, server))
        .isEqualTo(reply.replace("\r\n", " ").strip());
  }

  @Test
  void aCommandCanEndTheScriptPastPcall() {
    CommandRunner abort =
        (command, resp) -> {
          throw new ScriptAbort("ERR enough");
        };
    assertThat(scripts.run("pcall(redis.pcall, 'x') return 1", 1, 2, abort))
        .startsWith("-ERR enough");
  }

  @Test
  void aCommandsOwnExceptionComesOut() {
    RuntimeException thrown = new IllegalStateException();
    CommandRunner broken =
        (command, resp) -> {
          throw thrown;
        };
    assertThatThrownBy(() -> scripts.run("pcall(redis.pcall, 'x')", 1, 2, broken)).isSameAs(thrown);
    assertThat(scripts.run("error('x', 0)")).startsWith("-ERR x");
  }

  @Test
  void errorsNameTheScriptAndTheLine() throws ScriptException {
    Lua lua = new Lua();
    Script script =
        lua.compile(Scripts.bytes("#!lua flags=no-writes\r\n\r\nreturn redis.call('x')"));
    assertThat(script.readOnly()).isTrue();
    assertThat(script.allowsOom()).isFalse();
    assertThat(
            lua.run(script, new byte[0][], new byte[0][], 1, 2, Scripts::answer, Account.UNLIMITED))
        .asString(ISO_8859_1)
        .isEqualTo(
            "-ERR Unknown command called from script script: %s, on @user_script:3.\r\n",
            script.sha());
  }

  @Test
  void aBadShebangIsRefused() {
    assertThat(scripts.run("#!js\nreturn 1")).contains("Unexpected engine");
    assertThat(scripts.run("#!lua a=b\nreturn 1")).contains("Unknown lua shebang option");
    assertThat(scripts.run("#!lua flags=what\nreturn 1")).contains("Unexpected flag");
  }

  /** Damaged copies of valid scripts reach odd corners of the compiler and the libraries. */
  @Test
  void noScriptFaultsTheEngine() throws IOException {
    List<String> samples;
    try (InputStream file = getClass().getResourceAsStream("valkey-replies.txt")) {
      samples =
          new String(file.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> line.matches("[a-z].*") && !line.matches(".*(while|repeat|f\\(n).*"))
              .toList();
    }
    List<String> pieces =
        List.of(
            "-", "0", "2^31", "-2^31", "nil", "{}", "''", "%", "(", "]", "0/0", "...", ",", "\\",
            "\377");
    Random random = new Random(1);
    for (int i = 0; i < Integer.getInteger("rounds", 3000); i++) {
      StringBuilder text = new StringBuilder(samples.get(random.nextInt(samples.size())));
      int at = random.nextInt(text.length());
      text.replace(at, at + random.nextInt(3), pieces.get(random.nextInt(pieces.size())));
      assertThat(scripts.run(text.toString()))
          .as("%s", text)
          .doesNotContain("fault in the Lua engine");
    }
  }

  @Test
  void aFunctionWithDotsHasLuaFiveOnesArg() {
    assertThat(
            scripts.run(
                "local function f(a, ...) return {arg.n, unpack(arg)} end return f(1, 2, 3)"))
        .isEqualTo(scripts.run("return {2, 2, 3}"));
    assertThat(
            scripts.run(
                "local function f(...) return function() if arg then return arg[1] end end end return f(7)()"))
        .isEqualTo(scripts.run("return 7"));
    assertThat(
            scripts.run(
                "local function f(...) do local a = ... end return type(arg) end return f(1)"))
        .isEqualTo(scripts.run("return 'nil'"));
    assertThat(
            scripts.run(
                "local select, arg = 1, 2 local function f(...) return arg.n end return {f(nil, nil), arg}"))
        .isEqualTo(scripts.run("return {2, 2}"));
  }
}
