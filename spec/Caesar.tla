------------------------------- MODULE Caesar -------------------------------
(***************************************************************************)
(* How Curia orders the commands of one epoch, as built in the package     *)
(* dev.curia.replication.caesar. Each Java handler names its action here.  *)
(*                                                                         *)
(* Every command is decided as a time, with a set of commands to wait for  *)
(* (its deps), or as NOOP. Replicas run conflicting commands in the order  *)
(* of their times. The two invariants at the end make that order the same  *)
(* everywhere.                                                             *)
(*                                                                         *)
(* The parameters of an action are its free choices. Safety depends on no  *)
(* clock or timer, so waiting is just not taking a step. A replica may     *)
(* also pick a later time or larger deps than it must, which the Java code *)
(* does: it keeps deps as vectors, and folds old commands into one.        *)
(*                                                                         *)
(* Left out: execution, reads, checkpoints, changes of members, liveness.  *)
(*                                                                         *)
(* The protocol is Caesar (Arun, Peluso, Palmieri, Losa and Ravindran),    *)
(* with other rules for permits and recovery. The two invariants are those *)
(* of Giuliano Losa's specification of it.                                 *)
(***************************************************************************)
EXTENDS Integers, FiniteSets

CONSTANTS
    N,              \* The number of replicas.
    Command,        \* The ids of commands: natural numbers.
    Time,           \* Natural numbers.
    Ballot,         \* Natural numbers.
    Footprint,      \* What a command may touch.
    Conflict(_, _)  \* Whether the order of two footprints matters. Symmetric.

Replica == 0 .. N - 1
Max(a, b) == IF a < b THEN b ELSE a
Majority == N \div 2 + 1

\* All but one, so that any majority can tell whether a fast decision was possible.
FastQuorum == Max(Majority, N - 1)

\* Ballot 0 belongs to the proposer, and ballot b >= N to replica b % N.
Proposer(c) == c % N

NOOP == -1  \* The time of a command that never runs.
NONE == -2  \* No time, or no ballot.

\* Command c at time t is below command x at time u. Ids break ties.
Below(t, c, u, x) == t < u \/ (t = u /\ c < x)

VARIABLES
    body,     \* body[c]: the first time t0 and the footprint. It is set once.
    record,   \* record[p][c]: what replica p has logged about c.
    running,  \* running[p][c]: the ballot that p runs for c. A crash ends it.
    lost,     \* The ids that their proposers had reserved when they crashed.
    disk,     \* disk[p]: see LastSync.
    net       \* All messages ever sent, so any may be lost, late or repeated.

vars == <<body, record, running, lost, disk, net>>

Message(kind, c, b, t, deps) == [kind |-> kind, id |-> c, ballot |-> b, time |-> t, deps |-> deps]
Reply(kind, p, c, b, t, deps) ==
    [kind |-> kind, from |-> p, id |-> c, ballot |-> b, time |-> t, deps |-> deps]
PromiseReply(p, c, b, acceptedBallot, acceptedTime, pending) ==
    [kind |-> "Promise", from |-> p, id |-> c, ballot |-> b,
     acceptedBallot |-> acceptedBallot, time |-> acceptedTime, pending |-> pending]

Sent(kind, c, b) == {m \in net : m.kind = kind /\ m.id = c /\ m.ballot = b}
Senders(replies) == {m.from : m \in replies}
DepsOf(replies) == UNION {m.deps : m \in replies}
FromMajority(replies) == Cardinality(Senders(replies)) >= Majority

Undecided == Message("Stable", NONE, NONE, NONE, {})
Blank == [voted          |-> NONE,  \* The time voted for: t0 is "pending", a later one "reject".
          highest        |-> NONE,  \* The highest time voted for or accepted.
          promised       |-> 0,
          acceptedBallot |-> NONE,
          acceptedTime   |-> NONE,
          permit         |-> {},    \* What every ballot-0 decision is known to wait for.
          decision       |-> Undecided]

Idle == [number |-> NONE, offered |-> NONE, deps |-> {}]
Begun(b, deps) == [number |-> b, offered |-> NONE, deps |-> deps]

Init ==
    /\ body = [c \in Command |-> [t0 |-> NONE]]
    /\ record = [p \in Replica |-> [c \in Command |-> Blank]]
    /\ running = [p \in Replica |-> [c \in Command |-> Idle]]
    /\ lost = {}
    /\ disk = [p \in Replica |-> [syncing |-> TRUE]]
    /\ net = {}

-----------------------------------------------------------------------------
(***************************************************************************)
(* Crashes. A crash keeps a prefix of a replica's log, so each life has a  *)
(* last step that reaches the disk, and LastSync marks it. Until then, a   *)
(* message that waits for a sync is merely a late message. From then on it *)
(* never leaves, while messages that do not wait still do.                 *)
(***************************************************************************)

AfterSync(p, messages) == IF disk[p].syncing THEN messages ELSE {}

LastSync(p) ==
    /\ disk[p].syncing
    /\ disk' = [disk EXCEPT ![p] = [syncing |-> FALSE, record |-> record[p]]]
    /\ UNCHANGED <<body, record, running, lost, net>>

Proposed(c) == body[c].t0 # NONE
Used == {c \in Command : Proposed(c)} \cup lost
Own(p) == {c \in Command : Proposer(c) = p}

\* The replica may have forgotten its last proposals, but not that it reserved their ids.
Restart(p, reserved) ==
    /\ ~disk[p].syncing
    /\ reserved \subseteq Own(p)
    /\ \A c \in Own(p) : Proposed(c) => c \in reserved
    /\ lost' = lost \cup reserved
    /\ record' = [record EXCEPT ![p] = disk[p].record]
    /\ running' = [running EXCEPT ![p] = [c \in Command |-> Idle]]
    /\ disk' = [disk EXCEPT ![p] = [syncing |-> TRUE]]
    /\ UNCHANGED <<body, net>>

-----------------------------------------------------------------------------
(* What a replica knows of the other commands.                             *)

IsDecided(r) == r.decision.time # NONE

\* How high a command may end up, as far as this record says. Negative if nowhere.
Height(r) == IF IsDecided(r) THEN r.decision.time ELSE r.highest

Conflicting(p, c, footprint) ==
    {x \in Command \ {c} : Height(record[p][x]) >= 0 /\ Conflict(body[x].footprint, footprint)}

Higher(p, c, footprint, t) ==
    {x \in Conflicting(p, c, footprint) : Below(t, c, Height(record[p][x]), x)}

\* The commands that may be decided below c at time t. An undecided one counts by its first
\* time: rejected here, it may still be decided there by the others. A forgotten proposal could
\* be anything.
LocalDeps(p, c, footprint, t) ==
    LET Lowest(x) == IF IsDecided(record[p][x]) THEN Height(record[p][x]) ELSE body[x].t0
    IN  {x \in Conflicting(p, c, footprint) : Below(Lowest(x), x, t, c)}
        \cup {x \in lost \ {c} : Proposer(x) = p /\ Height(record[p][x]) = NONE}

\* Further deps do no harm, if their ids are used and so can be decided.
Covers(deps, needed) == needed \subseteq deps /\ deps \subseteq Used

-----------------------------------------------------------------------------
(* Ballot 0.                                                               *)

\* The proposal leaves at once. The proposer's own vote waits for the sync like any other.
Propose(c, footprint, t0, deps) ==
    LET p == Proposer(c) IN
    /\ c \notin Used
    /\ Higher(p, c, footprint, t0) = {}
    /\ Covers(deps, LocalDeps(p, c, footprint, t0))
    /\ body' = [body EXCEPT ![c] = [t0 |-> t0, footprint |-> footprint]]
    /\ record' = [record EXCEPT ![p][c] = [@ EXCEPT !.voted = t0, !.highest = t0, !.permit = deps]]
    /\ running' = [running EXCEPT ![p][c] = Begun(0, deps)]
    /\ net' = net \cup {Message("Propose", c, 0, t0, deps)}
                  \cup AfterSync(p, {Reply("Vote", p, c, 0, t0, deps)})
    /\ UNCHANGED <<lost, disk>>

\* c may slip under x only if every decision of x will wait for c. A later ballot of x gathers
\* its deps anew, and may already have had this replica's answer without c.
Permits(r, c) == c \in r.permit /\ r.promised = 0

\* One vote for each replica and command, ever. A pending vote needs leave from every higher
\* command: a permit, or the voter is running its ballot 0 and absorbs c into its deps.
\* A reject is always allowed, and offers a time above them all.
Vote(p, c, t, deps) ==
    LET r == record[p][c]
        higher == Higher(p, c, body[c].footprint, t)
        absorbing == {x \in higher : ~Permits(record[p][x], c)}
    IN
    /\ p # Proposer(c)
    /\ r = Blank
    /\ \E m \in Sent("Propose", c, 0) :
        /\ \/ t = m.time /\ \A x \in absorbing : running[p][x].number = 0
           \/ t > m.time /\ higher = {}
        /\ record' = [record EXCEPT ![p][c] =
                        [r EXCEPT !.voted = t, !.highest = t, !.permit = m.deps]]
    /\ Covers(deps, LocalDeps(p, c, body[c].footprint, t))
    /\ running' = [running EXCEPT ![p] =
                    [x \in Command |-> IF x \in absorbing
                                       THEN [@[x] EXCEPT !.deps = @ \cup {c}] ELSE @[x]]]
    /\ net' = net \cup AfterSync(p, {Reply("Vote", p, c, 0, t, deps)})
    /\ UNCHANGED <<body, lost, disk>>

