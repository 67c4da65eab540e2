---------------------------- MODULE CaesarModel -----------------------------
(***************************************************************************)
(* Caesar within bounds that TLC can search. All commands conflict, and    *)
(* every step is an action of Caesar with its free choices narrowed.       *)
(***************************************************************************)
EXTENDS Integers, FiniteSets, TLC

CONSTANTS
    N, Command,
    Crashes,     \* In all.
    Recoveries,  \* Ballots above 0, in all.
    Loose,       \* Whether replicas also reject without need, and name more deps than needed.
    Rarity       \* 1 for a search. Random behaviours need more, or spend their faults at once.

VARIABLES body, record, running, lost, disk, net, crashes, recoveries

Always(f, g) == TRUE
INSTANCE Caesar WITH Time <- Nat, Ballot <- Nat, Footprint <- {"all"}, Conflict <- Always

Widened(deps) == IF Loose THEN {deps, Used} ELSE {deps}

\* The first time after t and after all that the replica knows.
Above(p, t) ==
    LET times == {t} \cup {Height(record[p][x]) : x \in Command}
    IN  1 + CHOOSE top \in times : \A other \in times : other <= top

VoteTimes(p, c) ==
    LET t0 == body[c].t0
        blocked == \E x \in Higher(p, c, "all", t0) : ~Permits(record[p][x], c)
    IN  IF Loose \/ blocked THEN {t0, Above(p, t0)} ELSE {t0}

ProposerStep(c) ==
    LET p == Proposer(c)
        t0 == Above(p, 0)
    IN  \/ /\ c \notin Used
           /\ \E deps \in Widened(LocalDeps(p, c, "all", t0)) : Propose(c, "all", t0, deps)
        \/ /\ running[p][c].number = 0
           /\ \E votes \in SUBSET Sent("Vote", c, 0) :
                LET deps == running[p][c].deps \cup DepsOf(votes)
                IN  DecideFast(c, votes, deps) \/ Retry(c, votes, deps)
        \/ Release(c)

BallotStep(p, c) ==
    LET ballot == running[p][c] IN
    \/ /\ ballot.number > 0 /\ ballot.offered = NONE
       /\ \E promises \in SUBSET Sent("Promise", c, ballot.number) : Choose(p, c, promises)
    \/ /\ ballot.offered # NONE
       /\ \E replies \in SUBSET Sent("Accepted", c, ballot.number) :
            Decide(p, c, replies, ballot.deps \cup DepsOf(replies))

\* Each replica answers a message once.
Answer(p, m) ==
    LET c == m.id
        r == record[p][c]
    IN  CASE m.kind = "Propose" ->
                /\ r = Blank
                /\ \E t \in VoteTimes(p, c) :
                    \E deps \in Widened(LocalDeps(p, c, "all", t)) : Vote(p, c, t, deps)
          [] m.kind = "Accept" ->
                /\ r.acceptedBallot < m.ballot /\ Admits(p, c, m.ballot)
                /\ Accept(p, c, m.ballot, AcceptDeps(p, c, m.time))
          [] m.kind = "Prepare" -> r.promised < m.ballot /\ Promise(p, c, m.ballot)
          [] m.kind = "Stable" -> Learn(p, m)
          [] OTHER -> FALSE

\* The argument keeps TLC from working this out once, as a constant.
Sometimes(variable) == RandomElement(variable + 1 .. variable + Rarity) = variable + 1

ModelInit == Init /\ crashes = 0 /\ recoveries = 0

ModelNext ==
    \/ /\ \/ \E c \in Command : ProposerStep(c) \/ \E p \in Replica : BallotStep(p, c)
          \/ \E m \in net, p \in Replica : Answer(p, m)
          \/ \E p \in Replica : Restart(p, Own(p) \cap Used)
       /\ UNCHANGED <<crashes, recoveries>>
    \/ /\ crashes < Crashes /\ Sometimes(crashes)
       /\ \E p \in Replica : LastSync(p)
       /\ crashes' = crashes + 1 /\ UNCHANGED recoveries
    \/ /\ recoveries < Recoveries /\ Sometimes(recoveries)
       /\ \E p \in Replica, c \in Command :
            Prepare(p, c, (record[p][c].promised \div N + 1) * N + p)
       /\ recoveries' = recoveries + 1 /\ UNCHANGED crashes

\* Narrows a search to the race that sets the size of a fast quorum: the fast path against the
\* last replica's recovery. There is no retry, and nobody is told a decision.
FastAgainstRecovery ==
    /\ \A m \in net : m.kind = "Prepare" => m.ballot % N = N - 1
    /\ \A m \in net : m.kind = "Accept" => m.ballot # 0
    /\ \A p \in Replica, c \in Command :
        IsDecided(record[p][c]) => record[p][c].decision.ballot % N = p

-----------------------------------------------------------------------------
(* Two states are alike if they differ only in what no step reads again.   *)

Owner(m) == IF m.ballot = 0 THEN Proposer(m.id) ELSE m.ballot % N

IsSpent(m) ==
    LET ballot == running[Owner(m)][m.id] IN
    CASE m.kind = "Vote" -> ballot.number # 0 /\ ~IsHeld(m.id)
      [] m.kind = "Accepted" -> ballot.number # m.ballot
      [] m.kind = "Promise" -> ballot.number # m.ballot \/ ballot.offered # NONE
      [] OTHER -> FALSE

Essence(r) ==
    LET permit == IF r.promised = 0 THEN r.permit ELSE {} IN
    IF IsDecided(r) THEN <<r.decision.time, permit>>
    ELSE <<r.voted, r.highest, r.promised, r.acceptedBallot, r.acceptedTime, permit>>

View ==
    <<body, running, lost, disk, crashes, recoveries,
      [p \in Replica |-> [c \in Command |-> Essence(record[p][c])]],
      {record[Proposer(c)][c].decision : c \in {x \in Command : IsHeld(x)}},
      {m \in net : ~IsSpent(m)}>>
=============================================================================
