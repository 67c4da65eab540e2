package dev.curia.verification.history;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A "must come before" relation over numbered nodes, in arrays so that millions of edges fit. */
final class Graph {
  private static final int NONE = -1;

  private int[] firstEdge;
  private int[] nextEdge = new int[64];
  private int[] target = new int[64];
  private int nodes;
  private int edges;

  Graph(int nodes) {
    this.nodes = nodes;
    this.firstEdge = new int[2 * nodes + 16];
    Arrays.fill(firstEdge, NONE);
  }

  int size() {
    return nodes;
  }

  int addNode() {
    if (nodes == firstEdge.length) {
      firstEdge = Arrays.copyOf(firstEdge, 2 * nodes);
    }
    firstEdge[nodes] = NONE;
    return nodes++;
  }

  /** Adds an edge, unless both ends are the same node. */
  void order(int before, int after) {
    if (before == after) {
      return;
    }
    if (edges == target.length) {
      target = Arrays.copyOf(target, 2 * edges);
      nextEdge = Arrays.copyOf(nextEdge, 2 * edges);
    }
    target[edges] = after;
    nextEdge[edges] = firstEdge[before];
    firstEdge[before] = edges++;
  }

  IntStream successors(int node) {
    return IntStream.iterate(firstEdge[node], edge -> edge != NONE, edge -> nextEdge[edge])
        .map(edge -> target[edge]);
  }

  /** The nodes in an order that respects every edge, less those on or after a cycle. */
  int[] topologicalOrder() {
    int[] waitingFor = new int[nodes];
    for (int edge = 0; edge < edges; edge++) {
      waitingFor[target[edge]]++;
    }
    int[] order = new int[nodes];
    int placed = 0;
    for (int node = 0; node < nodes; node++) {
      if (waitingFor[node] == 0) {
        order[placed++] = node;
      }
    }
    for (int done = 0; done < placed; done++) {
      for (int edge = firstEdge[order[done]]; edge != NONE; edge = nextEdge[edge]) {
        if (--waitingFor[target[edge]] == 0) {
          order[placed++] = target[edge];
        }
      }
    }
    return Arrays.copyOf(order, placed);
  }

  /** A shortest cycle through some node, in a graph that has a cycle. */
  int[] cycle() {
    int origin = nodeOnCycle();
    int[] reachedFrom = new int[nodes];
    Arrays.fill(reachedFrom, NONE);
    var frontier = new ArrayDeque<Integer>();
    frontier.add(origin);
    while (reachedFrom[origin] == NONE) {
      int node = frontier.remove();
      for (int next : successors(node).toArray()) {
        if (reachedFrom[next] == NONE) {
          reachedFrom[next] = node;
          frontier.add(next);
        }
      }
    }
    var cycle = new ArrayDeque<Integer>();
    for (int node = reachedFrom[origin]; node != origin; node = reachedFrom[node]) {
      cycle.addFirst(node);
    }
    cycle.addFirst(origin);
    return cycle.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Every unplaced node has an unplaced predecessor, so a long walk back ends on a cycle. */
  private int nodeOnCycle() {
    boolean[] placed = new boolean[nodes];
    for (int node : topologicalOrder()) {
      placed[node] = true;
    }
    int[] predecessor = new int[nodes];
    int walker = NONE;
    for (int node = 0; node < nodes; node++) {
      if (!placed[node]) {
        walker = node;
        for (int next : successors(node).toArray()) {
          predecessor[next] = node;
        }
      }
    }
    for (int step = 0; step < nodes; step++) {
      walker = predecessor[walker];
    }
    return walker;
  }
}
