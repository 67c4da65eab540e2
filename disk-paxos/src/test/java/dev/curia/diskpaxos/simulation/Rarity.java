package dev.curia.diskpaxos.simulation;

/** What a campaign must reach, or it has not tested the code that handles it. */
enum Rarity {
  VALUE_ADOPTED,
  BALLOT_OUTRANKED,
  SECOND_ANSWER_OF_A_DISK,
  ANSWER_OF_A_REPLACED_DISK,
  DISK_SWAPPED,
  LAST_ROW_USED,
  SEAT_RACE,
  SEAT_RECYCLED,
  NO_FREE_SEAT,
  LATE_CELL_WRITE,
  TORN_CELL,
  DAMAGE_REFUSED,
  PUT_REFUSED,
  PUT_LANDED_UNKNOWN,
  PROGRESS_DEMANDED
}
