------------------------------ MODULE Register ------------------------------
(***************************************************************************)
(* The register of disk-paxos: a chain of Disk Synod instances in which    *)
(* each block carries the previous decision, a disk keeps only the join of *)
(* its blocks, and each decision names the disks that vote in the next.    *)
(* Seats and S3 are below this level: their job is to keep that join.      *)
(*                                                                         *)
(* A process is one call. One that crashes, like a disk that fails, takes  *)
(* no more steps; what it has sent may still land.                         *)
(***************************************************************************)
EXTENDS FiniteSets, Naturals

CONSTANTS Readers, Writers,
          Repairers,  \* These swap disk 3 for disk 4.
          Ballots     \* How many may be started in all.

Proc == Readers \cup Writers \cup Repairers
Disk == IF Repairers = {} THEN 1..3 ELSE 1..4

NoValue == [version |-> 0, disks |-> {}, writer |-> "none"]
First == [version |-> 1, disks |-> 1..3, writer |-> "init"]
After(v) == [base |-> v, mbal |-> 0, bal |-> 0, inp |-> NoValue]
NoBlock == After(NoValue)

Join(a, b) ==
  IF a.base.version # b.base.version
  THEN IF a.base.version > b.base.version THEN a ELSE b
  ELSE [(IF b.bal > a.bal THEN b ELSE a) EXCEPT !.mbal = IF b.mbal > a.mbal THEN b.mbal ELSE a.mbal]

Outranks(a, own) == \/ a.base.version > own.base.version
                    \/ a.base.version = own.base.version /\ a.mbal > own.mbal

IsMajority(v, voters) == 2 * Cardinality(v.disks \cap voters) > Cardinality(v.disks)

(* What p wants to follow v: Change.after. *)
Wanted(p, v) ==
  IF p \in Writers THEN [v EXCEPT !.version = @ + 1, !.writer = p]
  ELSE IF p \in Repairers /\ 3 \in v.disks
  THEN [version |-> v.version + 1, disks |-> {1, 2, 4}, writer |-> p]
  ELSE NoValue

VARIABLES disk,     \* Each disk's join.
          sent,     \* Every block that was ever sent to the disks.
          call,
          decided,  \* History: every output of phase 3.
          floor     \* History: the latest version when each call began.

In(phase, dblock, input, seen) ==
  [phase |-> phase, dblock |-> dblock, input |-> input, seen |-> seen, answered |-> {}]
Reading(seen) == In("read", NoBlock, NoValue, seen)
Returned(v) == In("returned", NoBlock, NoValue, After(v))

Init == /\ disk = [d \in Disk |-> IF d \in First.disks THEN After(First) ELSE NoBlock]
        /\ sent = {}
        /\ call = [p \in Proc |-> In("idle", NoBlock, NoValue, NoBlock)]
        /\ decided = {First}
        /\ floor = [p \in Proc |-> 0]

Become(p, c) == call' = [call EXCEPT ![p] = c]
Send(p, phase, block, input) ==
  Become(p, In(phase, block, input, block)) /\ sent' = sent \cup {block}

Begin(p) == /\ call[p].phase = "idle"
            /\ Become(p, Reading(NoBlock))
            /\ floor' = [floor EXCEPT ![p] = Cardinality({v.version : v \in decided})]
            /\ UNCHANGED <<disk, sent, decided>>

(* What disk d may hold once block own has landed. Any sent block may land at any time, *)
(* which shows only when the disk is next read. Two give the highest mbal and bal.      *)
Joins(d, own) ==
  {Join(Join(Join(disk[d], own), a), b) : a, b \in sent \cup {NoBlock}}

(* Ballots are unique within an instance. *)
StartBallot(p, seen) ==
  LET started == {b \in sent : b.mbal > 0 /\ b.bal = 0}
      input == IF Wanted(p, seen.base) = NoValue THEN seen.inp ELSE Wanted(p, seen.base)
  IN /\ Cardinality(started) < Ballots
     /\ \E n \in (seen.mbal + 1)..Ballots :
          LET block == [After(seen.base) EXCEPT !.mbal = n]
          IN block \notin sent /\ Send(p, "promise", block, input)

(* Proposer.afterRead. An accepted value may or may not be decided. *)
EndRead(p, seen) ==
  /\ IF Wanted(p, seen.base) = NoValue /\ seen.bal = 0
     THEN Become(p, Returned(seen.base)) /\ UNCHANGED sent
     ELSE StartBallot(p, seen)
  /\ UNCHANGED decided

(* Synod.endPhase. *)
EndPromise(p, seen) ==
  LET own == call[p].dblock
      inp == IF seen.bal > 0 THEN seen.inp ELSE call[p].input
  IN Send(p, "accept", [own EXCEPT !.bal = own.mbal, !.inp = inp], NoValue) /\ UNCHANGED decided

(* Proposer.afterDecision. Another's swap may be long past, so it is never returned. *)
EndAccept(p) ==
  LET own == call[p].dblock
      v == own.inp
  IN /\ decided' = decided \cup {v}
     /\ sent' = sent \cup {After(v)}
     /\ IF v.writer = p \/ (Wanted(p, v) = NoValue /\ v.disks = own.base.disks)
        THEN Become(p, Returned(v))
        ELSE Become(p, Reading(After(v)))

(* Synod.receive. *)
Receive(p, d, join) ==
  LET c == call[p]
      seen == Join(c.seen, join)
      answered == c.answered \cup {d}
  IN /\ disk' = [disk EXCEPT ![d] = join]
     /\ UNCHANGED floor
     /\ IF c.phase # "read" /\ Outranks(join, c.dblock)
        THEN Become(p, Reading(join)) /\ UNCHANGED <<sent, decided>>
        ELSE IF ~IsMajority(seen.base, answered)
        THEN /\ Become(p, [c EXCEPT !.seen = seen, !.answered = answered])
             /\ UNCHANGED <<sent, decided>>
        ELSE CASE c.phase = "read" -> EndRead(p, seen)
               [] c.phase = "promise" -> EndPromise(p, seen)
               [] c.phase = "accept" -> EndAccept(p)

Next ==
  \E p \in Proc :
    \/ Begin(p)
    \/ /\ call[p].phase \in {"read", "promise", "accept"}
       /\ \E d \in Disk \ call[p].answered :
            \E join \in Joins(d, call[p].dblock) : Receive(p, d, join)

(* A constraint for small models: swaps, writes and reads take turns, and skip no ballot. *)
Follow(later, earlier) ==
  \A p \in later, q \in earlier : call[p].phase # "idle" => call[q].phase = "returned"
InTurn == /\ Follow(Writers, Repairers)
          /\ Follow(Readers, Writers)
          /\ \A b \in sent : b.mbal > 1 => [After(b.base) EXCEPT !.mbal = b.mbal - 1] \in sent

-----------------------------------------------------------------------------
Agreement == \A v, w \in decided : v.version = w.version => v = w

BasesAreDecided == \A block \in sent : block.base \in decided

(* A call returns a decision that is no older than the latest when it began. *)
Linearizable ==
  \A p \in Proc : call[p].phase = "returned" =>
    call[p].seen.base \in decided /\ call[p].seen.base.version >= floor[p]
=============================================================================
