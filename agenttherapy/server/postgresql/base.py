"""Django's pooled PostgreSQL backend, made to tell a database that is busy from one that is away.

The stock pool has one time limit, so it either reports an outage slowly or turns a burst of requests away. Its health
check pauses at each dead connection, which fails requests after a restart. tests/faults/test_postgresql.py shows both.
"""

import threading
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.generators import execute
from psycopg_pool import PoolTimeout

BUSY_PATIENCE_SECONDS = 30
NEWS_LASTS_SECONDS = 1


class DatabaseWrapper(base.DatabaseWrapper):
    _probing = threading.Lock()
    _news = (False, float("-inf"))  # whether the database last answered this process, and when

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if self.pool is None:
            return super().get_new_connection(conn_params)
        give_up_at = time.monotonic() + BUSY_PATIENCE_SECONDS
        while not (connection := self._take_live_connection(conn_params)):
            if time.monotonic() > give_up_at or not self._is_alive(conn_params):
                raise psycopg.OperationalError("no connection to PostgreSQL came in time")
        DatabaseWrapper._news = (True, time.monotonic())
        return connection

    def _take_live_connection(self, conn_params: dict[str, Any]) -> Any:
        assert self.pool
        try:
            connection = super().get_new_connection(conn_params)
        except PoolTimeout:
            return None
        try:
            connection.pgconn.send_query(b"")
            connection.wait(execute(connection.pgconn), timeout=self.pool.timeout)
        except psycopg.OperationalError:
            connection.close()
            self.pool.putconn(connection)
            # Its idle neighbours died with it.
            self.pool.drain()
            return None
        return connection

    @classmethod
    def _is_alive(cls, conn_params: dict[str, Any]) -> bool:
        with cls._probing:
            if time.monotonic() - cls._news[1] > NEWS_LASTS_SECONDS:
                try:
                    psycopg.connect(**conn_params).close()
                    cls._news = (True, time.monotonic())
                except psycopg.OperationalError:
                    cls._news = (False, time.monotonic())
            return cls._news[0]
