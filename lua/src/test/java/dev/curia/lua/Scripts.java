package dev.curia.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.curia.lua.host.Account;
import dev.curia.lua.host.CommandRunner;

/** Runs scripts against a server that knows only ECHO and PING. */
final class Scripts {
  private final Lua lua = new Lua();

  String run(String text) {
    return run(text, 1, 2, Scripts::answer);
  }

  /** The reply on one printable line, without the script's SHA-1. */
  String run(String text, long seed, int resp, CommandRunner commands) {
    try {
      Script script = lua.compile(bytes(text));
      byte[][] keys = {bytes("key")};
      byte[][] args = {{'a', 0, -1}};
      return printable(lua.run(script, keys, args, seed, resp, commands, Account.UNLIMITED))
          .replace(script.sha() + ", ", "");
    } catch (ScriptException invalid) {
      return "-" + invalid.getMessage();
    }
  }

  static byte[] answer(byte[][] command, int resp) {
    return bytes(
        switch (new String(command[0], ISO_8859_1)) {
          case "echo" ->
              "$"
                  + command[command.length - 1].length
                  + "\r\n"
                  + new String(command[command.length - 1], ISO_8859_1)
                  + "\r\n";
          case "ping" -> "+PONG\r\n";
          default -> "-ERR Unknown command called from script\r\n";
        });
  }

  static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  private static String printable(byte[] reply) {
    StringBuilder line = new StringBuilder();
    new String(reply, ISO_8859_1)
        .replace("\r\n", " ")
        .chars()
        .forEach(c -> line.append(c >= ' ' && c < 0x7f ? (char) c : "<%02x>".formatted(c)));
    return line.toString().stripTrailing();
  }
}
