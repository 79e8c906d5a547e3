package dev.txqueue.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;

/** Where a private pool gets its connections. They come in auto-commit mode. */
@FunctionalInterface
interface ConnectionSource {

    Connection open() throws SQLException;
}
