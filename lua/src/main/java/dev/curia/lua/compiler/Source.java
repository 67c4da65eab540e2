package dev.curia.lua.compiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.vm.Code;
import dev.curia.lua.vm.Operators;
import dev.curia.lua.vm.ScriptBudget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.compiler.LuaC;
import org.luaj.vm2.lib.MathLib;

/**
 * A text on its way to LuaJ's compiler. One pass over its tokens refuses what would make that
 * compiler recurse without end or take quadratic time, and undoes Lua 5.2's new string escapes.
 */
public final class Source {
  public static final int MAX_BYTES = 1 << 20;
  private static final int MAX_TOKENS = 100_000;

  /** The compiler recurses once for each target of an assignment, with no limit of its own. */
  private static final int MAX_TARGETS = 500;

  /** The compiler keeps pending jumps in lists that it walks to append. */
  private static final Set<String> JUMPS = Set.of("and", "or", "elseif", "break", "goto", "::");

  private static final int STEPS_PER_TOKEN = 100;
  private static final Pattern MALFORMED = Pattern.compile("^unexpected symbol.*", Pattern.DOTALL);

  /** The text cannot be compiled. */
  public static final class Invalid extends Exception {
    private static final long serialVersionUID = 1;

    public Invalid(String reason) {
      super(reason, null, false, false);
    }

    public String reason() {
      return String.valueOf(getMessage());
    }
  }

  private final String name;
  private final String text;
  private long steps;

  public Source(byte[] bytes, String name) throws Invalid {
    this.name = name;
    if (bytes.length > MAX_BYTES) {
      throw new Invalid(name + ": the script is larger than " + MAX_BYTES + " bytes");
    }
    text = Tokens.withoutNewEscapes(new String(bytes, ISO_8859_1));
    measure();
  }

  /** What compiling costs. */
  public long steps() {
    return steps;
  }

  public Code compile() throws Invalid {
    var input = new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    try {
      return new Code(compile(input), name);
    } catch (LuaError error) {
      throw explain(String.valueOf(error.getMessage()), text.length() - input.available());
    } catch (NumberFormatException malformed) {
      throw explain("malformed number", text.length() - input.available());
    } catch (IOException | RuntimeException beyondCompiler) {
      throw explain("function or expression too complex", text.length() - input.available());
    }
  }

  /** The code in which functions have their {@code arg}, given the code in which they have not. */
  public Code withArgTables(Code plain) {
    String declared =
        text.contains("...") && text.contains("arg") ? ArgTables.declaredIn(text) : text;
    try {
      return declared.length() == text.length()
          ? plain
          : new Source(declared.getBytes(ISO_8859_1), name).compile();
    } catch (Invalid pastALimit) {
      // Whether a script loads must not depend on the version. Its use of arg then fails as it
      // runs.
      return plain;
    }
  }

  /**
   * LuaJ works out a constant power as it compiles, roughly, unless a MathLib has been constructed.
   * That is one setting for the whole JVM, so ours stays in place only for the call.
   */
  private Prototype compile(InputStream input) throws IOException {
    if (text.indexOf('^') < 0) {
      return LuaC.instance.compile(input, "=");
    }
    synchronized (Source.class) {
      MathLib others = MathLib.MATHLIB;
      try {
        MathLib.MATHLIB = new ExactPowers();
        return LuaC.instance.compile(input, "=");
      } finally {
        MathLib.MATHLIB = others;
      }
    }
  }

  private static final class ExactPowers extends MathLib {
    @Override
    public double dpow_lib(double base, double exponent) {
      return Operators.power(base, exponent);
    }
  }

  /** LuaJ leaves out the offending token. It reads one character past it. */
  private Invalid explain(String message, int charactersRead) {
    String reason =
        MALFORMED
            .matcher(message.replaceFirst("^[^:]*:\\d+: ", ""))
            .replaceAll("unexpected symbol");
    Tokens tokens = new Tokens(text);
    String near = "<eof>";
    while (tokens.next()) {
      if (tokens.end() >= charactersRead - 1) {
        boolean wantedMore = tokens.end() >= text.length() - 1 && reason.contains("expected");
        boolean atEnd = wantedMore && endsTooEarly(message);
        near = atEnd ? near : tokens.token();
        break;
      }
    }
    long line =
        1 + text.chars().limit(Math.max(0, charactersRead - 1)).filter(c -> c == '\n').count();
    return new Invalid(
        name + ":" + line + ": " + reason.replace("<eos>", "<eof>") + " near '" + near + "'");
  }

  /** Tells an error at the last token from one just after it: only the second reads on. */
  private boolean endsTooEarly(String message) {
    var input = new ByteArrayInputStream((text + "   ").getBytes(ISO_8859_1));
    try {
      LuaC.instance.compile(input, "=");
      throw new IllegalStateException("spaces mended " + message);
    } catch (IOException | LuaError again) {
      return input.available() == 0;
    }
  }

  private void measure() throws Invalid {
    Map<Integer, Set<String>> byHash = new HashMap<>();
    byte[] bytes = text.getBytes(ISO_8859_1);
    Targets targets = new Targets();
    Tokens tokens = new Tokens(text);
    steps = bytes.length * 2L;
    int jumps = 0;
    for (int count = 1; tokens.next(); count++) {
      String token = tokens.token();
      steps += STEPS_PER_TOKEN + (JUMPS.contains(token) ? ++jumps : 0);
      // Constants share a chain when their hashes match, and LuaJ only samples long ones.
      int quote = token.length() > 1 && (token.charAt(0) == '"' || token.charAt(0) == '\'') ? 1 : 0;
      int hash = LuaString.hashCode(bytes, tokens.start() + quote, token.length() - 2 * quote);
      Set<String> chain = byHash.computeIfAbsent(hash, _ -> new HashSet<>());
      chain.add(token);
      steps += (chain.size() - 1L) * (2 + token.length() / 4);
      if (count > MAX_TOKENS
          || steps > ScriptBudget.MAX_STEPS
          || targets.after(token) > MAX_TARGETS) {
        throw new Invalid(name + ": the script is too complex to compile");
      }
    }
  }

  /**
   * Bounds how many assignment targets the compiler has open, by counting commas outside brackets.
   * A statement's targets stay open through its values, which may hold functions with more.
   */
  private static final class Targets {
    private static final Set<String> BRACKETS = Set.of("(", "[", "{");
    private static final Set<String> BLOCKS = Set.of("function", "do", "if", "repeat");
    private static final Set<String> CLOSERS = Set.of(")", "]", "}", "end", "until");
    private static final Set<String> STATEMENTS = Set.of("local", "for", "return");

    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level(true, 0);

    private static final class Level {
      final boolean hasStatements;
      final int enclosing;
      int beforeEquals;
      int sinceEquals;

      Level(boolean hasStatements, int enclosing) {
        this.hasStatements = hasStatements;
        this.enclosing = enclosing;
      }

      int open() {
        return enclosing + Math.max(beforeEquals, sinceEquals);
      }
    }

    int after(String token) {
      if (BRACKETS.contains(token) || BLOCKS.contains(token)) {
        outer.push(level);
        level = new Level(BLOCKS.contains(token), level.open());
      } else if (CLOSERS.contains(token) && !outer.isEmpty()) {
        level = outer.pop();
      } else if (token.equals(",") && level.hasStatements) {
        level.sinceEquals++;
      } else if (token.equals("=") || STATEMENTS.contains(token)) {
        level.beforeEquals = token.equals("=") ? level.sinceEquals : 0;
        level.sinceEquals = 0;
      }
      return level.open();
    }
  }
}
