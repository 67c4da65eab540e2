/** Redis's Lua scripting, deterministic and metered. */
module dev.curia.lua {
  requires dev.curia.base;
  requires luaj.jme;
  requires org.slf4j;
  requires static transitive org.jspecify;

  exports dev.curia.lua;
  exports dev.curia.lua.host;
}
