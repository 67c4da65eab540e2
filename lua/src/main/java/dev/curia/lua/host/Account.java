package dev.curia.lua.host;

/** What a script shares with the request that runs it. What these throw comes out of the run. */
public interface Account {
  /** Takes no charges. */
  Account UNLIMITED =
      new Account() {
        @Override
        public void spendSteps(long steps) {}

        @Override
        public long assuredBytes() {
          return 1L << 60;
        }

        @Override
        public long freeBytes() {
          return 1L << 60;
        }

        @Override
        public void holdForScript(long bytes) {}

        @Override
        public void checkMemory() {}
      };

  /** Charges for steps of the script. */
  void spendSteps(long steps);

  /** The memory that every request gets. */
  long assuredBytes();

  /** The memory that is left. */
  long freeBytes();

  /** Sets what the script holds. */
  void holdForScript(long bytes);

  /** Throws if more is held than is allowed. */
  void checkMemory();
}