Pending(c, votes) == {m \in votes : m.time = body[c].t0}

\* The proposer acts on votes only with its own among them, and its deps only grow.
Counts(c, votes, deps) ==
    /\ running[Proposer(c)][c].number = 0
    /\ votes \subseteq Sent("Vote", c, 0)
    /\ Proposer(c) \in Senders(votes)
    /\ Covers(deps, running[Proposer(c)][c].deps \cup DepsOf(votes))

\* Logs a decision, which ends any ballot that the replica was running.
Store(p, m) ==
    /\ record' = [record EXCEPT ![p][m.id] =
                    [@ EXCEPT !.decision = m,
                              !.promised = Max(@, m.ballot),
                              !.permit = IF m.ballot = 0 THEN @ \cup m.deps ELSE @]]
    /\ running' = [running EXCEPT ![p][m.id] = Idle]

\* The decision is held until it is on disk. Were it forgotten, a recovery that missed one of
\* the voters could choose NOOP.
DecideFast(c, votes, deps) ==
    LET p == Proposer(c)
        m == Message("Stable", c, 0, body[c].t0, deps)
    IN
    /\ Counts(c, votes, deps)
    /\ Cardinality(Pending(c, votes)) >= FastQuorum
    /\ running[p][c].offered \in {NONE, body[c].t0}
    /\ Store(p, m)
    /\ net' = net \cup AfterSync(p, {m})
    /\ UNCHANGED <<body, lost, disk>>

