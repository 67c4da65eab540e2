package dev.curia.lua.library;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import org.luaj.vm2.LuaUserdata;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** The {@code cjson} library. Its settings last for one run, where Redis keeps them for good. */
public final class JsonLibrary {
  static final LuaValue NULL = new LuaUserdata("null");

  private static final int DEFAULT_MAX_DEPTH = 500;
  private static final int MAX_PRECISION = 14;

  int encodeDepth;
  int decodeDepth;
  int precision;
  boolean encodeInvalidNumbers;
  boolean decodeInvalidNumbers;
  boolean sparseAsObject;
  int sparseRatio;
  int sparseSafeSize;

  public void reset() {
    encodeDepth = DEFAULT_MAX_DEPTH;
    decodeDepth = DEFAULT_MAX_DEPTH;
    precision = MAX_PRECISION;
    encodeInvalidNumbers = false;
    decodeInvalidNumbers = true;
    sparseAsObject = false;
    sparseRatio = 2;
    sparseSafeSize = 10;
  }

  public void define(Table cjson) {
    cjson.with("null", NULL);
    cjson.define("encode", in -> new JsonEncoder(single(in), this).encode());
    cjson.define("decode", in -> new JsonDecoder(single(in), this).decode());
    cjson.define("encode_keep_buffer", in -> LuaValue.valueOf(flag(in, true)));
    cjson.define(
        "encode_max_depth",
        in -> {
          encodeDepth = bounded(in, 1, encodeDepth, 1, Integer.MAX_VALUE);
          return LuaValue.valueOf(encodeDepth);
        });
    cjson.define(
        "decode_max_depth",
        in -> {
          decodeDepth = bounded(in, 1, decodeDepth, 1, Integer.MAX_VALUE);
          return LuaValue.valueOf(decodeDepth);
        });
    cjson.define(
        "encode_number_precision",
        in -> {
          precision = bounded(in, 1, precision, 1, MAX_PRECISION);
          return LuaValue.valueOf(precision);
        });
    cjson.define(
        "encode_invalid_numbers",
        in -> {
          encodeInvalidNumbers = flag(in, encodeInvalidNumbers);
          return LuaValue.valueOf(encodeInvalidNumbers);
        });
    cjson.define(
        "decode_invalid_numbers",
        in -> {
          decodeInvalidNumbers = flag(in, decodeInvalidNumbers);
          return LuaValue.valueOf(decodeInvalidNumbers);
        });
    cjson.define("encode_sparse_array", this::configureSparseArrays);
  }

  private Varargs configureSparseArrays(Arguments in) {
    sparseAsObject = flag(in, sparseAsObject);
    sparseRatio = bounded(in, 2, sparseRatio, 0, Integer.MAX_VALUE);
    sparseSafeSize = bounded(in, 3, sparseSafeSize, 0, Integer.MAX_VALUE);
    return LuaValue.varargsOf(
        LuaValue.valueOf(sparseAsObject),
        LuaValue.valueOf(sparseRatio),
        LuaValue.valueOf(sparseSafeSize));
  }

  private static Arguments single(Arguments in) {
    if (in.count() != 1) {
      throw in.bad(1, "expected 1 argument");
    }
    return in;
  }

  private static int bounded(Arguments in, int index, int current, int least, int most) {
    int value = in.integer(index, current);
    if (value < least || value > most) {
      throw in.bad(index, "expected integer between " + least + " and " + most);
    }
    return value;
  }

  private static boolean flag(Arguments in, boolean current) {
    LuaValue value = in.get(1);
    if (value.isnil() || value.isboolean()) {
      return value.optboolean(current);
    }
    String word = Strings.text(in.string(1));
    if (!word.equals("on") && !word.equals("off")) {
      throw in.bad(1, "invalid option '" + word + "'");
    }
    return word.equals("on");
  }
}
