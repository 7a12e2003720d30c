"""An outbox's queue in an SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path

import filelock

from alpr_tf.outbox.messages import Message, QueueError

_APPLICATION_ID = int.from_bytes(b"alpr")
"""Marks the file as ours, so that no other database is ever written to."""
_TABLE = """CREATE TABLE IF NOT EXISTS messages (
    position INTEGER PRIMARY KEY,
    id TEXT UNIQUE NOT NULL,
    payload TEXT NOT NULL,
    created TEXT NOT NULL
)"""
_NOT_SKIPPED = "FROM messages WHERE id NOT IN (SELECT value FROM json_each(?))"
_LOCK_SECONDS = 0.1


class FileQueue:
    """Outlives a crash. Several processes may share one file, and take turns to deliver.

    The file is made, private to its user, by `prepare` or on first use.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._turn = filelock.FileLock(f"{file}.lock")
        self._is_prepared = False

    def prepare(self) -> None:
        """Raise `QueueError` now if the file can't be made, or is not an outbox."""
        with self._explained():
            self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.file.exists():
                self.file.touch(0o600)
            with closing(sqlite3.connect(self.file)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                (owner,) = database.execute("PRAGMA application_id").fetchone()
                (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
                if owner != _APPLICATION_ID:
                    if owner or tables:
                        raise QueueError(f"{self.file} is a database, but no outbox")
                    database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    database.execute(_TABLE)
        self._is_prepared = True

    def put(self, message: Message) -> None:
        self._execute(
            "INSERT OR IGNORE INTO messages (id, payload, created) VALUES (?, ?, ?)",
            message.id,
            json.dumps(message.payload),
            message.created.isoformat(),
        )

    @contextmanager
    def claim(self, skipping: Collection[str]) -> Iterator[Message | None]:
        with ExitStack() as turn:
            is_ours = self._oldest(skipping) is not None and self._take(turn)
            yield self._oldest(skipping) if is_ours else None  # It may have gone meanwhile.

    def remove(self, id: str) -> None:
        self._execute("DELETE FROM messages WHERE id = ?", id)

    def count(self, skipping: Collection[str] = ()) -> int:
        ((count,),) = self._execute(f"SELECT count(*) {_NOT_SKIPPED}", json.dumps([*skipping]))
        return int(count)

    def _take(self, turn: ExitStack) -> bool:
        """Become the process that delivers, until `turn` closes."""
        with self._explained():
            try:
                turn.enter_context(self._turn.acquire(_LOCK_SECONDS))
            except filelock.Timeout:
                return False
        return True

    def _oldest(self, skipping: Collection[str]) -> Message | None:
        query = f"SELECT id, payload, created {_NOT_SKIPPED} ORDER BY position LIMIT 1"
        for id, payload, created in self._execute(query, json.dumps([*skipping])):
            return Message(id, json.loads(payload), datetime.fromisoformat(created))
        return None

    def _execute(self, statement: str, *values: str) -> list[tuple[str, ...]]:
        if not self._is_prepared or not self.file.exists():
            self.prepare()
        with self._explained(), closing(sqlite3.connect(self.file)) as database, database:
            database.execute("PRAGMA secure_delete = ON")  # Plates are personal data.
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise QueueError(f"{self.file}: {getattr(error, 'strerror', None) or error}") from None
