package dev.curia.lua.library;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Builtin;
import dev.curia.lua.vm.Closure;
import dev.curia.lua.vm.Coroutine;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.Locale;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code coroutine} table. */
public final class CoroutineLibrary {
  private CoroutineLibrary() {}

  public static void define(Table library) {
    library.define("create", CoroutineLibrary::create);
    library.define("resume", in -> coroutine(in).resume(in.from(2)));
    library.define(
        "status", in -> in.budget.string(coroutine(in).state().name().toLowerCase(Locale.ROOT)));
    library.define(
        "running", in -> in.interpreter.running == null ? LuaValue.NIL : in.interpreter.running);
    library.define("wrap", CoroutineLibrary::wrap);
    library.define(
        "yield",
        in -> {
          throw Coroutine.suspend(in);
        });
  }

  private static Coroutine create(Arguments in) {
    if (in.get(1) instanceof Closure body) {
      return new Coroutine(in.interpreter, body);
    }
    throw in.bad(1, "Lua function expected");
  }

  private static Coroutine coroutine(Arguments in) {
    if (in.get(1) instanceof Coroutine coroutine) {
      return coroutine;
    }
    throw in.bad(1, "coroutine expected");
  }

  private static Varargs wrap(Arguments creation) {
    Coroutine coroutine = create(creation);
    creation.budget.allocate(4 * ScriptBudget.OBJECT_BYTES);
    Builtin.Body resume =
        in -> {
          Varargs outcome = coroutine.resume(in.from(1));
          if (outcome.arg1().toboolean()) {
            return outcome.subargs(2);
          }
          throw outcome.arg(2) instanceof LuaString text
              ? in.error(Strings.text(text))
              : in.budget.raise(outcome.arg(2));
        };
    return new Builtin(creation.interpreter, "wrap", resume, coroutine);
  }
}
