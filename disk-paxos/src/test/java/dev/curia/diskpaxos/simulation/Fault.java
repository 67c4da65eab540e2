package dev.curia.diskpaxos.simulation;

/** What a run may suffer, beyond slow and unreachable disks. Each seed draws its own subset. */
enum Fault {
  CRASHES,
  /** A write reports failure, and may land afterwards. */
  LATE_WRITES,
  TORN_WRITES,
  ROT,
  /** A disk is formatted under a new id, or moved while some clients still reach the old one. */
  REPAIRS,
  /** One client has two paths to one disk. */
  DUPLICATE_PATH,
  /** Some disks are S3, where a PUT can be lost, repeated or delayed without limit. */
  S3
}
