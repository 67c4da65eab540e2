---------------------------- MODULE CaesarTrace -----------------------------
(***************************************************************************)
(* Follows runs of the Java code through the actions of Caesar. A step of  *)
(* a run names its action and all that was logged or sent, so it has at    *)
(* most one successor. TLC prints a verdict for each run.                  *)
(*                                                                         *)
(* The class TraceModule writes the module Runs, which defines N, Command  *)
(* and Runs.                                                               *)
(***************************************************************************)
EXTENDS Integers, Sequences, TLC, Runs

VARIABLES body, record, running, lost, disk, net, run, next

\* A footprint is exported as its command, with the commands that it conflicts with.
Meet(f, g) == f.id \in g.conflicts

INSTANCE Caesar WITH Time <- Nat, Ballot <- Nat, Conflict <- Meet,
                     Footprint <- [id : Command, conflicts : SUBSET Command]

\* The ids in a vector, which has the first seq left out for each proposer.
Ids(ends) == {c \in Command : c \div N < ends[Proposer(c) + 1]}

\* The deps of a reply that never left are unknown, and taken to be the least allowed.
DepsOr(s, least) == IF s.deps = <<>> THEN least ELSE Ids(s.deps)

\* The trace does not say which replies arrived. The others only add to the deps.
Within(replies, deps) == {m \in replies : m.deps \subseteq deps}

Take(s) ==
    LET p == s.replica
        c == s.id
        deps == Ids(s.deps)
        decision == Message("Stable", c, s.ballot, s.time, deps)
        Logged == record'[p][c].decision = decision
        Offered == running'[p][c].number = s.ballot /\ running'[p][c].offered = s.time
        Left(m) == m \in net /\ UNCHANGED <<body, record, running, lost, disk, net>>
    IN  CASE s.action = "Propose" ->
                /\ p = Proposer(c)
                /\ Propose(c, [id |-> c, conflicts |-> Runs[run].conflicts[c]], s.time, deps)
          [] s.action = "Vote" ->
                /\ Proposed(c)
                /\ Vote(p, c, s.time, DepsOr(s, LocalDeps(p, c, body[c].footprint, s.time)))
          [] s.action = "DecideFast" ->
                DecideFast(c, Within(Sent("Vote", c, 0), deps), deps) /\ Logged
          [] s.action = "Retry" ->
                \E votes \in SUBSET Sent("Vote", c, 0) : Retry(c, votes, deps) /\ Offered
          [] s.action = "Accept" ->
                /\ \E m \in Sent("Accept", c, s.ballot) : m.time = s.time
                /\ Accept(p, c, s.ballot, DepsOr(s, AcceptDeps(p, c, s.time)))
          [] s.action = "Decide" ->
                Decide(p, c, Within(Sent("Accepted", c, s.ballot), deps), deps) /\ Logged
          [] s.action = "Learn" -> Learn(p, decision)
          [] s.action = "Prepare" -> Prepare(p, c, s.ballot)
          [] s.action = "Promise" -> Promise(p, c, s.ballot)
          [] s.action = "Choose" ->
                /\ deps = {}
                /\ \E promises \in SUBSET Sent("Promise", c, s.ballot) :
                    Choose(p, c, promises) /\ Offered
          [] s.action = "LastSync" -> LastSync(p)
          [] s.action = "Restart" -> Restart(p, deps)
          \* A message left the replica, so the specification must have sent it too.
          [] s.action = "SendVote" -> Left(Reply("Vote", p, c, 0, s.time, deps))
          [] s.action = "SendAccepted" -> Left(Reply("Accepted", p, c, s.ballot, NONE, deps))
          [] s.action = "SendPrepare" -> Left(Message("Prepare", c, s.ballot, NONE, {}))
          [] s.action = "SendPromise" ->
                Left(PromiseReply(p, c, s.ballot, s.acceptedBallot, s.time, s.pending))
          [] s.action = "SendStable" ->
                /\ record[p][c].decision = decision
                /\ Left(decision) \/ (p = Proposer(c) /\ Release(c))

Steps == Runs[run].steps

TraceInit == Init /\ run \in DOMAIN Runs /\ next = 1

Follow == next <= Len(Steps) /\ Take(Steps[next]) /\ next' = next + 1 /\ UNCHANGED run

\* An invariant, used for its side effect: a run's last line tells how far it got.
Report == PrintT(<<"run", run, "took", next - 1>>)

\* Decisions only accumulate, so the end of a run is the one place to check them.
Safe == next > Len(Steps) => Agreement /\ GraphInvariant /\ OneOfferPerBallot
=============================================================================
