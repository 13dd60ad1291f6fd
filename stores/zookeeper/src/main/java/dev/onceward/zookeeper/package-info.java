/** Locks with fencing tokens on ZooKeeper. */
@NullMarked
package dev.onceward.zookeeper;

import org.jspecify.annotations.NullMarked;
