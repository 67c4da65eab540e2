/** What operators ask of a server, and are told: members, backups, digests and usage. */
@NullMarked
package dev.curia.server.admin;

import org.jspecify.annotations.NullMarked;
