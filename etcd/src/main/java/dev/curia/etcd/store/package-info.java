/** What is stored, and the indexes over it: every kept change of every key, and the leases. */
@NullMarked
package dev.curia.etcd.store;

import org.jspecify.annotations.NullMarked;