IsHeld(c) == LET r == record[Proposer(c)][c] IN IsDecided(r) /\ r.decision \notin net

\* If all voted pending, every recovery chooses t0, so the decision need not wait for the disk.
Release(c) ==
    /\ IsHeld(c)
    /\ Senders(Pending(c, Sent("Vote", c, 0))) = Replica
    /\ net' = net \cup {record[Proposer(c)][c].decision}
    /\ UNCHANGED <<body, record, running, lost, disk>>

\* Starts the one accept round of a ballot.
Offer(p, c, t, deps) ==
    /\ running[p][c].offered = NONE
    /\ running' = [running EXCEPT ![p][c] = [@ EXCEPT !.offered = t, !.deps = deps]]
    /\ net' = net \cup {Message("Accept", c, running[p][c].number, t, deps)}
    /\ UNCHANGED <<body, record, lost, disk>>

\* A time may be offered once a majority has voted for it or for less.
RetryTime(c, votes) ==
    IF FromMajority(Pending(c, votes)) THEN body[c].t0
    ELSE (CHOOSE m \in votes : \A other \in votes : other.time <= m.time).time

Retry(c, votes, deps) ==
    /\ Counts(c, votes, deps)
    /\ FromMajority(votes)
    /\ Offer(Proposer(c), c, RetryTime(c, votes), deps)

-----------------------------------------------------------------------------
(* The accept round of any ballot.                                         *)

Admits(p, c, b) == ~IsDecided(record[p][c]) /\ record[p][c].promised <= b

EndLowerBallot(p, c, b) == running' = [running EXCEPT ![p][c] = IF @.number < b THEN Idle ELSE @]

AcceptDeps(p, c, t) == IF t = NOOP THEN {} ELSE LocalDeps(p, c, body[c].footprint, t)

\* It never waits or rejects.
Accept(p, c, b, deps) ==
    /\ Admits(p, c, b)
    /\ \E m \in Sent("Accept", c, b) :
        /\ Covers(deps, AcceptDeps(p, c, m.time))
        /\ record' = [record EXCEPT ![p][c] =
                        [@ EXCEPT !.promised = b,
                                  !.acceptedBallot = b,
                                  !.acceptedTime = m.time,
                                  !.highest = IF m.time = NOOP THEN @ ELSE Max(@, m.time),
                                  !.permit = IF b = 0 THEN @ \cup m.deps ELSE @]]
    /\ EndLowerBallot(p, c, b)
    /\ net' = net \cup AfterSync(p, {Reply("Accepted", p, c, b, NONE, deps)})
    /\ UNCHANGED <<body, lost, disk>>

