package dev.curia.redis.command;

import static dev.curia.redis.command.Command.Flag.BLOCKS;
import static dev.curia.redis.command.Command.Flag.READS;
import static dev.curia.redis.command.Command.Flag.WRITES;
import static java.util.Objects.requireNonNull;

import dev.curia.redis.acl.Category;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Sets of commands' names, and the categories that follow from them. Rules are logged, so these are
 * part of the format.
 */
final class Names {
  private static final Set<String> FAST =
      of(
          """
          append auth bitfield_ro bzpopmax bzpopmin dbsize decr decrby discard echo exists expire expireat expiretime
          get getbit getdel getex getset hdel hello hexists hexpire hexpireat hexpiretime hget hgetdel hgetex hincrby
          hincrbyfloat hlen hmget hmset hpersist hpexpire hpexpireat hpexpiretime hpttl hset hsetex hsetnx hstrlen httl
          incr incrby incrbyfloat lastsave llen lpop lpush lpushx mget move multi persist pexpire pexpireat pexpiretime ping
          pttl publish quit renamenx reset role rpop rpush rpushx sadd scard select setnx sismember smismember smove
          spop spublish srem strlen swapdb time touch ttl type unlink unwatch watch xack xadd xautoclaim xclaim xdel
          xlen xsetid zadd zcard zcount zincrby zlexcount zmscore zpopmax zpopmin zrank zrem zrevrank zscore\
          """);

  private static final Set<String> ADMIN =
      of(
          """
          acl|deluser acl|dryrun acl|getuser acl|list acl|log acl|save acl|setuser acl|users client|kill client|list
          client|no-evict client|unblock config|get config|resetstat config|set curia|add curia|backup curia|remove
          curia|verify lastsave monitor role slowlog|get slowlog|len slowlog|reset\
          """);

  private static final Set<String> DANGEROUS =
      of("curia|members flushall flushdb info keys restore sort sort_ro swapdb");

  private static final Set<String> CONNECTION = of("command echo ping select wait waitaof");

  private Names() {}

  static Set<String> of(String words) {
    return Set.of(words.split("\\s+", -1));
  }

  static Set<Category> categories(Command command, String group) {
    String name = command.name();
    Set<Category> all = EnumSet.of(FAST.contains(name) ? Category.FAST : Category.SLOW);
    BiConsumer<Category, Boolean> add =
        (category, applies) -> all.addAll(applies ? Set.of(category) : Set.of());
    boolean isAboutData = !Set.of("pubsub", "server").contains(group);
    add.accept(Category.READ, command.has(READS) && isAboutData);
    add.accept(Category.WRITE, command.has(WRITES) || name.equals("function|flush"));
    add.accept(Category.BLOCKING, command.has(BLOCKS));
    add.accept(Category.ADMIN, ADMIN.contains(name));
    add.accept(Category.DANGEROUS, ADMIN.contains(name) || DANGEROUS.contains(name));
    add.accept(Category.CONNECTION, CONNECTION.contains(name.split("\\|", 2)[0]));
    all.addAll(
        switch (name.matches("sort.*|memory.*|function.*") ? name : group) {
          case "sort", "sort_ro" -> Set.of(Category.SET, Category.SORTEDSET, Category.LIST);
          case "generic" -> Set.of(Category.KEYSPACE);
          case "sorted-set" -> Set.of(Category.SORTEDSET);
          case "transactions" -> Set.of(Category.TRANSACTION);
          case "sentinel" -> Set.of(Category.CONNECTION);
          case "function|flush" -> Set.of(Category.SCRIPTING);
          case "server", "curia", "memory|usage", "memory|help", "function|help" -> Set.of();
          default -> Set.of(requireNonNull(Category.named(group)));
        });
    return all;
  }
}
