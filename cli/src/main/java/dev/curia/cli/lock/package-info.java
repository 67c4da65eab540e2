/** {@code curia lock}: flock across hosts, through shared disks or S3. */
@NullMarked
package dev.curia.cli.lock;

import org.jspecify.annotations.NullMarked;
