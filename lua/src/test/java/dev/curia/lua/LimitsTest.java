package dev.curia.lua;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each script runs on three quarters of a default Java stack, inside pcall, and must end with an
 * error.
 */
@Timeout(60)
class LimitsTest {
  private static final int STACK_BYTES = 768 << 10;

  private final Scripts scripts = new Scripts();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true do end",
        "local function f() return f() end f()",
        "while true do pcall(error) end",
        "local c = coroutine.wrap(function() while true do coroutine.yield() end end) while true do c() end",
        "local function f(n) if n == 0 then error() end f(n - 1) end while true do pcall(f, 150) end",
        "while true do redis.call('ping') end",
        "('a'):rep(40):find(('a*'):rep(20) .. 'b')",
        "local s = ('a'):rep(1e6) s:find(s:sub(5e5) .. 'b', 1, true)",
        "local s = ('a'):rep(1e7) while true do local t = s .. 'x' end",
        "local s, t = ('a'):rep(1e6), {} while true do t[s] = 1 end",
        "local s = ('1'):rep(1e5) while true do local n = s + 1 end",
        "while true do local s = 1e-300 .. '' end",
        "local t = {} while true do table.insert(t, 1, 1) end",
        "table.insert({}, -2^31, 1)",
        "local t = {} for i = 1, 1e5 do t[i] = -i end while true do table.sort(t) end",
        "local t = {} for i = 1, 60 do t = {t, t} end cjson.encode(t)",
        "while true do loadstring('return +') end"
      })
  void endlessWorkRunsOutOfSteps(String script) throws Exception {
    assertThat(guarded(script)).startsWith("-ERR Script exceeded the limit of 25000000 steps");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "('x'):rep(2^31)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = ('x'):rep(1e5) end",
        "local t while true do t = {t} end",
        "local f while true do local g, s = f, ('x'):rep(1e4) f = function() return g, s end end",
        "local t = {} while true do t[#t + 1] = ('x'):rep(1e6):gmatch('x') end",
        "local s, t = ('x'):rep(1e6), {} for i = 1, 1e3 do t[i] = s end table.concat(t)",
        "local s = ('x'):rep(1e4) s:gsub('x', {x = s})",
        "while true do redis.call('ping', ('x'):rep(1e6)) end"
      })
  void hoardingRunsOutOfMemory(String script) throws Exception {
    assertThat(guarded(script)).startsWith("-ERR Script exceeded the limit of 67108864 bytes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local function f() f() end f()",
        "local function f() pcall(f) end f()",
        "local function f() xpcall(error, f) end f()",
        "local function f() return ('x'):gsub('x', f) end f()",
        "local function f() table.sort({1, 2}, f) end f()",
        "local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x",
        "local t = setmetatable({}, {__concat = function(a, b) return a .. b end}) return t .. t",
        "local m = {__lt = function(a, b) return a <= b end} local t = setmetatable({}, m) return t < t",
        "tostring(setmetatable({}, {__tostring = tostring}))",
        "local t = {} for i = 1, 2000 do t[i] = pcall end pcall(unpack(t))",
        "cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e5))",
        "local t = {} t.t = t cjson.encode_max_depth(1e9) cjson.encode(t)",
        "cmsgpack.unpack(('\\145'):rep(1e5))",
        "local function f() local _ = ('a'):rep(190):find(('a?'):rep(190)) f() end f()",
        "local n = 0 local function f() n = n + 1 if n > 90 then loadstring('return ' .. ('{'):rep(300)) end f() end f()"
      })
  void recursionRunsOutOfDepth(String script) throws Exception {
    assertThat(guarded(script)).startsWith("-ERR Script exceeded the limit of 200 nested calls");
  }

  @Test
  void growingArgumentListsAreCutOff() throws Exception {
    assertThat(guarded("local function f(...) return f(1, ...) end f()"))
        .startsWith("-ERR Script exceeded");
  }

  @Test
  void aLimitStrikesAtTheSameCommandEveryTime() {
    String script =
        "local t = {} while true do t[{}] = ('x'):rep(math.random(999)) redis.call('ping') end";
    List<Integer> counts = new ArrayList<>();
    for (Scripts engine : List.of(scripts, scripts, new Scripts())) {
      AtomicInteger calls = new AtomicInteger();
      engine.run(
          script,
          1,
          2,
          (command, resp) -> Scripts.bytes(":" + calls.incrementAndGet() % 2 + "\r\n"));
      counts.add(calls.get());
    }
    assertThat(counts.get(0))
        .isGreaterThan(50_000)
        .isEqualTo(counts.get(1))
        .isEqualTo(counts.get(2));
  }

  @Test
  void garbageDoesNotCountAsMemory() {
    assertThat(scripts.run("local s = '' for i = 1, 4000 do s = s .. ('x'):rep(50) end return #s"))
        .isEqualTo(":200000");
  }

  @Test
  void aCyclicResultEndsInAnError() throws Exception {
    assertThat(onSmallStack("local t = {} t[1] = t return t"))
        .endsWith("*1 -ERR reached lua stack limit");
  }

  static Stream<String> beyondTheCompiler() {
    return Stream.of(
        "return " + "(".repeat(50_000),
        "return " + "{".repeat(50_000),
        "return " + "- ".repeat(50_000) + "1",
        "return " + "'a'..".repeat(40_000) + "1",
        "do ".repeat(50_000),
        "a,".repeat(40_000) + "a = 1",
        ("a,".repeat(240) + "a = function() ").repeat(90),
        ("a,".repeat(240) + "a[function() ").repeat(90),
        "a,".repeat(490) + "a = " + "{".repeat(300),
        "local a return " + "a and ".repeat(40_000) + "a",
        "return '" + "x".repeat(1 << 20) + "'");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("beyondTheCompiler")
  void theCompilerRefusesWhatWouldExhaustIt(String script) throws Exception {
    assertThat(onSmallStack(script)).startsWith("-ERR Error compiling script");
  }

  @Test
  void largeHonestScriptsCompile() {
    assertThat(scripts.run("return #{" + "7,".repeat(30_000) + "}")).isEqualTo(":30000");
    assertThat(scripts.run("local a, b = 0, 0 " + "a, b = b, a + 1 ".repeat(5000) + "return a"))
        .isEqualTo(":2500");
  }

  private String guarded(String script) throws Exception {
    return onSmallStack("pcall(function() " + script + " end) return 'survived'");
  }

  private String onSmallStack(String script) throws Exception {
    FutureTask<String> reply = new FutureTask<>(() -> scripts.run(script));
    new Thread(null, reply, "small-stack", STACK_BYTES).start();
    return reply.get();
  }

  @Test
  void coroutinesAreHeldToTheLimitsOnMemoryAndDepth() {
    assertThat(
            new Scripts()
                .run(
                    "local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(function() local s = ('x'):rep(1e5) coroutine.yield() end) t[i]() end"))
        .contains("bytes of memory");
    assertThat(new Scripts().run("local function f() return coroutine.wrap(f)() end f()"))
        .contains("nested calls");
  }
}
