package dev.curia.lua.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.luaj.vm2.LuaValue.NIL;

import dev.curia.lua.vm.Arguments;
import dev.curia.lua.vm.Failure;
import dev.curia.lua.vm.Numerals;
import dev.curia.lua.vm.ScriptBudget;
import dev.curia.lua.vm.Strings;
import dev.curia.lua.vm.Table;
import java.util.HexFormat;
import org.luaj.vm2.LuaValue;

/** One call of {@code cjson.decode}. Strings pass through as bytes, valid UTF-8 or not. */
final class JsonDecoder {
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  /** The names are those in cjson's error messages, after "T_". */
  private enum Token {
    OBJ_BEGIN,
    OBJ_END,
    ARR_BEGIN,
    ARR_END,
    STRING,
    NUMBER,
    BOOLEAN,
    NULL,
    COLON,
    COMMA,
    END,
    ERROR
  }

  private final Arguments in;
  private final JsonLibrary settings;
  private final byte[] text;
  private int offset;
  private Token token = Token.END;
  private int tokenStart;
  private LuaValue tokenValue = NIL;
  private String tokenError = "";

  JsonDecoder(Arguments in, JsonLibrary settings) {
    this.in = in;
    this.settings = settings;
    text = in.bytes(1);
    in.budget.scan(text.length);
  }

  LuaValue decode() {
    if (text.length >= 2 && (text[0] == 0 || text[1] == 0)) {
      throw in.error("JSON parser does not support UTF-16 or UTF-32");
    }
    advance();
    LuaValue value = value(1);
    if (advance() != Token.END) {
      throw expected("the end");
    }
    return value;
  }

  private LuaValue value(int depth) {
    return switch (token) {
      case STRING, NUMBER, BOOLEAN, NULL -> tokenValue;
      case OBJ_BEGIN, ARR_BEGIN -> collection(depth);
      default -> throw expected("value");
    };
  }

  private Table collection(int depth) {
    if (depth > settings.decodeDepth) {
      throw in.error(
          "Found too many nested data structures (" + depth + ") at character " + offset);
    }
    in.budget.descend(ScriptBudget.NESTING_DEPTH);
    Token end = token == Token.OBJ_BEGIN ? Token.OBJ_END : Token.ARR_END;
    Table table = new Table(in.interpreter);
    boolean more = advance() != end;
    for (int index = 1; more; index++) {
      LuaValue key = end == Token.OBJ_END ? key() : LuaValue.valueOf(index);
      table.rawset(key, value(depth + 1));
      more = advance() != end;
      if (more && token != Token.COMMA) {
        throw expected(end == Token.OBJ_END ? "comma or object end" : "comma or array end");
      } else if (more) {
        advance();
      }
    }
    in.budget.ascend(ScriptBudget.NESTING_DEPTH);
    return table;
  }

  private LuaValue key() {
    if (token != Token.STRING) {
      throw expected("object key string");
    }
    LuaValue key = tokenValue;
    if (advance() != Token.COLON) {
      throw expected("colon");
    }
    advance();
    return key;
  }

  private Token advance() {
    in.budget.spend(2);
    while (at(offset) == ' ' || at(offset) == '\t' || at(offset) == '\n' || at(offset) == '\r') {
      offset++;
    }
    tokenStart = offset;
    token =
        switch (at(offset++)) {
          case '{' -> Token.OBJ_BEGIN;
          case '}' -> Token.OBJ_END;
          case '[' -> Token.ARR_BEGIN;
          case ']' -> Token.ARR_END;
          case ':' -> Token.COLON;
          case ',' -> Token.COMMA;
          case 0 -> Token.END;
          case '"' -> string();
          default -> word();
        };
    return token;
  }

  private Token word() {
    if (literal("true", LuaValue.TRUE) || literal("false", LuaValue.FALSE)) {
      return Token.BOOLEAN;
    } else if (literal("null", JsonLibrary.NULL)) {
      return Token.NULL;
    }
    while (Strings.isLetter(at(offset))
        || Strings.isDigit(at(offset))
        || "+-.".indexOf(at(offset)) >= 0) {
      offset++;
    }
    int first = at(tokenStart);
    int digit = first == '-' ? tokenStart + 1 : tokenStart;
    boolean standard =
        Strings.isDigit(at(digit))
            && !(at(digit) == '0'
                && (Strings.isDigit(at(digit + 1)) || (at(digit + 1) | 0x20) == 'x'));
    tokenValue = first == '.' ? NIL : Numerals.parse(text, tokenStart, offset, in.budget);
    if (tokenValue.isnil() || !(standard || settings.decodeInvalidNumbers)) {
      return error(
          tokenStart, first == '-' || Strings.isDigit(first) ? "invalid number" : "invalid token");
    }
    return Token.NUMBER;
  }

  private boolean literal(String word, LuaValue value) {
    for (int i = 0; i < word.length(); i++) {
      if (at(tokenStart + i) != word.charAt(i)) {
        return false;
      }
    }
    offset = tokenStart + word.length();
    tokenValue = value;
    return true;
  }

  private Token string() {
    ByteBuilder unescaped = null;
    int copied = offset;
    while (at(offset) != '"') {
      if (at(offset) == 0) {
        return error(offset, "unexpected end of string");
      } else if (at(offset) != '\\') {
        offset++;
        continue;
      }
      unescaped =
          (unescaped == null ? new ByteBuilder(in.budget) : unescaped).add(text, copied, offset);
      int known = ESCAPES.indexOf(at(offset + 1));
      if (known >= 0) {
        unescaped.add(ESCAPED.charAt(known));
        offset += 2;
      } else if (at(offset + 1) != 'u') {
        return error(offset, "invalid escape code");
      } else if (!unicodeEscape(unescaped)) {
        return error(offset, "invalid unicode escape code");
      }
      copied = offset;
    }
    tokenValue =
        unescaped == null
            ? in.budget.string(text, copied, offset)
            : unescaped.add(text, copied, offset).toLuaString();
    offset++;
    return Token.STRING;
  }

  private boolean unicodeEscape(ByteBuilder out) {
    in.budget.spend(10);
    int first = codeUnit(offset);
    int second = Character.isHighSurrogate((char) first) ? codeUnit(offset + 6) : -1;
    boolean pair = Character.isLowSurrogate((char) second);
    if (first < 0 || (Character.isSurrogate((char) first) && !pair)) {
      return false;
    }
    int codePoint = pair ? Character.toCodePoint((char) first, (char) second) : first;
    byte[] encoded = Character.toString(codePoint).getBytes(UTF_8);
    out.add(encoded, 0, encoded.length);
    offset += pair ? 12 : 6;
    return true;
  }

  /** The value of the six-character escape that starts here, or -1. */
  private int codeUnit(int start) {
    int unit = at(start) == '\\' && at(start + 1) == 'u' ? 0 : -1;
    for (int i = start + 2; i < start + 6 && unit >= 0; i++) {
      unit = HexFormat.isHexDigit(at(i)) ? unit * 16 + HexFormat.fromHexDigit(at(i)) : -1;
    }
    return unit;
  }

  private Token error(int position, String reason) {
    tokenStart = position;
    tokenError = reason;
    return Token.ERROR;
  }

  private Failure expected(String wanted) {
    String found = token == Token.ERROR ? tokenError : "T_" + token.name();
    return in.error(
        "Expected " + wanted + " but found " + found + " at character " + (tokenStart + 1));
  }

  private int at(int index) {
    return index < text.length ? text[index] & 0xff : 0;
  }
}