\* A majority has the time on disk, so this decision is not held.
Decide(p, c, replies, deps) ==
    LET ballot == running[p][c]
        m == Message("Stable", c, ballot.number, ballot.offered, deps)
    IN
    /\ ballot.offered # NONE
    /\ replies \subseteq Sent("Accepted", c, ballot.number)
    /\ FromMajority(replies)
    /\ Covers(deps, ballot.deps \cup DepsOf(replies))
    /\ Store(p, m)
    /\ net' = net \cup {m}
    /\ UNCHANGED <<body, lost, disk>>

\* A decision is learned whatever was promised.
Learn(p, m) ==
    /\ m \in net /\ m.kind = "Stable"
    /\ ~IsDecided(record[p][m.id])
    /\ Store(p, m)
    /\ UNCHANGED <<body, lost, disk, net>>

-----------------------------------------------------------------------------
(* Recovery: any replica, any used id, at any time.                        *)

Join(p, c, b, otherMessages) ==
    LET r == record[p][c]
        pending == r.voted # NONE /\ r.voted = body[c].t0
        promise == PromiseReply(p, c, b, r.acceptedBallot, r.acceptedTime, pending)
    IN
    /\ Admits(p, c, b)
    /\ record' = [record EXCEPT ![p][c].promised = b]
    /\ net' = net \cup AfterSync(p, {promise} \cup otherMessages)
    /\ UNCHANGED <<body, lost, disk>>

\* The request waits for the sender's own promise to be on disk. Otherwise a restart could use
\* the ballot again, for another time.
Prepare(p, c, b) ==
    /\ c \in Used
    /\ b >= N /\ b % N = p /\ b > record[p][c].promised
    /\ Join(p, c, b, {Message("Prepare", c, b, NONE, {})})
    /\ running' = [running EXCEPT ![p][c] = Begun(b, {})]

Promise(p, c, b) ==
    /\ Sent("Prepare", c, b) # {}
    /\ Join(p, c, b, {})
    /\ EndLowerBallot(p, c, b)

\* The proposer counts as pending, whether or not it answered and whatever it remembers.
Choice(c, promises) ==
    LET latest == CHOOSE m \in promises : \A o \in promises : o.acceptedBallot <= m.acceptedBallot
        pending == Senders({m \in promises : m.pending})
    IN  IF latest.acceptedBallot # NONE THEN latest.time
        ELSE IF pending # {} /\ Cardinality(pending \cup {Proposer(c)}) >= Majority THEN body[c].t0
        ELSE NOOP

\* The deps start empty, and the accept round gathers them anew.
Choose(p, c, promises) ==
    /\ running[p][c].number > 0
    /\ promises \subseteq Sent("Promise", c, running[p][c].number)
    /\ FromMajority(promises)
    /\ Offer(p, c, Choice(c, promises), {})

-----------------------------------------------------------------------------

Next ==
    \/ \E p \in Replica : LastSync(p) \/ \E reserved \in SUBSET Own(p) : Restart(p, reserved)
    \/ \E p \in Replica, m \in net : Learn(p, m)
    \/ \E p \in Replica, c \in Command, deps \in SUBSET Command :
        \/ \E footprint \in Footprint, t0 \in Time : Propose(c, footprint, t0, deps)
        \/ \E t \in Time : Vote(p, c, t, deps)
        \/ Release(c)
        \/ \E b \in Ballot : Accept(p, c, b, deps) \/ Prepare(p, c, b) \/ Promise(p, c, b)
        \/ \E replies \in SUBSET net :
            \/ DecideFast(c, replies, deps)
            \/ Retry(c, replies, deps)
            \/ Decide(p, c, replies, deps)
            \/ Choose(p, c, replies)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------

\* Every decision that anyone may have acted on. One that is held is not among them.
Decisions == {m \in net : m.kind = "Stable"}

\* All decisions of a command have the same time, or all are NOOP. Their deps may differ.
Agreement == \A m, other \in Decisions : m.id = other.id => m.time = other.time

\* Every decision waits for every conflicting command that is decided below it.
GraphInvariant ==
    \A low, high \in Decisions :
        (/\ low.id # high.id
         /\ low.time # NOOP
         /\ Below(low.time, low.id, high.time, high.id)
         /\ Conflict(body[low.id].footprint, body[high.id].footprint))
        => low.id \in high.deps

\* What Agreement rests on after ballot 0.
OneOfferPerBallot ==
    \A m \in net : m.kind = "Accept" => Sent("Accept", m.id, m.ballot) = {m}
=============================================================================
